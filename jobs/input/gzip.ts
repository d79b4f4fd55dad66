import { closeSync, createReadStream, openSync, readSync } from "node:fs";
import { open } from "node:fs/promises";
import { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { MessageChannel, type MessagePort } from "node:worker_threads";
import { constants, createGunzip } from "node:zlib";
import { UserError } from "../../table/errors.ts";
import type { InputFile } from "../formats/format.ts";
import { MAX_FILE_BYTES, MAX_UNPACK_RATIO, UNPACKED_BYTES_AT_ANY_RATIO } from "../limits.ts";

const CHUNK_BYTES = 1 << 20;

/** The unpacked size that the file's last member states, modulo 2^32. */
export function statedSize({ path, size }: InputFile): number {
  const bytes = Buffer.alloc(4);
  const descriptor = openSync(path, "r");
  try {
    readSync(descriptor, bytes, 0, bytes.length, size - bytes.length);
    return bytes.readUInt32LE();
  } finally {
    closeSync(descriptor);
  }
}

export interface GunzipControl {
  /** Called with how many bytes can be read from the unpacked file. */
  onWritten?(bytes: number): void;
  signal?: AbortSignal;
}

/**
 * Frees a chunk's memory if nothing else lies after it there, by sending it nowhere. Left to the collector, a file's
 * worth of it sets off several full collections, which cost as much as the unpacking.
 */
function free({ buffer, byteOffset, length }: Buffer, nowhere: MessagePort): void {
  if (buffer.byteLength >= CHUNK_BYTES && byteOffset + length === buffer.byteLength)
    nowhere.postMessage(undefined, [buffer as ArrayBuffer]);
}

function refuseBomb(unpackedBytes: number, packedBytes: number): void {
  const most = Math.max(UNPACKED_BYTES_AT_ANY_RATIO, packedBytes * MAX_UNPACK_RATIO);
  if (unpackedBytes <= Math.min(most, MAX_FILE_BYTES)) return;
  throw new UserError({
    kind: "too-large",
    problem: `The file unpacks to more than ${MAX_UNPACK_RATIO} times its size, or to more than ${MAX_FILE_BYTES / 2 ** 30} GB`,
    fix: "If it really holds data, unpack it yourself and split it.",
  });
}

export async function gunzip(file: InputFile, to: string, { onWritten, signal }: GunzipControl = {}): Promise<void> {
  const unpacker = createGunzip({
    chunkSize: CHUNK_BYTES,
    finishFlush: file.growing ? constants.Z_SYNC_FLUSH : constants.Z_FINISH,
  });
  const output = await open(to, "w");
  const { port1: nowhere } = new MessageChannel();
  nowhere.close();
  let written = 0;
  async function store(chunk: Buffer): Promise<void> {
    refuseBomb(written + chunk.length, unpacker.bytesWritten);
    await output.writeFile(chunk);
    written += chunk.length;
    free(chunk, nowhere);
    onWritten?.(written);
  }
  try {
    const packed = createReadStream(file.path, { highWaterMark: CHUNK_BYTES });
    const sink = new Writable({
      highWaterMark: 4 * CHUNK_BYTES,
      write: (chunk, _, done) => void store(chunk).then(() => done(), done),
    });
    await pipeline(packed, unpacker, sink, { signal });
  } catch (error) {
    signal?.throwIfAborted();
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith("Z_")) throw error;
    throw new UserError({
      problem: `The gzip file is damaged or cut short (${message})`,
      fix: "Copy or pack it again.",
    });
  } finally {
    await output.close();
  }
}
