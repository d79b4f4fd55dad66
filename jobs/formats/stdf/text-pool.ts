import { nullVector, takeFromDictionary, type Vector } from "../../../table/batch.ts";

/** The code that stands for null. */
export const NO_TEXT = 0;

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
    if (code + 2 > this.offsets.length) {
      const { offsets } = this;
      this.offsets = new Int32Array(offsets.length * 2);
      this.offsets.set(offsets);
    }
    this.offsets[code + 1] = start + this.bytes.write(text, start);
    this.codes.set(text, code);
    return code;
  }

  /** The vector keeps `codes`. */
  vectorOf(codes: Int32Array): Vector {
    const nulls = new Uint8Array(codes.length);
    let nullCount = 0;
    for (let row = 0; row < codes.length; row++) nullCount += nulls[row] = codes[row] === NO_TEXT ? 1 : 0;
    if (nullCount === codes.length) return nullVector("STRING", nullCount);
    const vector = takeFromDictionary({ dataType: "STRING", bytes: this.bytes, offsets: this.offsets }, codes);
    return nullCount === 0 ? vector : { ...vector, nulls };
  }
}
