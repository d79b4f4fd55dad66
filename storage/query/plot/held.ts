import { type Batch, vectorOf } from "../../../table/batch.ts";
import { columnsOfResult } from "../../../table/plot.ts";
import type { HeldRows } from "../../../table/query.ts";
import type { TableSnapshot } from "../../../table/stored.ts";
import { scratchTable } from "../scratch-table.ts";

function* numberedBatches({ batches }: HeldRows): Generator<Batch> {
  let next = 1n;
  for (const { rowCount, vectors } of batches) {
    const numbers = Array.from({ length: rowCount }, () => next++);
    if (rowCount > 0) yield { rowCount, vectors: [vectorOf("INT64", numbers), ...vectors] };
  }
}

/** Writes a result into `directory`, so that it can be read as a table whose INDEX numbers its rows. */
export async function snapshotOfRows(rows: HeldRows, directory: string): Promise<TableSnapshot> {
  const columns = columnsOfResult(rows.columns);
  if (rows.rowCount === 0) return { table: { columns } as TableSnapshot["table"], directory, segments: [] };
  return scratchTable(directory, columns, numberedBatches(rows));
}
