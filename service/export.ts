import { fileExporter } from "../storage/exports/file.ts";
import type { Batch } from "../table/batch.ts";
import type { RowQuery, Rows } from "../table/query.ts";
import { readRows } from "./query.ts";
import type { Service } from "./service.ts";

export { csvChunks } from "../storage/exports/csv.ts";
export { frameJsonChunks } from "../storage/exports/json.ts";

export interface ExportOptions extends RowQuery {
  /** For CSV: leave text that begins like a formula as it is. */
  exact?: boolean;
  /** Called with the share of the rows that have been written, from 0 to 1. */
  onProgress?: (share: number) => void;
}

/** Writes rows to a `.csv`, `.xlsx` or `.parquet` file, which appears only when it is whole. Returns how many. */
export async function exportTable(
  service: Service,
  table: string,
  path: string,
  { exact = false, onProgress, ...query }: ExportOptions = {},
  signal?: AbortSignal,
): Promise<number> {
  const write = fileExporter(path);
  async function* watched({ batches, rowCount }: Rows): AsyncGenerator<Batch> {
    let done = 0;
    for await (const batch of batches) {
      yield batch;
      signal?.throwIfAborted();
      done += batch.rowCount;
      onProgress?.(done / rowCount);
    }
  }
  const consume = async (rows: Rows): Promise<number> => {
    await write({ ...rows, batches: watched(rows) }, { exact });
    return rows.rowCount;
  };
  return readRows(service, table, query, consume, signal);
}
