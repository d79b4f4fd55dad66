// Text in a code page such as Windows-1252 has its digits, delimiters and line ends where ASCII has them. So it is read
// in place, and only the cells that need it become UTF-8.
import { isAscii } from "node:buffer";
import iconv from "iconv-lite";
import { remembered } from "../../../table/remembered.ts";

const KNOWN_CELLS = 1 << 12;
const LONGEST_KNOWN_CELL = 64;

interface KnownCell {
  spelled: Uint8Array;
  utf8: Uint8Array;
}

/** An encoding, as far as it takes one byte for each character. */
export class CodePage {
  private readonly encoding: string;
  /** The bytes that are no character by themselves, or that swap places with ASCII. */
  private readonly strayBytes: number[] = [];
  /** By hash. A column's few words come again and again, and comparing one is far quicker than decoding it. */
  private readonly known: (KnownCell | undefined)[] = new Array(KNOWN_CELLS);

  constructor(encoding: string) {
    this.encoding = encoding;
    for (let byte = 0; byte < 256; byte++) {
      const text = this.decode(Buffer.of(byte));
      const fits = byte < 128 ? text === String.fromCharCode(byte) : /^[\x80-\ufffc]$/.test(text);
      if (!fits) this.strayBytes.push(byte);
    }
  }

  /** Whether these bytes can be read in place. Those of UTF-16 never can, nor the pairs of Shift-JIS. */
  covers(bytes: Buffer): boolean {
    if (this.strayBytes[0] < 128) return false;
    return isAscii(bytes) || !this.strayBytes.some((byte) => bytes.includes(byte));
  }

  decode(bytes: Uint8Array): string {
    return iconv.decode(bytes, this.encoding);
  }

  encode(text: string): Buffer {
    return iconv.encode(text, this.encoding);
  }

  /** Whether the bytes are the same in UTF-8. */
  leaves(view: DataView, start: number, end: number): boolean {
    let bits = 0;
    let at = start;
    for (; at + 4 <= end; at += 4) bits |= view.getInt32(at, true);
    for (; at < end; at++) bits |= view.getUint8(at);
    return (bits & 0x80808080) === 0;
  }

  /** Makes a cell UTF-8 where it stands, and returns its new end. It may grow to three times its length. */
  convert(bytes: Buffer, start: number, end: number): number {
    if (end - start > LONGEST_KNOWN_CELL) return start + bytes.write(this.decode(bytes.subarray(start, end)), start);
    const { utf8 } = this.recall(bytes, start, end);
    for (let at = 0; at < utf8.length; at++) bytes[start + at] = utf8[at];
    return start + utf8.length;
  }

  private recall(bytes: Buffer, start: number, end: number): KnownCell {
    let hash = 0;
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + bytes[at]) & (KNOWN_CELLS - 1);
    const known = this.known[hash];
    if (known?.spelled.length === end - start) {
      let at = start;
      while (at < end && bytes[at] === known.spelled[at - start]) at++;
      if (at === end) return known;
    }
    // A small Buffer would keep the whole pool alive that it was cut from.
    const spelled = new Uint8Array(bytes.subarray(start, end));
    const cell = { spelled, utf8: new Uint8Array(Buffer.from(this.decode(spelled))) };
    this.known[hash] = cell;
    return cell;
  }
}

export const codePageOf = remembered((encoding) => new CodePage(encoding));
