import { refreshTable } from "../../storage/catalog/edits.ts";
import { type TableRow, tableRow } from "../../storage/catalog/tables.ts";
import { RowChange } from "../../storage/rows/change.ts";
import { columnsKey } from "../../table/schema.ts";
import { type Destination, ownMetadata, type Part, type Placed, type Placing, WrongTargets } from "./destination.ts";

/** Adds the rows that a job found after its bookmark to those that the file has in a table already. */
export function continuedTable({ store, routine, own }: Placing, part: Part): Destination {
  const { name, columns, segments, keptRows = 0 } = part.table;
  const [earlier] = own;
  const tableId = earlier?.tableId ?? "";
  const appends = routine.recipe.table?.append ?? false;
  const checkedRow = (): TableRow => {
    const row = own.length === 1 && earlier.rowCount === keptRows ? tableRow(store.catalog, tableId) : undefined;
    const fits =
      row && Boolean(row.supports_append) === appends && columnsKey(JSON.parse(row.columns)) === columnsKey(columns);
    // The job is then done again, from the file's start.
    if (!row || !fits) throw new WrongTargets([name]);
    return row;
  };
  checkedRow();
  const change = new RowChange(store, columns, [], [{ segments, sourceId: part.run.source_id, onDuplicate: "fail" }]);
  const apply = (): Placed => {
    const row = checkedRow();
    if (!appends) refreshTable(store.catalog, row, ownMetadata(part));
    const [{ rowCount }] = change.apply(tableId);
    return { tableId, how: "appended", added: [{ rowCount: keptRows + rowCount, skippedCount: 0 }] };
  };
  return { parts: [part], tableId, plan: (staging, signal) => change.plan(tableId, staging, signal), apply };
}
