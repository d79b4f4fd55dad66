import { readBytes } from "../byte-source.ts";
import type { InputFile } from "../format.ts";
import { CR, LF, QUOTE } from "./tokenizer.ts";

const CHUNK_BYTES = 1 << 16;
const MOST_SEARCHED_BYTES = 1 << 20;
const LOOKAHEAD_BYTES = 1 << 12;
const BESIDE_CELL = /[\r\n\t,;|]/;

function lineStartIn(bytes: Buffer, from: number): number | undefined {
  for (let at = from; at < bytes.length; at++) {
    if (bytes[at - 1] === LF || (bytes[at - 1] === CR && bytes[at] !== CR && bytes[at] !== LF)) return at;
  }
  return undefined;
}

/** Where the next quote is, if it looks like the end of a cell. The line at `start` then lies within that cell. */
function closingQuoteAfter(bytes: Buffer, start: number): number | undefined {
  const at = start + bytes.subarray(start, start + LOOKAHEAD_BYTES).indexOf(QUOTE);
  const isEdge = (byte: number): boolean => BESIDE_CELL.test(String.fromCharCode(byte));
  return at >= start && !isEdge(bytes[at - 1]) && isEdge(bytes[at + 1]) ? at : undefined;
}

/** A guess at where the first record at or after `offset` starts, if a line starts soon. */
export function lineStartFrom(file: InputFile, offset: number): number | undefined {
  for (let from = offset - 1; from < offset + MOST_SEARCHED_BYTES; from += CHUNK_BYTES - 1) {
    const bytes = readBytes(file, from, CHUNK_BYTES);
    const start = lineStartIn(bytes, 1);
    if (start === undefined) continue;
    const quote = closingQuoteAfter(bytes, start);
    return from + ((quote && lineStartIn(bytes, quote + 1)) ?? start);
  }
  return undefined;
}
