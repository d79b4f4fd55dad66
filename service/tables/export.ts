import { inZone, zoneNamed } from "../../storage/exports/clock.ts";
import { fileExporter } from "../../storage/exports/file.ts";
import type { Batch } from "../../table/batch.ts";
import type { RowQuery, Rows } from "../../table/query.ts";
import type { Service } from "../service.ts";
import { type RowConsumer, readRows } from "./query.ts";

export { cellText, inZone, zoneNamed } from "../../storage/exports/clock.ts";
export { csvChunks } from "../../storage/exports/csv.ts";
export { frameJsonChunks } from "../../storage/exports/json.ts";

export interface FileOptions {
  /** For CSV: leave text that begins like a formula as it is. */
  exact?: boolean;
  /** The zone to show times in, such as `Europe/Berlin` or `UTC+01:00`. Default: UTC. */
  timeZone?: string;
  /** Called with the fraction of the rows that have been written, from 0 to 1. */
  onProgress?: (fraction: number) => void;
}

/** Writes the rows that it is given to a `.csv`, `.xlsx`, `.parquet` or `.arrow` file, which appears only when it is whole. */
export function toFile(
  path: string,
  { exact = false, timeZone, onProgress }: FileOptions,
  signal?: AbortSignal,
): RowConsumer<number> {
  const write = fileExporter(path);
  const zone = zoneNamed(timeZone);
  async function* watched({ batches, rowCount }: Rows): AsyncGenerator<Batch> {
    let done = 0;
    for await (const batch of batches) {
      yield batch;
      signal?.throwIfAborted();
      done += batch.rowCount;
      onProgress?.(done / rowCount);
    }
  }
  return async (rows) => {
    await write({ ...inZone(rows, zone), batches: watched(rows) }, { exact });
    return rows.rowCount;
  };
}

/** Returns how many rows the file has. */
export async function exportTable(
  service: Service,
  table: string,
  path: string,
  query: RowQuery & FileOptions = {},
): Promise<number> {
  return readRows(service, table, query, toFile(path, query));
}
