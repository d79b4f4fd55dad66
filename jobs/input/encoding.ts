import { readSync, writeFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import iconv from "iconv-lite";
import { openFile } from "../../storage/disk/open-file.ts";
import type { Finding } from "../../table/errors.ts";
import { ByteSource } from "../formats/byte-source.ts";
import { codePageOf } from "../formats/delimited/code-page.ts";
import type { InputFile } from "../formats/format.ts";

/** Larger chunks leave the processor's cache, and take a third longer. */
const CHUNK_BYTES = 1 << 16;

export function isEncoding(name: string): boolean {
  return iconv.encodingExists(name);
}

/** Whether each of the file's bytes is a character in this encoding, and ASCII is what it always is. */
export function isInCodePage(file: InputFile, encoding: string): boolean {
  const codePage = codePageOf(encoding);
  const source = new ByteSource(file);
  const chunk = Buffer.allocUnsafe(Math.min(file.size, CHUNK_BYTES));
  try {
    for (let at = 0; at < file.size; at += CHUNK_BYTES) {
      const length = Math.min(CHUNK_BYTES, file.size - at);
      source.readInto(chunk, 0, length, at);
      if (!codePage.covers(chunk.subarray(0, length))) return false;
    }
    return true;
  } finally {
    source.close();
  }
}

/** Writes the file again as UTF-8, and says if some of its bytes are no text in that encoding. */
export async function convertToUtf8(from: string, encoding: string, to: string): Promise<Finding[]> {
  // With streams, a small file would take longer to convert than to read.
  const decoder = iconv.getDecoder(encoding);
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  using source = openFile(from);
  using target = openFile(to, "w");
  let isDamaged = false;
  for (let count = 1; count > 0; ) {
    count = readSync(source.descriptor, chunk);
    const text = count > 0 ? decoder.write(chunk.subarray(0, count)) : (decoder.end() ?? "");
    isDamaged ||= text.includes("\ufffd");
    writeFileSync(target.descriptor, text);
    if (count === CHUNK_BYTES) await setImmediate();
  }
  const message = `Some bytes are not ${encoding} text, and stand as \ufffd. If that is the wrong encoding, set read.encoding.`;
  return isDamaged ? [{ message }] : [];
}
