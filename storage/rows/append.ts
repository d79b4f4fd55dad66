import { Gate } from "../../runtime/gate.ts";
import { UserError } from "../../table/errors.ts";
import { columnsKey } from "../../table/schema.ts";
import type { Segment, Table } from "../../table/stored.ts";
import { closeTable, noSuchTable } from "../catalog/tables.ts";
import { commitPlanned, type PlannedWrite } from "../commit.ts";
import type { Staging } from "../processes/presence.ts";
import type { Store } from "../store.ts";
import { RowChange } from "./change.ts";

/** Comparisons with stored rows share one DuckDB, and its memory. */
const comparisons = new Gate(2);

export interface Appended {
  segments: Segment[];
  /** The table takes no rows after these. */
  endOfData: boolean;
}

/** The table, if it takes rows. */
export function openTable(store: Store, id: string): Table {
  const table = store.getTable(id);
  if (!table) throw noSuchTable(id);
  if (table.supportsAppend) return table;
  throw new UserError({
    kind: "conflict",
    problem: "The table takes no more rows: it was closed with endOfData, or it holds one whole file",
    fix: "Append to a new table.",
  });
}

/** Adds segments that were written with `table`'s columns, all or nothing, unless an INDEX value is taken. */
export async function commitAppend(
  store: Store,
  { id, columns, metadataRevision }: Table,
  { segments, endOfData }: Appended,
  staging: Staging,
  signal?: AbortSignal,
): Promise<void> {
  const change = new RowChange(store, columns, [], [{ segments, sourceId: null, onDuplicate: "fail" }]);
  const apply = (): void => {
    const now = openTable(store, id);
    if (now.metadataRevision !== metadataRevision && columnsKey(now.columns) !== columnsKey(columns)) {
      throw new UserError({ kind: "conflict", problem: "The table's columns have just changed", fix: "Append again." });
    }
    change.apply(id);
    if (endOfData) closeTable(store.catalog, id);
  };
  const write: PlannedWrite<void> = { plan: () => change.plan(id, staging, signal), apply };
  await commitPlanned(store, () => write, { staging, gate: comparisons, signal });
}
