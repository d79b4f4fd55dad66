import { createWriteStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { AppendTask } from "../../jobs/append/write-rows.ts";
import { ThreadPool } from "../../runtime/threads.ts";
import { type Appended, commitAppend, openTable } from "../../storage/rows/append.ts";
import { restoreUserError } from "../../table/errors.ts";
import { perService } from "../per-service.ts";
import type { Service } from "../service.ts";
import { removeScratch } from "../store/scratch.ts";

/** A larger body waits on disk, so that neither a slow client nor many at once hold memory or a thread. */
const MOST_HELD_BYTES = 1 << 20;

export interface AppendRequest {
  /** JSON is `{frame: {columns, data}, endOfData}`. Arrow is an IPC stream. */
  format: "json" | "arrow";
  body: AsyncIterable<Uint8Array>;
  endOfData?: boolean;
}

const decodersOf = perService(() => new ThreadPool<AppendTask, Appended>("#append-thread", restoreUserError));

/** The body's bytes, or the path of a file in `folder` that holds them. */
async function receive(body: AsyncIterable<Uint8Array>, folder: string): Promise<AppendTask["body"]> {
  const chunks = body[Symbol.asyncIterator]();
  const held: Uint8Array[] = [];
  for (let size = 0; size <= MOST_HELD_BYTES; ) {
    const { done, value } = await chunks.next();
    if (done) return Buffer.concat(held);
    held.push(value);
    size += value.length;
  }
  await mkdir(folder);
  const path = join(folder, "body");
  const whole = async function* (): AsyncGenerator<Uint8Array> {
    yield* held.splice(0);
    yield* { [Symbol.asyncIterator]: () => chunks };
  };
  await pipeline(whole, createWriteStream(path, { highWaterMark: MOST_HELD_BYTES }));
  return path;
}

/** Appends all the rows or none, and resolves once they are durable. */
export async function appendRows(
  service: Service,
  tableId: string,
  { format, body, endOfData = false }: AppendRequest,
  signal?: AbortSignal,
): Promise<void> {
  const { store } = service;
  const table = openTable(store, tableId);
  const staging = store.staging();
  const { scratchDirectory } = staging;
  try {
    const task: AppendTask = {
      format,
      body: await receive(body, scratchDirectory),
      columns: table.columns,
      directory: store.segmentsDirectory,
      segmentName: staging.segmentName(),
      scratchDirectory,
    };
    const appended = await decodersOf(service).run(task, signal);
    appended.endOfData ||= endOfData;
    await commitAppend(store, table, appended, staging, signal);
  } catch (error) {
    staging.abandon();
    throw error;
  } finally {
    staging.release();
    await removeScratch(scratchDirectory);
  }
}
