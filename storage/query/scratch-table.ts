import type { Batch } from "../../table/batch.ts";
import { vectorOf } from "../../table/batch.ts";
import { columnsOfResult } from "../../table/plot.ts";
import type { HeldRows } from "../../table/query.ts";
import type { Column } from "../../table/schema.ts";
import type { TableSnapshot } from "../../table/stored.ts";
import { writeSegment } from "../segments/writer.ts";
import { snapshotOfFile } from "./view.ts";

/** Writes rows into `directory`, which the caller removes, so that they can be read as a table. */
export async function scratchTable(
  directory: string,
  columns: Column[],
  batches: Iterable<Batch> | AsyncIterable<Batch>,
): Promise<TableSnapshot> {
  return snapshotOfFile(directory, columns, await writeSegment(directory, "rows.parquet", columns, batches));
}

function* numberedBatches({ batches }: HeldRows): Generator<Batch> {
  let next = 1n;
  for (const { rowCount, vectors } of batches) {
    const numbers = Array.from({ length: rowCount }, () => next++);
    if (rowCount > 0) yield { rowCount, vectors: [vectorOf("INT64", numbers), ...vectors] };
  }
}

/** The same for a result, as a table whose INDEX numbers its rows. */
export async function snapshotOfRows(rows: HeldRows, directory: string): Promise<TableSnapshot> {
  const columns = columnsOfResult(rows.columns);
  if (rows.rowCount === 0) return { table: { columns } as TableSnapshot["table"], directory, segments: [] };
  return scratchTable(directory, columns, numberedBatches(rows));
}
