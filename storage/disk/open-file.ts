// Short reads and writes by descriptor. They are synchronous, because waiting would cost more than they do.
import { closeSync, openSync, readSync } from "node:fs";

/** For `using`, which closes it. */
export function openFile(path: string, flags: "r" | "r+" | "w" = "r"): { descriptor: number } & Disposable {
  const descriptor = openSync(path, flags);
  return { descriptor, [Symbol.dispose]: () => closeSync(descriptor) };
}

/** Fills `buffer` from `position` on, and returns the part that the file had bytes for. */
export function readBytes(descriptor: number, position: number, buffer: Buffer): Buffer {
  let filled = 0;
  for (let count = -1; count !== 0 && filled < buffer.length; filled += count) {
    count = readSync(descriptor, buffer, filled, buffer.length - filled, position + filled);
  }
  return buffer.subarray(0, filled);
}

export function bytesAt(descriptor: number, start: number, end: number): Buffer {
  return readBytes(descriptor, start, Buffer.allocUnsafe(end - start));
}

export function bytesOfFile(path: string, start: number, end: number): Buffer {
  using file = openFile(path);
  return bytesAt(file.descriptor, start, end);
}
