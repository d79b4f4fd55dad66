// The bytes of an upload, on their way to disk.
import { MAX_FILE_BYTES } from "../../jobs/limits.ts";
import { collectLater } from "../../runtime/engine.ts";
import { Inflow } from "../../runtime/inflow.ts";
import { Checksum } from "../../storage/disk/checksum.ts";
import { FileCopy } from "../../storage/stored-files.ts";
import { UserError } from "../../table/errors.ts";
import type { Service } from "../service.ts";
import { servingOf } from "../serving/state.ts";
import { startJob } from "./upload-routines.ts";

/** A socket gives 64 KiB at a time, and each write costs a trip to another thread. */
const WRITE_BYTES = 1 << 20;

/** All the bytes of a file that the catalog does not know yet. Hand it on, or call `discardIncoming`. */
export interface Incoming {
  copy: FileCopy;
  /** The name that came with its bytes. */
  name?: string;
  size: number;
  checksum: string;
}

/**
 * Joins the chunks into portions of at least `WRITE_BYTES`. Fresh memory costs more than the copy, so two buffers are
 * used alternately: one is being written to disk while the other is filled.
 */
async function* gathered(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const buffers: Buffer[] = [];
  let held: Uint8Array[] = [];
  let [length, slot] = [0, 0];
  for await (const chunk of chunks) {
    held.push(chunk);
    length += chunk.length;
    if (length < WRITE_BYTES) continue;
    slot = 1 - slot;
    if ((buffers[slot]?.length ?? 0) < length) buffers[slot] = Buffer.allocUnsafeSlow(2 * length);
    let at = 0;
    for (const part of held) {
      buffers[slot].set(part, at);
      at += part.length;
    }
    yield buffers[slot].subarray(0, length);
    [held, length] = [[], 0];
  }
  yield Buffer.concat(held, length);
}

/** Gives `write` one portion at a time, while the next arrives. Returns the count of bytes. */
export async function writeChunks(
  chunks: AsyncIterable<Uint8Array>,
  write: (bytes: Uint8Array, offset: number) => Promise<void>,
): Promise<number> {
  let total = 0;
  let writing: Promise<void> | undefined;
  let transfer: Disposable | undefined;
  try {
    for await (const bytes of gathered(chunks)) {
      if (bytes.length >= WRITE_BYTES) transfer ??= collectLater();
      await writing;
      writing = write(bytes, total);
      writing.catch(() => {});
      total += bytes.length;
    }
    return total;
  } finally {
    transfer?.[Symbol.dispose]();
    await writing;
  }
}

export function checkFileSize(size: number): void {
  if (size <= MAX_FILE_BYTES) return;
  throw new UserError({ kind: "too-large", problem: `A file may have at most ${MAX_FILE_BYTES / 2 ** 30} GiB` });
}

export async function discardIncoming(service: Service, { copy }: Pick<Incoming, "copy">): Promise<void> {
  servingOf(service)?.scheduler.dropHeadStart(copy.path);
  await copy.discard();
}

/**
 * Streams a file into the store. If the stream fails, nothing is left. With `mostBytes`, which is the most that the
 * file can have, its job reads it while it arrives.
 */
export async function receiveFile(
  service: Service,
  name: string,
  chunks: AsyncIterable<Uint8Array>,
  mostBytes?: number,
): Promise<Incoming> {
  const copy = new FileCopy(service.store, name);
  const checksum = new Checksum();
  const inflow = mostBytes === undefined || mostBytes <= WRITE_BYTES ? undefined : new Inflow(mostBytes);
  try {
    const writing = writeChunks(chunks, async (bytes, offset) => {
      checkFileSize(offset + bytes.length);
      const isWhole = offset === 0 && bytes.length < WRITE_BYTES;
      const written = isWhole ? copy.file.writeNow(bytes, 0) : copy.file.write(bytes, offset);
      checksum.update(bytes);
      await written;
      inflow?.advance(offset + bytes.length);
      if (inflow && offset === 0 && !isWhole) startJob(service, { path: copy.path, name, inflow });
    });
    const size = await (inflow?.endWith(writing) ?? writing);
    return { copy, name, size, checksum: checksum.digest() };
  } catch (error) {
    await discardIncoming(service, { copy });
    throw error;
  }
}
