import { createReadStream } from "node:fs";
import { mkdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { checksumFile } from "../../storage/disk/checksum.ts";
import { inZone, zoneNamed } from "../../storage/exports/clock.ts";
import { csvChunks } from "../../storage/exports/csv.ts";
import type { ExportFormat } from "../../storage/exports/file.ts";
import type { Plot, PlotSource } from "../../table/plot.ts";
import type { Decimation, RowQuery } from "../../table/query.ts";
import { drawPlot } from "../plots/draw.ts";
import type { Service } from "../service.ts";
import { querySql } from "../sql/query.ts";
import { removeScratch } from "../store/scratch.ts";
import { type FileOptions, toFile } from "./export.ts";
import { type RowConsumer, readDecimated, readRows } from "./query.ts";

export { EXPORT_FORMATS } from "../../storage/exports/file.ts";

export type RowSource =
  | (PlotSource & { plot: Plot })
  | { sql: string; take?: number }
  | ({ table: string; decimation?: Decimation } & Omit<RowQuery, "skip">);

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

export interface WrittenFile extends Download {
  size: number;
  /** All of them by default. `end` is the last that is wanted. */
  bytes(range?: { start: number; end: number }): AsyncGenerator<Uint8Array>;
  digest(): Promise<string>;
}

export interface DownloadOptions extends Omit<FileOptions, "onProgress"> {
  format: ExportFormat;
}

export async function withRows<Result>(
  service: Service,
  source: RowSource,
  consume: RowConsumer<Result>,
  signal: AbortSignal,
): Promise<Result> {
  if ("plot" in source) return consume((await drawPlot(service, source, source.plot, signal)).rows);
  if ("sql" in source) return consume(await querySql(service, source.sql, { take: source.take ?? Infinity }, signal));
  return (source.decimation ? readDecimated : readRows)(service, source.table, source, consume, signal);
}

export async function writtenAside(
  service: Service,
  source: RowSource,
  { format, ...options }: DownloadOptions,
  signal: AbortSignal,
): Promise<WrittenFile> {
  const { scratchDirectory, release } = service.store.staging();
  const path = join(scratchDirectory, `download.${format}`);
  const discard = (): Promise<void> => removeScratch(scratchDirectory).then(release);
  const bytes: WrittenFile["bytes"] = async function* (range) {
    yield* createReadStream(path, { ...range, highWaterMark: 1 << 20 });
  };
  try {
    await mkdir(scratchDirectory);
    await withRows(service, source, toFile(path, options, signal), signal);
    const { size } = await stat(path);
    return { size, bytes, digest: () => checksumFile(path), deliver: (send) => send(bytes()), discard };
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
  options: DownloadOptions,
  signal: AbortSignal,
): Promise<Download> {
  const { format, exact = false, timeZone } = options;
  if (format !== "csv" || !("table" in source) || source.decimation)
    return writtenAside(service, source, options, signal);
  const zone = zoneNamed(timeZone);
  await withRows(service, source, async () => {}, signal);
  return {
    deliver: (send, signal) =>
      withRows(service, source, (rows) => send(csvChunks(inZone(rows, zone), { exact })), signal),
    discard: async () => {},
  };
}
