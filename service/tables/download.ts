import { createReadStream } from "node:fs";
import { mkdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { csvChunks } from "../../storage/exports/csv.ts";
import type { Decimation, RowQuery } from "../../table/query.ts";
import type { Service } from "../service.ts";
import { querySql } from "../sql/query.ts";
import { removeScratch } from "../store/scratch.ts";
import { toFile } from "./export.ts";
import { type RowConsumer, readDecimated, readRows } from "./query.ts";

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
  discard(): Promise<void>;
}

const FOR_SPREADSHEETS = { exact: false };

async function withRows<Result>(
  service: Service,
  source: RowSource,
  consume: RowConsumer<Result>,
  signal: AbortSignal,
): Promise<Result> {
  if ("sql" in source) return consume(await querySql(service, source.sql, { take: Number.POSITIVE_INFINITY }, signal));
  return (source.decimation ? readDecimated : readRows)(service, source.table, source, consume, signal);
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
  const { scratchDirectory, release } = service.store.staging();
  const path = join(scratchDirectory, `download.${format}`);
  const discard = (): Promise<void> => removeScratch(scratchDirectory).then(release);
  try {
    await mkdir(scratchDirectory);
    await withRows(service, source, toFile(path, FOR_SPREADSHEETS, signal), signal);
    return { size: (await stat(path)).size, deliver: (send) => send(bytesOf(path)), discard };
  } catch (error) {
    await discard();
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
    discard: async () => {},
  };
}
