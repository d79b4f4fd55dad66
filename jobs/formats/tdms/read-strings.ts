import { isUtf8 } from "node:buffer";
import { type Vector, vectorOf } from "../../../table/batch.ts";
import { UserError } from "../../../table/errors.ts";
import { damaged, type FileReader } from "./file-reader.ts";
import type { SeriesCursor } from "./series.ts";

const READ_AHEAD = 1 << 12;
const MOST_TEXT_BYTES = 1 << 30;

/** How many of the next `rows` strings take about `budget` bytes: at least one. */
export function rowsWithin(from: SeriesCursor, rows: number, budget: number): number {
  const cursor = from.copy();
  let taken = 0;
  for (let left = budget; taken < rows && cursor.left > 0; ) {
    const average = cursor.run.stride / cursor.run.count;
    const count = Math.min(rows - taken, cursor.leftInBlock);
    if (count * average > left) return Math.max(1, taken + Math.floor(left / average));
    left -= count * average;
    taken += count;
    cursor.advance(count);
  }
  return rows;
}

/** The next `rows` strings, or as many as there are. A block holds the end of each string, and then their text. */
export function readStrings(file: FileReader, cursor: SeriesCursor, rows: number): Vector {
  const total = Math.min(rows, cursor.left);
  const offsets = new Int32Array(total + 1);
  const texts: Buffer[] = [];
  for (let row = 0; row < total; ) {
    const { blockPosition, taken, run } = cursor;
    const count = Math.min(total - row, cursor.leftInBlock);
    const before = Math.min(taken, 1);
    let at = file.load(blockPosition + (taken - before) * 4, (count + before) * 4, READ_AHEAD);
    const first = before === 0 ? 0 : file.view.getUint32(at, !run.bigEndian);
    at += before * 4;
    let last = first;
    for (const stop = row + count; row < stop; row++, at += 4) {
      const end = file.view.getUint32(at, !run.bigEndian);
      if (end < last || run.offsets * 4 + end > run.stride) throw damaged("a string lies outside its channel's data");
      if (offsets[row] + end - last > MOST_TEXT_BYTES) throw tooMuchText();
      offsets[row + 1] = offsets[row] + end - last;
      last = end;
    }
    if (taken + count === run.offsets && run.offsets * 4 + last < run.stride)
      throw damaged("a channel's strings are shorter than its data");
    at = file.load(blockPosition + run.offsets * 4 + first, last - first, READ_AHEAD);
    texts.push(Buffer.from(file.bytes.subarray(at, at + last - first)));
    cursor.advance(count);
  }
  return asUtf8(file, Buffer.concat(texts), offsets);
}

function asUtf8(file: FileReader, bytes: Buffer, offsets: Int32Array): Vector {
  const splitsCharacter = offsets.some((offset) => offset < bytes.length && (bytes[offset] & 0xc0) === 0x80);
  if (!splitsCharacter && isUtf8(bytes)) return { dataType: "STRING", bytes, offsets };
  const texts = Array.from(offsets.subarray(1), (end, row) => file.decode(bytes.subarray(offsets[row], end)));
  return vectorOf("STRING", texts);
}

function tooMuchText(): UserError {
  return new UserError({
    kind: "too-large",
    problem: "A few neighbouring strings take more than 1 GB, which is the limit",
    fix: "Keep such large values in files of their own.",
  });
}
