import { longInteger, scanLongInteger } from "../../../table/long-integers.ts";
import { scanBool } from "../../../table/parse.ts";
import * as numberScanner from "../../../table/scan-number.ts";
import { Trait } from "../../../table/traits.ts";
import { afterLineEnd } from "../../formats/delimited/tokenizer.ts";
import type { TextLines } from "../../formats/format.ts";
import { EMPTY, NULL_WORD } from "./batch-builder.ts";
import { type ColumnTable, Take } from "./column-table.ts";
import type { RowWriter } from "./row-writer.ts";

// V8 folds a module's own constants into the code, but looks imports up at each use.
const { NumberRun, scanNumbers, scannedTraits } = numberScanner;
const LF = 10;
const CR = 13;
const SPACE = 32;
const QUOTE = 34;
const QUOTES = QUOTE * 0x01010101;
const { NUMBER, TIME, BOOL, EXAMINED_TEXT } = Take;
const { WIDE, ZONED, YEAR_USUALLY_LAST, BOOL: BOOL_TRAITS, NULL_WORD: NULL_WORD_TRAITS } = Trait;

/** How many of four bytes come before a control byte, or the one that `delimiters` holds four times. */
const bytesBeforeStop = (word: number, delimiters: number): number => {
  const other = word ^ delimiters;
  const stops = (((other - 0x01010101) & ~other) | ((word - 0x20202020) & ~word)) & 0x80808080;
  return (32 - Math.clz32(~stops & (stops - 1))) >> 3;
};

/** Looks a cell up among the odd spellings met before. Returns where it ends, or -1. */
function scanKnownWord(
  bytes: Buffer,
  start: number,
  delimiter: number,
  columns: ColumnTable,
  into: Float64Array,
  slot: number,
): number {
  for (const word of columns.knownWords) {
    const { length } = word.bytes;
    let at = 0;
    while (at < length && bytes[start + at] === word.bytes[at]) at++;
    const next = bytes[start + length];
    if (at < length || (next !== delimiter && next > SPACE && next !== QUOTE)) continue;
    into[slot] = word.value;
    scannedTraits[0] = word.traits;
    return start + length;
  }
  return -1;
}

/**
 * The hot loop: takes the plain rows at the cursor straight into the batch, until `stop`. It leaves at the first row
 * that holds anything new or odd, with nothing of that row kept, and the general reader takes that one.
 */
