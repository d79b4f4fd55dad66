import { closeSync, openSync, readSync } from "node:fs";

/** A file, or content that is in memory already and so needs no path. */
export interface Content {
  path?: string;
  size: number;
  bytes?: Uint8Array;
}

/** Reads content at any position. The calls are synchronous, because a reader may make millions of small ones. */
export class ByteSource {
  readonly size: number;
  private readonly content: Content;
  private descriptor: number | undefined;

  constructor(content: Content) {
    this.content = content;
    this.size = content.size;
  }

  readInto(target: Uint8Array, offset: number, length: number, position: number): void {
    const { path, bytes } = this.content;
    if (bytes) {
      target.set(bytes.subarray(position, position + length), offset);
      return;
    }
    this.descriptor ??= openSync(path as string, "r");
    for (let done = 0; done < length; ) {
      const count = readSync(this.descriptor, target, offset + done, length - done, position + done);
      if (count === 0) throw new Error(`${path} became shorter while it was read.`);
      done += count;
    }
  }

  /** A copy of `length` bytes, or of as many as there are. */
  bytesAt(position: number, length: number): Buffer {
    const copy = Buffer.allocUnsafeSlow(Math.max(0, Math.min(length, this.size - position)));
    this.readInto(copy, 0, copy.length, position);
    return copy;
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }
}

/** Like `bytesAt`, for a caller that reads only once. */
export function readBytes(content: Content, position: number, length: number): Buffer {
  const source = new ByteSource(content);
  try {
    return source.bytesAt(position, length);
  } finally {
    source.close();
  }
}
