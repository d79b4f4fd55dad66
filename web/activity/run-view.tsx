import type { VNode } from "preact";
import { useChanges } from "../http/changes.ts";
import { downloadOriginal } from "../http/downloads.ts";
import { getRun } from "../http/runs.ts";
import { summariesOf } from "../http/tables.ts";
import { Button } from "../kit/button.tsx";
import { useAction, useLoad } from "../kit/load.ts";
import { Heading } from "../kit/page.tsx";
import { href } from "../kit/route.ts";
import { Empty, Failure, Loaded } from "../kit/states.tsx";
import { RunEntry } from "./run-entry.tsx";

const MISSING = (
  <Empty icon="activity" title="There is no such run">
    <p>
      Only the last few runs of a file are kept. <a href={href([])}>See the latest</a>
    </p>
  </Empty>
);

export function RunView({ id }: { id: string }): VNode {
  const action = useAction();
  const loading = useLoad(async (signal) => {
    const run = await getRun(id, signal);
    return { run, tables: await summariesOf(run.tableIds, signal) };
  }, id);
  useChanges(loading.refresh);
  return (
    <div class="view">
      <Loaded from={loading} missing={MISSING}>
        {({ run, tables }) => (
          <>
            <Heading
              title={`Run ${run.id}`}
              parent={{ title: "Activity", path: [] }}
              about={!run.latest && <a href={href([], { file: run.file })}>This file has a later run</a>}
            >
              <Button icon="download" onClick={() => action.run(() => downloadOriginal(run.fileId))}>
                Original file
              </Button>
            </Heading>
            <Failure error={action.error} />
            <ul class="card">
              <RunEntry run={run} tables={tables} isWhole />
            </ul>
          </>
        )}
      </Loaded>
    </div>
  );
}