export function takePlainRows(cursor: TextLines, stop: number, delimiter: number, writer: RowWriter): void {
  const { bytes } = cursor;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const { builder, columns, cells } = writer;
  builder.reserveText(cursor.limit - cursor.at + 4);
  const { numbers, spans, rests, nulls, hasNulls, lines, text, capacity } = builder;
  const { width, takes, marks, plainTraits, holdsValues, staysText, orders, zones } = columns;
  const { times } = cells;
  const hasUserNulls = cells.nullWords.size > 0;
  const spaced = delimiter === SPACE;
  const textView = new DataView(text.buffer, text.byteOffset, text.length);
  const delimiters = Math.imul(Math.max(0, delimiter), 0x01010101);
  const run = new NumberRun(delimiter, capacity, plainTraits);
  const runEnds = columns.runEnds();
  let rowStart = cursor.at;
  let row = builder.rowCount;
  let line = cursor.line;
  let textEnd = builder.textEnd;

  rows: while (rowStart < stop && row < capacity) {
    let at = rowStart;
    let out = textEnd;
    let position = 0;
    let values = 0;
    let byte = 0;
    for (let slot = row; position < width; slot += capacity) {
      byte = bytes[at];
      while (byte === SPACE) byte = bytes[++at];
      const quoted = byte === QUOTE;
      if (quoted) byte = bytes[++at];
      const take = takes[position];
      const start = at;
      let mask = 0;
      if (quoted ? byte === QUOTE && bytes[at + 1] !== QUOTE : byte === delimiter || byte === LF || byte === CR) {
        if (spaced && !quoted) break rows;
        mask = EMPTY;
      } else if (take <= BOOL) {
        let traits = BOOL_TRAITS as number;
        const mayBeLong = take === NUMBER && (plainTraits[position] & WIDE) !== 0 && rests.length > 0;
        at = mayBeLong ? scanLongInteger(bytes, start, cursor.limit) : -1;
        if (at >= 0) {
          numbers[slot] = longInteger[0];
          rests[slot] = longInteger[1];
          traits = longInteger[2] | 0;
        } else if (take === NUMBER) {
          run.position = position;
          run.last = quoted || hasUserNulls ? position : runEnds[position];
          at = scanNumbers(
            view,
            start,
            quoted || marks[position] !== delimiter ? marks[position] : -1,
            numbers,
            slot,
            run,
          );
          values += run.position - position;
          slot += (run.position - position) * capacity;
          if (at < 0 && run.position > position) {
            // The run stopped at a cell that may be empty, padded or quoted.
            position = run.position;
            at = run.start;
            slot -= capacity;
            continue;
          }
          position = run.position;
          traits = scannedTraits[0];
        } else if (take === TIME) {
          at = times.scan(bytes, start, cursor.limit, orders[position], quoted ? QUOTE : delimiter);
          traits = times.traits;
          if (traits & YEAR_USUALLY_LAST && at >= 0) writer.noteOuterNumbers(position);
          const zone = zones[position];
          numbers[slot] =
            zone === undefined || traits & ZONED || at < 0 ? times.milliseconds : zone.toUtc(times.milliseconds);
          if (Number.isNaN(numbers[slot])) break rows;
          if (rests.length > 0) rests[slot] = times.nanoseconds;
        } else {
          const truth = scanBool(bytes, start);
          numbers[slot] = truth;
          at = truth < 0 ? -1 : start + 5 - truth;
        }
        if (at < 0) {
          at = scanKnownWord(bytes, start, delimiter, columns, numbers, slot);
          if (at < 0) break rows;
          traits = scannedTraits[0];
          if (traits === NULL_WORD_TRAITS) mask = NULL_WORD;
        } else if (
          hasUserNulls &&
          (take === NUMBER ? cells.nullNumbers.includes(numbers[slot]) : cells.isUserNull(bytes, start, at))
        )
          break rows;
        if ((traits & ~plainTraits[position]) !== 0) break rows;
        if (mask === 0) values += holdsValues[position];
      } else {
        const from = out;
        const stops = quoted ? QUOTES : delimiters;
        for (let count = 4; count === 4; at += count, out += count) {
          const word = view.getInt32(at, true);
          textView.setInt32(out, word, true);
          count = bytesBeforeStop(word, stops);
        }
        if (quoted) {
          for (byte = bytes[at]; byte !== QUOTE || bytes[at + 1] === QUOTE; byte = bytes[++at]) {
            if (byte === LF || byte === CR) break rows;
            if (byte === QUOTE) at++;
            text[out++] = byte;
          }
        } else {
          if (out === from) break rows;
          while (text[out - 1] === SPACE) out--;
        }
        spans[slot * 2] = from;
        spans[slot * 2 + 1] = out;
        if (
          (take === EXAMINED_TEXT && (values === 0 || staysText[position] === 0)) ||
          hasUserNulls ||
          text[from] <= SPACE
        ) {
          if (!writer.isPlainText(position, from, out)) break rows;
          values += holdsValues[position];
        }
      }
      if (mask !== 0) {
        nulls[slot] = mask;
        hasNulls[position] = 1;
      }
      if (quoted && bytes[at++] !== QUOTE) break rows;
      position++;
      byte = bytes[at];
      if (byte === delimiter && !spaced) {
        at++;
        continue;
      }
      const cellEnd = at;
      while (byte === SPACE) byte = bytes[++at];
      if (byte === LF || byte === CR) break;
      if (byte === delimiter) at++;
      else if (!spaced || at === cellEnd) break rows;
    }

    // Separators may trail the last column.
    while (bytes[at] === delimiter) at++;
    if (bytes[at] !== LF && bytes[at] !== CR) break;
    const cellCount = position;
    for (; position < width; position++) {
      nulls[position * capacity + row] = EMPTY;
      hasNulls[position] = 1;
    }
    if (!writer.acceptsRow(row, cellCount, values)) break;
    lines[row++] = line++;
    textEnd = out;
    rowStart = afterLineEnd(bytes, at);
  }

  cursor.at = rowStart;
  cursor.line = line;
  builder.rowCount = row;
  builder.textEnd = textEnd;
  if (row < capacity) builder.forgetRow();
}
