import type { StringVector } from "./vector.ts";

const WORD_BYTES = 4;

/** Puts pieces of `source` end to end. Piece `i` starts at `starts[i]`, and goes to `offsets[i]` up to the next offset. */
export function gatherText(source: Uint8Array, starts: Int32Array, offsets: Int32Array): Uint8Array {
  const length = offsets[starts.length];
  const bytes = new Uint8Array(length + WORD_BYTES);
  const from = new DataView(source.buffer, source.byteOffset, source.length);
  const into = new DataView(bytes.buffer);
  const lastWord = source.length - WORD_BYTES;
  for (let piece = 0; piece < starts.length; piece++) {
    const end = offsets[piece + 1];
    let at = starts[piece];
    let out = offsets[piece];
    // A word may run past the piece's end, and the next piece then writes over that.
    for (; out < end && at <= lastWord; out += WORD_BYTES, at += WORD_BYTES)
      into.setInt32(out, from.getInt32(at, true), true);
    while (out < end) bytes[out++] = source[at++];
  }
  return bytes.subarray(0, length);
}

/** The texts of the given rows, in the given order, with no null mask. */
export function takeText(vector: StringVector, rows: Int32Array): StringVector {
  const { bytes: source, offsets: from } = vector;
  const offsets = new Int32Array(rows.length + 1);
  const starts = new Int32Array(rows.length);
  for (let at = 0, end = 0; at < rows.length; at++) {
    starts[at] = from[rows[at]];
    end += from[rows[at] + 1] - starts[at];
    offsets[at + 1] = end;
  }
  return { dataType: "STRING", bytes: gatherText(source, starts, offsets), offsets };
}
