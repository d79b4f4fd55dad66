import { constants, openSync } from "node:fs";
import { codeOf } from "../../runtime/system-error.ts";

// A file that nobody is about to read need not pass through the system's cache. Filling that cache costs several
// times the processor time of the write itself, and pushes out what queries need.

/** Direct writes must start and end on such a boundary, in the file and in memory. */
export const BLOCK_BYTES = 4096;
export const CHUNK_BYTES = 2 << 20;
const MOST_SPARE_CHUNKS = 10;
const WASM_PAGE_BYTES = 1 << 16;

// Its memory is the only kind that Node aligns to pages. The types of WebAssembly come only with those of the DOM.
declare const WebAssembly: { Memory: new (pages: { initial: number }) => { buffer: ArrayBuffer } };

const spareChunks: Buffer[] = [];

/** `CHUNK_BYTES` of memory that direct writes accept. Return it after use, since fresh memory costs more than a write. */
export function takeChunk(): Buffer {
  try {
    return spareChunks.pop() ?? Buffer.from(new WebAssembly.Memory({ initial: CHUNK_BYTES / WASM_PAGE_BYTES }).buffer);
  } catch {
    // Each reserves gigabytes of addresses, which `ulimit -v` may forbid. Other memory is written through the cache.
    return Buffer.allocUnsafeSlow(CHUNK_BYTES);
  }
}

export function returnChunk(chunk: Buffer): void {
  if (spareChunks.length < MOST_SPARE_CHUNKS) spareChunks.push(chunk);
}

/** Whether an error only says that this file system takes no direct writes. */
export function refusesDirect(error: unknown): boolean {
  return codeOf(error) === "EINVAL";
}

/** A second descriptor of a file, for direct writes. Undefined where the system has none. */
export function openDirect(path: string): number | undefined {
  if (constants.O_DIRECT === undefined) return undefined;
  try {
    return openSync(path, constants.O_WRONLY | constants.O_DIRECT);
  } catch (error) {
    if (refusesDirect(error)) return undefined;
    throw error;
  }
}
