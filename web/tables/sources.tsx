import type { VNode } from "preact";
import { counted } from "../../table/errors.ts";
import type { Table } from "../../table/stored.ts";
import { listRuns } from "../http/runs.ts";
import { RoutineFact } from "../kit/facts.tsx";
import { useLoad } from "../kit/load.ts";
import { href } from "../kit/route.ts";
import { Loaded } from "../kit/states.tsx";
import { When } from "../kit/text.tsx";

const MOST_LISTED = 10;

/** The files that have rows in a table, of which an appending table has many. */
export function Sources({ table }: { table: Table }): VNode {
  const query = { tableId: table.id, latest: "true" };
  const loading = useLoad((signal) => listRuns(query, MOST_LISTED, signal), [query, table.rowsModifiedAt]);
  return (
    <section class="card padded" aria-label="Source">
      <h2>Source</h2>
      <Loaded from={loading}>
        {({ runs, totalCount }) => (
          <>
            {runs.map(({ id, file, routine, queuedAt, findings }) => (
              <div key={id}>
                {file}
                <p class="facts">
                  <span>
                    <a href={href(["runs", id])}>Run {id}</a>
                  </span>
                  <RoutineFact name={routine} />
                  {findings.length > 0 && <span>{counted(findings.length, "finding")}</span>}
                  <span>
                    <When time={queuedAt} />
                  </span>
                </p>
              </div>
            ))}
            {totalCount > runs.length && <p class="muted">And {counted(totalCount - runs.length, "earlier file")}.</p>}
            {totalCount === 0 && <p class="muted">No file has rows in this table.</p>}
          </>
        )}
      </Loaded>
    </section>
  );
}
