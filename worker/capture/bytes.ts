// What the bytes of two copies of a file say of each other.
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { setImmediate as breathe } from "node:timers/promises";
import { createGunzip } from "node:zlib";
import { isGzip } from "../../jobs/formats/signatures.ts";
import { MAX_UNPACK_RATIO } from "../../jobs/limits.ts";
import { codeOf } from "../../runtime/system-error.ts";
import { bytesAt, bytesOfFile, openFile } from "../../storage/disk/open-file.ts";

const CHUNK_BYTES = 1 << 18;
const LF = 0x0a;
const SIGNATURE_BYTES = 2;
/** As much of a file's end as is needed to know its last line again. */
const END_BYTES = 256;
/** Any two files of one station end alike in a few bytes. */
const LEAST_REMAINDER_BYTES = 32;
/** As in UTF-32. */
const MOST_NULS_IN_CHARACTER = 3;

/** The first `size` bytes of a file in the store. */
export interface Bytes {
  path: string;
  size: number;
}

/** Gives the place in a chunk where two files differ in a way that counts, or -1. */
type Finder = (earlier: Buffer, later: Buffer) => number;

const anyDifference: Finder = (earlier, later) => earlier.findIndex((byte, at) => byte !== later[at]);
const lastDifference: Finder = (earlier, later) => earlier.findLastIndex((byte, at) => byte !== later[at]);
const changeOfWrittenByte: Finder = (earlier, later) =>
  earlier.findIndex((byte, at) => byte !== 0 && byte !== later[at]);

export function endOf({ path, size }: Bytes, byteCount = END_BYTES): Buffer {
  return bytesOfFile(path, Math.max(0, size - byteCount), size);
}

/** Compares the bytes that both files have. Undefined if `find` finds nothing. */
async function search(earlier: Bytes, later: Bytes, find: Finder, backwards = false): Promise<number | undefined> {
  const size = Math.min(earlier.size, later.size);
  const chunkCount = Math.ceil(size / CHUNK_BYTES);
  using one = openFile(earlier.path);
  using other = openFile(later.path);
  for (let chunk = 0; chunk < chunkCount; chunk++) {
    if (chunk > 0) await breathe();
    const start = (backwards ? chunkCount - 1 - chunk : chunk) * CHUNK_BYTES;
    const end = Math.min(size, start + CHUNK_BYTES);
    const [a, b] = [one, other].map(({ descriptor }) => bytesAt(descriptor, start, end));
    const at = a.equals(b) ? -1 : find(a, b);
    if (at >= 0) return start + at;
  }
  return undefined;
}

/** Whether `later` is `earlier` with more written: at its end, or into the NULs of space that was reserved. */
export async function continues(earlier: Bytes, later: Bytes): Promise<boolean> {
  return later.size >= earlier.size && (await search(earlier, later, changeOfWrittenByte)) === undefined;
}

/** How many NULs a file begins with. A writer leaves them when it goes on at its old offset in a truncated file. */
export async function blankStartOf({ path, size }: Bytes): Promise<number> {
  using file = openFile(path);
  const blank = Buffer.alloc(Math.min(size, CHUNK_BYTES));
  for (let start = 0; start < size; start += CHUNK_BYTES) {
    const chunk = bytesAt(file.descriptor, start, Math.min(size, start + CHUNK_BYTES));
    if (!chunk.equals(blank.subarray(0, chunk.length))) {
      const count = start + chunk.findIndex((byte) => byte !== 0);
      return count > MOST_NULS_IN_CHARACTER ? count : 0;
    }
    await breathe();
  }
  return size;
}

/**
 * Whether `middle` was caught while `later` was being written over `earlier` from the top, so that it is part one and
 * part the other. With `isSecondStep`, that writing has been seen to begin, and however little is left of it counts.
 */
export async function isHalfOverwritten(
  earlier: Bytes,
  middle: Bytes,
  later: Bytes,
  isSecondStep: boolean,
): Promise<boolean> {
  if (middle.size !== earlier.size || later.size < middle.size) return false;
  const first = await search(earlier, middle, anyDifference);
  const last = await search(earlier, middle, lastDifference, true);
  const next = await search(middle, later, anyDifference);
  if (first === undefined || last === undefined || next === undefined || next <= last) return false;
  if (isSecondStep) return true;
  // Serial numbers count up within one line.
  const between = bytesOfFile(middle.path, first, Math.min(next, first + CHUNK_BYTES));
  return middle.size - last > LEAST_REMAINDER_BYTES && between.includes(LF);
}

/** Which of `needles` a file's content has and, if it lacks any, how it ends. It is unpacked if need be. */
export async function searchContent(
  { path, size }: Bytes,
  needles: readonly Buffer[],
): Promise<{ found: Set<Buffer>; end: Buffer }> {
  const found = new Set<Buffer>();
  let [end, contentSize] = [Buffer.alloc(0), 0];
  if (size === 0) return { found, end };
  const head = bytesOfFile(path, 0, Math.min(size, SIGNATURE_BYTES));
  const file = createReadStream(path, { end: size - 1, highWaterMark: CHUNK_BYTES });
  const content = isGzip(head) ? pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : file;
  const overlap = Math.max(END_BYTES, ...needles.map(({ length }) => length));
  for await (const chunk of content) {
    const bytes = Buffer.concat([end, chunk]);
    for (const needle of needles) if (!found.has(needle) && bytes.includes(needle)) found.add(needle);
    end = bytes.subarray(-overlap);
    contentSize += chunk.length;
    if (found.size === needles.length || contentSize > file.bytesRead * MAX_UNPACK_RATIO) break;
  }
  return { found, end: end.subarray(-END_BYTES) };
}

/** Whether the file's last line has no line end, and `later` has a line that begins with it. */
export async function endsInTornLine(file: Bytes, later: Bytes): Promise<boolean> {
  const end = endOf(file, CHUNK_BYTES / 2);
  const line = end.subarray(Math.max(0, end.lastIndexOf(LF)));
  if (line[0] !== LF || line.length === 1) return false;
  try {
    return (await searchContent(later, [line])).found.has(line);
  } catch (error) {
    // A damaged archive shows nothing here. Its own run reports the damage.
    if (codeOf(error)?.startsWith("Z_")) return false;
    throw error;
  }
}
