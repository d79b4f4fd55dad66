// Signs that a file is still arriving, although it has been still for a while.
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { isGzip } from "../../jobs/formats/list.ts";
import { MAX_UNPACK_RATIO } from "../../jobs/limits.ts";
import { codeOf } from "../../runtime/system-error.ts";
import { readBytes } from "../../storage/disk/digest.ts";

const EDGE_BYTES = 512;
const ZIP_START = Buffer.from("PK\x03\x04", "latin1");
const ZIP_END = Buffer.from("PK\x05\x06", "latin1");
const ZIP_END_BYTES = 22;
const LONGEST_ZIP_COMMENT = 0xffff;

export interface Edges {
  head: Buffer;
  tail: Buffer;
}

export function edgesOf(descriptor: number, size: number): Edges {
  const length = Math.min(size, EDGE_BYTES);
  const head = readBytes(descriptor, 0, Buffer.allocUnsafe(length));
  return { head, tail: size === length ? head : readBytes(descriptor, size - length, Buffer.allocUnsafe(length)) };
}

export function endsLine({ tail }: Edges): boolean {
  // UTF-16 puts a zero after the line feed.
  const last = tail.at(-1) === 0 ? tail.at(-2) : tail.at(-1);
  return last === 0x0a || last === 0x0d;
}

/** Some copy programs reserve the full size first. Text never ends in two NULs; binary data may end in many. */
function hasNulTail({ head, tail }: Edges): boolean {
  const nulCount = tail.length - 1 - tail.findLastIndex((byte) => byte !== 0);
  if (nulCount === tail.length) return true;
  if (nulCount < 2) return false;
  const written = head.subarray(0, head.findLastIndex((byte) => byte !== 0) + 1);
  return !written.includes(0);
}

function hasZipEnd(descriptor: number, size: number): boolean {
  const length = Math.min(size, ZIP_END_BYTES + LONGEST_ZIP_COMMENT);
  const tail = readBytes(descriptor, size - length, Buffer.allocUnsafe(length));
  const at = tail.lastIndexOf(ZIP_END);
  return at >= 0 && at + ZIP_END_BYTES <= tail.length;
}

/** Why the file should wait, as far as its ends show. */
export function whyUnfinished(descriptor: number, size: number, edges: Edges): string | undefined {
  if (size === 0) return "it is empty";
  if (edges.head.subarray(0, ZIP_START.length).equals(ZIP_START)) {
    return hasZipEnd(descriptor, size) ? undefined : "its zip directory has not arrived";
  }
  return !isGzip(edges.head) && hasNulTail(edges) ? "its end is still blank (NUL bytes)" : undefined;
}

/** A gzip stream shows whether it is whole only when it is unpacked. Any other damage is for the job to name. */
export async function isCutGzip(path: string, size: number, signal?: AbortSignal): Promise<boolean> {
  const drain = async (chunks: AsyncIterable<Buffer>): Promise<void> => {
    let allowed = size * MAX_UNPACK_RATIO;
    for await (const chunk of chunks) {
      allowed -= chunk.length;
      if (allowed < 0) return;
    }
  };
  const chunkSize = 1 << 20;
  return pipeline(createReadStream(path, { highWaterMark: chunkSize }), createGunzip({ chunkSize }), drain, {
    signal,
  }).then(
    () => false,
    (error) => codeOf(error) === "Z_BUF_ERROR",
  );
}
