import type { Vector } from "../../../table/batch.ts";
import { takeFromDictionary } from "../../../table/deferred-text.ts";
import { grown } from "../typed-arrays.ts";

/** The code that stands for null. */
export const NO_TEXT = 0;

function nullsOf(codes: Int32Array): Uint8Array | undefined {
  let row = 0;
  while (row < codes.length && codes[row] !== NO_TEXT) row++;
  if (row === codes.length) return undefined;
  const nulls = new Uint8Array(codes.length);
  for (; row < codes.length; row++) if (codes[row] === NO_TEXT) nulls[row] = 1;
  return nulls;
}

/** Texts by number, so that millions of rows hold a code each until their batch is made. */
export class TextPool {
  private readonly codes = new Map([["", NO_TEXT]]);
  private bytes = Buffer.alloc(1024);
  private offsets = new Int32Array(64);

  codeOf(text: string): number {
    const known = this.codes.get(text);
    if (known !== undefined) return known;
    const code = this.codes.size;
    const start = this.offsets[code];
    if (start + text.length * 3 > this.bytes.length)
      this.bytes = Buffer.concat([this.bytes], (start + text.length * 3) * 2);
    if (code + 2 > this.offsets.length) this.offsets = grown(this.offsets, this.offsets.length * 2);
    this.offsets[code + 1] = start + this.bytes.write(text, start);
    this.codes.set(text, code);
    return code;
  }

  /** The vector keeps `codes`. */
  vectorOf(codes: Int32Array): Vector {
    return takeFromDictionary({ dataType: "STRING", bytes: this.bytes, offsets: this.offsets }, codes, nullsOf(codes));
  }
}
