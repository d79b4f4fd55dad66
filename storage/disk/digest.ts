// Reads a file once, to hash it and to copy it on the way.
import { read } from "node:fs";
import { promisify } from "node:util";
import { SMALL_FILE_BYTES } from "../catalog/queue.ts";
import { Checksum } from "./checksum.ts";
import { CHUNK_BYTES, returnChunk, takeChunk } from "./direct-writes.ts";
import type { DurableFile } from "./durable-file.ts";
import { openFile, readBytes } from "./open-file.ts";

const CHUNKS_IN_FLIGHT = 3;

const readAt = promisify(read);
/** Shared, because a small file is read, hashed and written without a pause. */
const smallBuffer = Buffer.allocUnsafeSlow(SMALL_FILE_BYTES);

/** The checksums of a file's first bytes, by their count. */
export type Checksums = Map<number, string>;

function hasher(lengths: readonly number[]): { checksums: Checksums; add(bytes: Uint8Array, position: number): void } {
  const checksum = new Checksum();
  const checksums: Checksums = new Map();
  const due = [...new Set(lengths)].sort((a, b) => b - a);
  const add = (bytes: Uint8Array, position: number): void => {
    let from = 0;
    while (due.length > 0 && due[due.length - 1] <= position + bytes.length) {
      const length = due.pop() as number;
      checksums.set(length, checksum.update(bytes.subarray(from, length - position)).digest());
      from = length - position;
    }
    if (from < bytes.length) checksum.update(bytes.subarray(from));
  };
  return { checksums, add };
}

export interface DigestOptions {
  /** Further lengths to give the checksum of. */
  prefixes?: readonly number[];
  copy?: Pick<DurableFile, "write" | "writeNow">;
  signal?: AbortSignal;
}

/** Hashes a file's first `size` bytes, and copies them on the way. A file that has shrunk gets no checksum for `size`. */
export async function digest(descriptor: number, size: number, options: DigestOptions = {}): Promise<Checksums> {
  const { prefixes = [], copy, signal } = options;
  const { checksums, add } = hasher([...prefixes, size]);
  if (size <= SMALL_FILE_BYTES) {
    const bytes = readBytes(descriptor, 0, smallBuffer.subarray(0, size));
    add(bytes, 0);
    copy?.writeNow(bytes, 0);
    return checksums;
  }
  const buffers = Array.from({ length: CHUNKS_IN_FLIGHT }, takeChunk);
  const writes: (Promise<void> | undefined)[] = [];
  try {
    for (let position = 0, slot = 0; position < size; slot = (slot + 1) % CHUNKS_IN_FLIGHT) {
      signal?.throwIfAborted();
      await writes[slot];
      const { bytesRead } = await readAt(
        descriptor,
        buffers[slot],
        0,
        Math.min(CHUNK_BYTES, size - position),
        position,
      );
      if (bytesRead === 0) break;
      const bytes = buffers[slot].subarray(0, bytesRead);
      writes[slot] = copy?.write(bytes, position);
      writes[slot]?.catch(() => {});
      add(bytes, position);
      position += bytesRead;
    }
    await Promise.all(writes);
    return checksums;
  } finally {
    await Promise.allSettled(writes);
    for (const buffer of buffers) returnChunk(buffer);
  }
}

export async function digestFile(path: string, size: number, options?: DigestOptions): Promise<Checksums> {
  using file = openFile(path);
  return await digest(file.descriptor, size, options);
}
