import * as digitWords from "../../../table/digit-words.ts";
import { Trait } from "../../../table/traits.ts";
import { LONGEST_CHARACTER } from "../../formats/delimited/code-page.ts";
import { Take } from "./column-table.ts";
import { blockRows, type RowBlock } from "./row-block.ts";
import * as stopBytes from "./stop-bytes.ts";

// V8 folds a module's own constants into the code, but looks imports up at each use. `| 0` spares a sum its check for
// overflow.
const { copy, view, starts } = blockRows;
const { digitCount } = digitWords;
const { bytesBefore, fourOf, stopsIn } = stopBytes;
const LF = 10;
const CR = 13;
const SPACE = 32;
const QUOTE = 34;
/** Text is copied this many bytes at a time. */
const STEP_BYTES = 8;
const MOST_NAME_DIGITS = 9;

const areFewDigits = (view: DataView, start: number, end: number): boolean => {
  let at = start;
  for (let count = 4; count === 4 && at < end; at += count) count = digitCount(view.getInt32(at, true) ^ 0x30303030);
  return at >= end && end - start <= MOST_NAME_DIGITS;
};

/** The fast path's loop for a column of text, which it copies into the batch. */
export function takeTexts(block: RowBlock): void {
  // Within nested loops, V8 treats these as constants only if they are named beforehand.
  const bytes = copy;
  const words = view;
  const { writer, position, firstSlot } = block;
  const { builder, columns } = writer;
  const { codePage } = block.cursor;
  builder.reserveText((starts[block.rowCount] - starts[0]) * (codePage ? LONGEST_CHARACTER : 1) + STEP_BYTES);
  const { spans, text, textView } = builder;
  const hasUserNulls = writer.cells.nullWords.size !== 0;
  const isExamined = columns.takes[position] === Take.EXAMINED_TEXT;
  const staysText = columns.staysText[position] === 1;
  // Beside `007`, any short run of digits is one more name.
  const isPadded = isExamined && (columns.plainTraits[position] & Trait.PADDED_DIGITS) !== 0 && !hasUserNulls;
  let out = builder.textEnd | 0;
  for (let row = 0; row < block.rowCount; row++) {
    const start = block.open(row);
    if (start < 0) continue;
    const isQuoted = block.closer === QUOTE;
    const closers = fourOf(block.closer);
    const from = out;
    let at = start;
    for (;;) {
      const first = words.getInt32(at, true);
      const second = words.getInt32((at + 4) | 0, true);
      textView.setInt32(out, first, true);
      textView.setInt32((out + 4) | 0, second, true);
      const low = stopsIn(first, closers);
      const high = stopsIn(second, closers);
      // A whole step does not wait for the bytes that it has read, so the processor can run ahead.
      if ((low | high) === 0) {
        at = (at + STEP_BYTES) | 0;
        out = (out + STEP_BYTES) | 0;
        continue;
      }
      const count = (bytesBefore(low) + (bytesBefore(high) & -+(low === 0))) | 0;
      at = (at + count) | 0;
      out = (out + count) | 0;
      if (!isQuoted) break;
      const byte = bytes[at];
      if (byte === QUOTE && bytes[(at + 1) | 0] !== QUOTE) break;
      // `close` refuses a quoted cell that stops here.
      if ((byte === LF || byte === CR) && !block.passesLineEnd(row, at)) break;
      // The byte has been copied already. Of two quotes, the second is left out.
      out = (out + 1) | 0;
      at = (at + (byte === QUOTE ? 2 : 1)) | 0;
    }
    // A cell that begins with a control byte is left to the general reader.
    if (out === from) at = -1;
    else if (!isQuoted) for (let last = (at - 1) | 0; bytes[last] === SPACE; last--) out--;
    if (codePage !== undefined && !codePage.leaves(textView, from, out)) out = codePage.convert(text, from, out) | 0;
    const slot = (firstSlot + row) << 1;
    spans[slot] = from;
    spans[slot | 1] = out;
    const isSure =
      !isExamined ||
      (isPadded && areFewDigits(textView, from, out)) ||
      (staysText && block.hasValue(builder.rowCount + row, position));
    if ((!isSure || hasUserNulls || bytes[start] <= SPACE) && at >= 0 && !writer.isPlainText(position, from, out))
      at = -1;
    block.close(row, at);
  }
  builder.textEnd = out;
}
