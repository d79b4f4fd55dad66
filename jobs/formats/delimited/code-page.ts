// Text in a code page such as Windows-1252 has its digits, delimiters and line ends where ASCII has them. So it is read
// in place, and only the cells that need it become UTF-8.
import { isAscii } from "node:buffer";
import iconv from "iconv-lite";
import { remembered } from "../../../table/remembered.ts";

const KNOWN_CELLS = 1 << 12;
const LONGEST_KNOWN_CELL = 64;

function spells(known: Uint8Array, bytes: Uint8Array, start: number, end: number): boolean {
  if (known.length !== end - start) return false;
  for (let at = start; at < end; at++) if (bytes[at] !== known[at - start]) return false;
  return true;
}

/** An encoding, as far as it takes one byte for each character. */
export class CodePage {
  private readonly encoding: string;
  /** The bytes that are no character by themselves, or that swap places with ASCII. */
  private readonly strayBytes: number[] = [];
  /** It has no state to carry from one call to the next, since no character spans two bytes. */
  private readonly decoder: ReturnType<typeof iconv.getDecoder>;
  /** By hash. A column's few words come again and again, and comparing one is far quicker than decoding it. */
  private readonly known: ({ spelled: Uint8Array; utf8: Uint8Array } | undefined)[] = new Array(KNOWN_CELLS);
  /** The last whole hash in each place. A cell is kept when it comes a second time, since most that differ never do. */
  private readonly hashes = new Int32Array(KNOWN_CELLS);

  constructor(encoding: string) {
    this.encoding = encoding;
    this.decoder = iconv.getDecoder(encoding);
    for (let byte = 0; byte < 256; byte++) {
      const text = iconv.decode(Buffer.of(byte), encoding);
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
    return this.decoder.write(bytes);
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
    let hash = 0;
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + bytes[at]) | 0;
    const place = hash & (KNOWN_CELLS - 1);
    const known = this.known[place];
    if (known && spells(known.spelled, bytes, start, end)) {
      const { utf8 } = known;
      for (let at = 0; at < utf8.length; at++) bytes[start + at] = utf8[at];
      return start + utf8.length;
    }
    const cell = bytes.subarray(start, end);
    // A small Buffer would keep the whole pool alive that it was cut from.
    const spelled = this.hashes[place] === hash && cell.length <= LONGEST_KNOWN_CELL && new Uint8Array(cell);
    const newEnd = start + bytes.write(this.decode(cell), start);
    this.hashes[place] = hash;
    if (spelled) this.known[place] = { spelled, utf8: new Uint8Array(bytes.subarray(start, newEnd)) };
    return newEnd;
  }
}

export const codePageOf = remembered((encoding) => new CodePage(encoding));
