// Text in a code page such as Windows-1252 has its digits, delimiters and line ends where ASCII has them. So it is read
// in place, and only the cells that need it become UTF-8.
import { isAscii } from "node:buffer";
import iconv from "iconv-lite";
import { remembered } from "../../../table/remembered.ts";

/** How many bytes of UTF-8 one byte of a code page may become. */
export const LONGEST_CHARACTER = 3;

/** An encoding, as far as it takes one byte for each character. */
export class CodePage {
  private readonly encoding: string;
  /** The bytes that are no character by themselves, or that swap places with ASCII. */
  private readonly strayBytes: number[] = [];
  /** It has no state to carry from one call to the next, since no character spans two bytes. */
  private readonly decoder: ReturnType<typeof iconv.getDecoder>;
  /** For each byte, its character in UTF-8. Calling the decoder for each short cell would take several times as long. */
  private readonly utf8: Buffer[] = [];

  constructor(encoding: string) {
    this.encoding = encoding;
    this.decoder = iconv.getDecoder(encoding);
    for (let byte = 0; byte < 256; byte++) {
      const text = iconv.decode(Buffer.of(byte), encoding);
      const fits = byte < 128 ? text === String.fromCharCode(byte) : /^[\x80-\ufffc]$/.test(text);
      if (!fits) this.strayBytes.push(byte);
      this.utf8.push(Buffer.from(text));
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
    let newEnd = start;
    for (let at = start; at < end; at++) newEnd += this.utf8[bytes[at]].length;
    // From the end, so that no byte is overwritten before it is read. Once the two meet, the rest is ASCII.
    for (let at = end, out = newEnd; out > at; ) {
      const character = this.utf8[bytes[--at]];
      for (let place = character.length; place > 0; ) bytes[--out] = character[--place];
    }
    return newEnd;
  }
}

export const codePageOf = remembered((encoding) => new CodePage(encoding));
