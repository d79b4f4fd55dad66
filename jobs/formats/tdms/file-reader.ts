import { UserError } from "../../../table/errors.ts";
import { stringDecoder } from "../../input/detect-encoding.ts";
import { ByteSource } from "../byte-source.ts";
import type { InputFile } from "../format.ts";

export function damaged(detail: string): UserError {
  return new UserError({
    problem: `The TDMS file is damaged: ${detail}`,
    fix: "Copy it again from its source, or rewrite it with LabVIEW's TDMS Defragment.",
  });
}

/** Keeps the bytes around the last read, since the next small one usually lies close by. */
export class FileReader extends ByteSource {
  /** The file's bytes from `start` to `end`, as `load` left them. */
  bytes = Buffer.alloc(0);
  view = new DataView(this.bytes.buffer);
  start = 0;
  end = 0;
  /** The format asks for UTF-8, but LabVIEW passes on some strings in the Windows code page. */
  readonly decode: (bytes: Buffer) => string;

  constructor(file: InputFile) {
    super(file);
    this.decode = stringDecoder(file.encoding);
  }

  /** Makes sure that `bytes` holds these bytes, and returns where. If it must read, it reads `ahead` bytes or more. */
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
