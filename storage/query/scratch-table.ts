import type { Batch } from "../../table/batch.ts";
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
