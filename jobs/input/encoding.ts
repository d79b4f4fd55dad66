import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import iconv from "iconv-lite";
import type { Finding } from "../../table/errors.ts";

export function isEncoding(name: string): boolean {
  return iconv.encodingExists(name);
}

/** Writes the file again as UTF-8, and says if some of its bytes are no text in that encoding. */
export async function convertToUtf8(from: string, encoding: string, to: string): Promise<Finding[]> {
  let isDamaged = false;
  async function* watched(texts: AsyncIterable<string | Buffer>): AsyncIterable<string | Buffer> {
    for await (const text of texts) {
      isDamaged ||= text.includes("\ufffd");
      yield text;
    }
  }
  await pipeline(
    createReadStream(from, { highWaterMark: 1 << 20 }),
    iconv.decodeStream(encoding),
    watched,
    createWriteStream(to, { highWaterMark: 4 << 20 }),
  );
  const message = `Some bytes are not ${encoding} text, and stand as \ufffd. If that is the wrong encoding, set read.encoding.`;
  return isDamaged ? [{ message }] : [];
}
