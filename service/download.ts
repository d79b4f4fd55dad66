import { createReadStream, rmSync } from "node:fs";
import { mkdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { csvChunks } from "../storage/exports/csv.ts";
import { fileExporter } from "../storage/exports/file.ts";
import type { Batch } from "../table/batch.ts";
import type { Decimation, RowQuery, Rows } from "../table/query.ts";
import { type RowConsumer, readDecimated, readRows } from "./query.ts";
import type { Service } from "./service.ts";
import { querySql } from "./sql.ts";

export const DOWNLOAD_FORMATS = ["csv", "xlsx", "parquet"] as const;

export type RowSource =
  { sql: string } | ({ table: string; decimation?: Decimation } & Omit<RowQuery, "skip" | "take">);

/** Takes a file's bytes, and settles when it has them all. */
type Send = (chunks: AsyncGenerator<Uint8Array>) => Promise<void>;

/** A file that is ready to be fetched once. */
export interface Download {
  /** Known for a file that has been written already. */
  size?: number;
  deliver(send: Send, signal: AbortSignal): Promise<void>;
  /** Frees what it holds on disk. Call it whether or not the file was delivered. */
  discard(): void;
}

const FOR_SPREADSHEETS = { exact: false };

async function withRows(
  service: Service,
  source: RowSource,
  consume: RowConsumer<void>,
  signal: AbortSignal,
): Promise<void> {
  if ("sql" in source) return consume(await querySql(service, source.sql, { take: Number.POSITIVE_INFINITY }, signal));
  return (source.decimation ? readDecimated : readRows)(service, source.table, source, consume, signal);
}

async function* untilAborted({ batches }: Rows, signal: AbortSignal): AsyncGenerator<Batch> {
  for await (const batch of batches) {
    signal.throwIfAborted();
    yield batch;
  }
}

async function* bytesOf(path: string): AsyncGenerator<Uint8Array> {
  yield* createReadStream(path);
}

async function writtenAside(
  service: Service,
  source: RowSource,
  format: string,
  signal: AbortSignal,
): Promise<Download> {
  const { scratchDirectory, release } = service.store.draft();
  const path = join(scratchDirectory, `download.${format}`);
  const discard = (): void => {
    rmSync(scratchDirectory, { recursive: true, force: true, maxRetries: 3 });
    release();
  };
  try {
    await mkdir(scratchDirectory);
    const write = fileExporter(path);
    const consume = (rows: Rows): Promise<void> =>
      write({ ...rows, batches: untilAborted(rows, signal) }, FOR_SPREADSHEETS);
    await withRows(service, source, consume, signal);
    return { size: (await stat(path)).size, deliver: (send) => send(bytesOf(path)), discard };
  } catch (error) {
    discard();
    throw error;
  }
}

/**
 * Does first whatever may fail for a reason that the user can mend, because a browser shows no message for a download
 * that fails. A whole table as CSV can fail only by its query, so it is checked now and streamed later.
 */
export async function prepareDownload(
  service: Service,
  source: RowSource,
  format: (typeof DOWNLOAD_FORMATS)[number],
  signal: AbortSignal,
): Promise<Download> {
  if (format !== "csv" || "sql" in source || source.decimation) return writtenAside(service, source, format, signal);
  await withRows(service, source, async () => {}, signal);
  return {
    deliver: (send, signal) => withRows(service, source, (rows) => send(csvChunks(rows, FOR_SPREADSHEETS)), signal),
    discard: () => {},
  };
}
