import { readSync } from "node:fs";
import { UserError } from "../../../table/errors.ts";
import { stringDecoder } from "../../input/detect-encoding.ts";

export function damaged(detail: string): UserError {
  return new UserError({
    problem: `The TDMS file is damaged: ${detail}`,
    fix: "Copy it again from its source, or rewrite it with LabVIEW's TDMS Defragment.",
  });
}

/** Reads pieces of a file. The calls are synchronous, because a file may have millions of small pieces. */
export class FileReader {
  readonly size: number;
  /** The file's bytes from `start` to `end`, as `load` left them. */
  bytes = Buffer.alloc(0);
  view = new DataView(this.bytes.buffer);
  start = 0;
  end = 0;
  /** The format asks for UTF-8, but LabVIEW passes on some strings in the Windows code page. */
  readonly decode: (bytes: Buffer) => string;
  private readonly descriptor: number;

  constructor(descriptor: number, size: number, encoding: string | undefined) {
    this.decode = stringDecoder(encoding);
    this.descriptor = descriptor;
    this.size = size;
  }

  readInto(target: Uint8Array, offset: number, length: number, position: number): void {
    for (let done = 0; done < length; ) {
      const count = readSync(this.descriptor, target, offset + done, length - done, position + done);
      if (count === 0) throw damaged("it ends sooner than its size says");
      done += count;
    }
  }

  /** Makes sure that `bytes` holds a piece, and returns where. If it must read, it reads `ahead` bytes or more. */
  load(position: number, length: number, ahead: number): number {
    if (position >= this.start && position + length <= this.end) return position - this.start;
    const count = Math.max(length, Math.min(ahead, this.size - position));
    if (count > this.bytes.length) {
      this.bytes = Buffer.allocUnsafeSlow(count);
      this.view = new DataView(this.bytes.buffer);
    }
    this.readInto(this.bytes, 0, count, position);
    this.start = position;
    this.end = position + count;
    return 0;
  }
}
