import { isAscii, isUtf8 } from "node:buffer";
import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import iconv from "iconv-lite";
import { type Finding, UserError } from "../../table/errors.ts";

const SAMPLE_BYTES = 8_192;
const CONTEXT_BYTES = 256;
const SEARCH_BYTES_AFTER_FIRST = 4 << 20;

export function isEncoding(name: string): boolean {
  return iconv.encodingExists(name);
}

/** Whether each byte is one character, and ASCII is itself. */
export function isCodePage(encoding: string): boolean {
  const ascii = Buffer.from(Array.from({ length: 128 }, (_, byte) => byte));
  return (
    iconv.encode("語한", encoding).toString("latin1") === "??" && iconv.decode(ascii, encoding) === ascii.toString()
  );
}

/** The file's start and the stretches that are not ASCII: all that tells encodings apart, wherever it stands. */
async function tellingBytes(path: string): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let size = 0;
  let searched = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 }) as AsyncIterable<Buffer>) {
    const isFirst = pieces.length === 0;
    if (isFirst) pieces.push(chunk.subarray(0, CONTEXT_BYTES * 8));
    if (size > 0 || !isUtf8(pieces[0])) searched += chunk.length;
    for (let at = isFirst ? pieces[0].length : 0; at < chunk.length && size < SAMPLE_BYTES; at += CONTEXT_BYTES) {
      if (at % (1 << 16) === 0 && isAscii(chunk.subarray(at, at + (1 << 16)))) at += (1 << 16) - CONTEXT_BYTES;
      else if (!isAscii(chunk.subarray(at, at + CONTEXT_BYTES))) {
        pieces.push(chunk.subarray(at, at + CONTEXT_BYTES));
        size += CONTEXT_BYTES;
      }
    }
    if (size >= SAMPLE_BYTES || searched > SEARCH_BYTES_AFTER_FIRST) break;
  }
  return Buffer.concat(pieces);
}

export async function detectEncoding(path: string): Promise<string> {
  const { detect } = await import("chardet");
  const encoding = detect(await tellingBytes(path));
  // The two differ only in bytes that the sample may lack: control codes in the first, and € or quotes in the second.
  if (encoding === "ISO-8859-1") return "windows-1252";
  if (encoding !== null && isEncoding(encoding)) return encoding.toLowerCase();
  throw new UserError({
    problem: "The text is not UTF-8, and its encoding cannot be told",
    fix: "Save it as UTF-8, or set read.encoding.",
  });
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
    createWriteStream(to),
  );
  const message = `Some bytes are not ${encoding} text, and stand as \ufffd. If that is the wrong encoding, set read.encoding.`;
  return isDamaged ? [{ message }] : [];
}
