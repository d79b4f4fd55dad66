import { isAscii } from "node:buffer";
import type { StringVector } from "../../table/batch.ts";

/** How the bytes of a file that is read in place become text. */
export interface Charset {
  readonly isUtf8: boolean;
  decode(bytes: Buffer, start: number, end: number): string;
  /** Turns a vector of the file's own bytes into UTF-8. */
  toUtf8(vector: StringVector): StringVector;
}

export const UTF8: Charset = {
  isUtf8: true,
  decode: (bytes, start, end) => bytes.toString("utf8", start, end),
  toUtf8: (vector) => vector,
};

/**
 * The charset of a code page with one byte for each character, or UTF-8 if none is named. Such a file needs no
 * converted copy: numbers are ASCII in all of them, and only the cells that hold text are decoded.
 */
export async function loadCharset(codePage: string | undefined): Promise<Charset> {
  if (codePage === undefined) return UTF8;
  const { default: iconv } = await import("iconv-lite");
  const widths = Uint8Array.from({ length: 256 }, (_, byte) =>
    Buffer.byteLength(iconv.decode(Buffer.of(byte), codePage)),
  );
  return {
    isUtf8: false,
    decode: (bytes, start, end) => iconv.decode(bytes.subarray(start, end), codePage),
    toUtf8(vector) {
      const { bytes, offsets } = vector;
      if (isAscii(bytes)) return vector;
      const widened = new Int32Array(offsets.length);
      for (let row = 1, at = 0, end = 0; row < offsets.length; row++) {
        for (; at < offsets[row]; at++) end += widths[bytes[at]];
        widened[row] = end;
      }
      const text = iconv.decode(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), codePage);
      return { ...vector, bytes: Buffer.from(text), offsets: widened };
    },
  };
}
