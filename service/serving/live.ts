import { setTimeout as delay } from "node:timers/promises";
import { type Change, changeMark, changesAfter } from "../../storage/catalog/changes.ts";
import type { RunRow } from "../../storage/catalog/runs.ts";
import type { Table } from "../../table/stored.ts";
import { type ListedRun, listedRun } from "../runs/pages.ts";
import type { Service } from "../service.ts";
import { servingOf } from "./state.ts";

const POLL_MS = 100;
/** Past this, a listener does better to load its lists again. */
const MOST_CHANGES_AT_ONCE = 500;

type TableState = Pick<Table, "id" | "name" | "rowCount" | "metadataRevision">;

export type LiveEvent =
  | { kind: "reset" }
  | { kind: "run"; run: ListedRun }
  | { kind: "table"; table: TableState }
  | { kind: "run-removed" | "table-removed"; id: string };

function eventOf(service: Service, { kind, id }: Change): LiveEvent {
  const { catalog } = service.store;
  if (kind === "run") {
    const row = catalog.get<RunRow>("SELECT * FROM runs WHERE id = ?", Number(id));
    return row ? { kind, run: listedRun(service, row) } : { kind: "run-removed", id };
  }
  const sql = "SELECT id, name, row_count AS rowCount, metadata_revision AS metadataRevision FROM tables WHERE id = ?";
  const table = catalog.get<TableState>(sql, id);
  return table ? { kind, table } : { kind: "table-removed", id };
}

/**
 * What any process has done to runs and tables since the last poll, which is often nothing. `reset` tells the listener
 * to load its lists again. It comes first, whenever there are too many changes to send, and when the config changes.
 */
export async function* liveEvents(service: Service, signal: AbortSignal): AsyncGenerator<LiveEvent[]> {
  const { catalog } = service.store;
  let mark = changeMark(catalog);
  const configState = (): unknown[] => [service.config, servingOf(service)?.configError];
  let seen = configState();
  yield [{ kind: "reset" }];
  for (;;) {
    await delay(POLL_MS, undefined, { signal });
    const before = seen;
    seen = configState();
    if (seen.some((each, at) => each !== before[at])) yield [{ kind: "reset" }];
    yield catalog.read((): LiveEvent[] => {
      const changes = changesAfter(catalog, mark, MOST_CHANGES_AT_ONCE);
      mark = changeMark(catalog);
      return changes?.map((change) => eventOf(service, change)) ?? [{ kind: "reset" }];
    });
  }
}
