import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { isMainThread, MessageChannel, type MessagePort } from "node:worker_threads";
import { constants, createGunzip, type Gunzip } from "node:zlib";
import { codeOf, messageOf } from "../../runtime/system-error.ts";
import { UserError } from "../../table/errors.ts";
import { readBytes } from "./byte-source.ts";
import { refuseBomb } from "./faults.ts";
import type { InputFile, Unpack } from "./format.ts";

const CHUNK_BYTES = 1 << 20;
/** Sizes a small file's buffer. */
const LIKELY_RATIO = 16;

/** The unpacked size that the file's last member states, modulo 2^32. */
export function statedSize(file: InputFile): number {
  return readBytes(file, file.size - 4, 4).readUInt32LE();
}

export interface GunzipControl {
  /** Called with how many bytes can be read from the unpacked file. */
  onWritten?(bytes: number): void;
  signal?: AbortSignal;
}

/**
 * Frees a chunk's memory if nothing else lies after it there, by sending it nowhere. Left to the collector, a file's
 * worth of it sets off several full collections, which cost as much as the unpacking. Never call it in a job's thread:
 * from then on, V8 would check each use of a typed array there, and every later file would take an eighth longer.
 */
function free({ buffer, byteOffset, length }: Buffer, nowhere: MessagePort): void {
  if (buffer.byteLength >= CHUNK_BYTES && byteOffset + length === buffer.byteLength)
    nowhere.postMessage(undefined, [buffer as ArrayBuffer]);
}

interface Unpacker {
  stream: Gunzip;
  /** Settles when all that it has unpacked has been consumed. */
  done: Promise<void>;
}

type Consume = (chunk: Buffer) => Promise<void>;

function startUnpacker({ size, growing }: InputFile, consume: Consume, signal: AbortSignal | undefined): Unpacker {
  const stream = createGunzip({
    chunkSize: Math.min(CHUNK_BYTES, size * LIKELY_RATIO + constants.Z_MIN_CHUNK),
    finishFlush: growing ? constants.Z_SYNC_FLUSH : constants.Z_FINISH,
  });
  const sink = new Writable({
    highWaterMark: 4 * CHUNK_BYTES,
    write: (chunk, _, done) => void consume(chunk).then(() => done(), done),
  });
  const done = pipeline(stream, sink, { signal });
  // Its failure is taken up at the next write, or at the end.
  done.catch(() => {});
  return { stream, done };
}

/** Unpacks every member. zlib ends without an error at a NUL between two members, so a new stream starts after it. */
async function unpackMembers(file: InputFile, consume: Consume, signal: AbortSignal | undefined): Promise<void> {
  let [packedBytes, unpackedBytes] = [0, 0];
  const limited: Consume = async (chunk) => {
    unpackedBytes += chunk.length;
    refuseBomb(unpackedBytes, packedBytes);
    await consume(chunk);
  };
  let unpacker: Unpacker | undefined;
  const packed = createReadStream(file.path, { highWaterMark: Math.min(CHUNK_BYTES, file.size), end: file.size - 1 });
  for await (let rest of packed as AsyncIterable<Buffer>) {
    packedBytes += rest.length;
    while (rest.length > 0) {
      const start = unpacker ? 0 : rest.findIndex((byte) => byte !== 0);
      if (start < 0) break;
      unpacker ??= startUnpacker(file, limited, signal);
      const { stream, done } = unpacker;
      const takenBefore = stream.bytesWritten;
      await Promise.race([done, new Promise((resolve) => stream.write(rest.subarray(start), resolve))]);
      rest = rest.subarray(start + stream.bytesWritten - takenBefore);
      if (rest.length === 0) break;
      stream.end();
      await done;
      unpacker = undefined;
    }
  }
  unpacker?.stream.end();
  await unpacker?.done;
}

export async function gunzip(file: InputFile, to: string, { onWritten, signal }: GunzipControl = {}): Promise<void> {
  const output = await open(to, "w");
  const { port1: nowhere } = new MessageChannel();
  nowhere.close();
  let written = 0;
  async function store(chunk: Buffer): Promise<void> {
    await output.writeFile(chunk);
    written += chunk.length;
    if (isMainThread) free(chunk, nowhere);
    onWritten?.(written);
  }
  try {
    await unpackMembers(file, store, signal);
  } catch (error) {
    signal?.throwIfAborted();
    if (!codeOf(error)?.startsWith("Z_")) throw error;
    throw new UserError({
      problem: `The gzip file is damaged or cut short (${messageOf(error)})`,
      fix: "Copy or pack it again.",
    });
  } finally {
    await output.close();
  }
}

export const unpackGzip: Unpack = async (file, scratch) => {
  const path = scratch.newPath();
  let claimed = 0;
  const onWritten = (bytes: number): void => {
    scratch.claim(0, bytes - claimed);
    claimed = bytes;
  };
  await gunzip(file, path, { onWritten });
  return [{ path }];
};

/** A gzip stream shows whether it is whole only when it is unpacked. Any other damage is for the job to name. */
export async function whyGzipUnfinished(file: InputFile, signal?: AbortSignal): Promise<string | undefined> {
  try {
    await unpackMembers(file, async () => {}, signal);
    return undefined;
  } catch (error) {
    signal?.throwIfAborted();
    return codeOf(error) === "Z_BUF_ERROR" ? "its gzip stream has not ended" : undefined;
  }
}
