import * as tokenizer from "../../formats/delimited/tokenizer.ts";
import type { TextLines } from "../../formats/format.ts";
import { blockRows } from "./row-block.ts";
import * as stopBytes from "./stop-bytes.ts";

// V8 folds a module's own constants into the code, but looks imports up at each use.
const { afterLineEnd, LF, CR, QUOTE } = tokenizer;
const { bytesBefore } = stopBytes;
const { starts } = blockRows;
const QUOTES = QUOTE * 0x01010101;

/** Marks the first of four bytes that is a control byte. */
const controlsIn = (word: number): number => (word - 0x20202020) & ~word & 0x80808080;

/** Marks each of four bytes that is a quote. */
const quotesIn = (word: number): number => {
  const other = word ^ QUOTES;
  return ~(((other & 0x7f7f7f7f) + 0x7f7f7f7f) | other) & 0x80808080;
};

function lineEndFrom(view: DataView, from: number): number {
  for (let at = from | 0; ; at = (at + 1) | 0) {
    let controls = controlsIn(view.getInt32(at, true));
    for (; controls === 0; controls = controlsIn(view.getInt32(at, true))) at = (at + 4) | 0;
    at = (at + bytesBefore(controls)) | 0;
    if (view.getUint8(at) === LF || view.getUint8(at) === CR) return at;
  }
}

/** The first line end with an even number of quotes before it, or else the one before `limit`. */
function lineEndPastQuotes(view: DataView, from: number, limit: number): number {
  for (let at = from | 0, quotes = 0; ; at = (at + 1) | 0) {
    let word = view.getInt32(at, true);
    for (; controlsIn(word) === 0; word = view.getInt32(at, true)) {
      quotes ^= quotesIn(word);
      at = (at + 4) | 0;
    }
    const controls = controlsIn(word);
    quotes ^= quotesIn(word) & ~controls & (controls - 1);
    at = (at + bytesBefore(controls)) | 0;
    const isOpen = (Math.imul(quotes >>> 7, 0x01010101) >> 24) & 1;
    if (at + 1 >= limit || (isOpen === 0 && (view.getUint8(at) === LF || view.getUint8(at) === CR))) return at;
  }
}

/**
 * Guesses where the next rows start, so that their cells can be taken a column at a time. A row counts only if the
 * one before turns out to end there, so a wrong guess costs nothing but time.
 */
export class LineGuesser {
  /** No row so far has been shorter, so these bytes need not be searched for a line end. */
  shortestRow = 2 ** 30;
  /** Once a quoted cell has held a line end, every byte is searched, and the quotes are counted. */
  countsQuotes = false;

  /** Puts the rows that start before `stop` into `blockRows.starts`, and returns how many they are. */
  guess(cursor: TextLines, view: DataView, stop: number, most: number, passesBlanks: boolean): number {
    const { bytes, limit } = cursor;
    const { countsQuotes } = this;
    const skipped = this.shortestRow < limit ? this.shortestRow : 0;
    let count = 0;
    for (let at = cursor.at | 0; ; count++) {
      if (passesBlanks === true) while (bytes[at] === LF || bytes[at] === CR) at++;
      starts[count] = at;
      if (at >= stop || count === most) return count;
      const end =
        countsQuotes === true
          ? lineEndPastQuotes(view, at, limit)
          : lineEndFrom(view, Math.min(at + skipped, limit - 1));
      at = afterLineEnd(bytes, end) | 0;
    }
  }
}
