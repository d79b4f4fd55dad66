import { longInteger, scanLongInteger } from "../../../table/long-integers.ts";
import { scanBool } from "../../../table/parse.ts";
import * as integerScanner from "../../../table/scan-integers.ts";
import * as numberScanner from "../../../table/scan-number.ts";
import { Trait } from "../../../table/traits.ts";
import { afterLineEnd, areEquallyCut } from "../../formats/delimited/tokenizer.ts";
import type { TextLines } from "../../formats/format.ts";
import { LINES_KEPT } from "../evidence.ts";
import { acceptsRow, isShort } from "./accept-row.ts";
import { EMPTY, ODD } from "./batch-builder.ts";
import { Take } from "./column-table.ts";
import type { RowWriter } from "./row-writer.ts";

// V8 folds a module's own constants into the code, but looks imports up at each use.
const { NumberRun, scanNumbers, scannedTraits } = numberScanner;
const { scanIntegers } = integerScanner;
const LF = 10;
const CR = 13;
const SPACE = 32;
const QUOTE = 34;
const COMMA = 44;
const POINT = 46;
const QUOTES = QUOTE * 0x01010101;
/** How many bytes of UTF-8 one byte of a code page may become. */
const LONGEST_CHARACTER = 3;
const { NUMBER, TIME, BOOL, EXAMINED_TEXT } = Take;
const { WIDE, ZONED, SUSPECT, BOOL: BOOL_TRAITS } = Trait;
const NUMERIC = Trait.NUMBER | Trait.CODE;
const DOUBTFUL_YEAR = Trait.YEAR_EITHER_END | Trait.YEAR_USUALLY_LAST;

/** Marks the first of four bytes that is a control byte, or the one that `delimiters` holds four times. 0 if none is. */
const stopsIn = (word: number, delimiters: number): number => {
  const other = word ^ delimiters;
  return (((other - 0x01010101) & ~other) | ((word - 0x20202020) & ~word)) & 0x80808080;
};

/** How many bytes come before that mark. */
const bytesBefore = (stops: number): number => (31 - Math.clz32(stops & -stops)) >> 3;

/** Whether a cell that `stop` closes can end before this byte. */
const mayEndAt = (byte: number, stop: number): boolean => byte === stop || byte === LF || byte === CR;

/** Where the next control byte is, or the one that `delimiters` holds four times. */
const nextStop = (view: DataView, start: number, delimiters: number): number => {
  let at = start;
  while (stopsIn(view.getInt32(at, true), delimiters) === 0) at += 4;
  return at + bytesBefore(stopsIn(view.getInt32(at, true), delimiters));
};

/** Whether the line at `start` ends before a delimiter comes. A tab or another control byte leaves that unknown. */
const isUncut = (view: DataView, start: number, delimiters: number): boolean => {
  const stop = view.getUint8(nextStop(view, start, delimiters));
  return stop === LF || stop === CR;
};

/** Copies a cell to `out` in `text` as UTF-8, and returns where it ends there. */
function copyCell({ bytes, codePage }: TextLines, start: number, end: number, text: Buffer, out: number): number {
  for (let at = start; at < end; at++) text[out + at - start] = bytes[at];
  return codePage ? codePage.convert(text, out, out + end - start) : out + end - start;
}

/** `<0.005` */
const isBound = (bytes: Buffer, start: number): boolean =>
  (bytes[start] === 60 || bytes[start] === 62) && (bytes[start + 1] - 48) >>> 0 < 10;

/**
 * Takes a cell that is no plain value, in a spelling that the general reader has met. Returns where it ends, or -1.
 * The text of an odd cell goes to `out`.
 */
function takeKnownCell(
  writer: RowWriter,
  cursor: TextLines,
  start: number,
  stop: number,
  position: number,
  slot: number,
  out: number,
): number {
  const { builder, columns } = writer;
  const { bytes } = cursor;
  let end = start;
  while (!mayEndAt(bytes[end], stop)) end++;
  if (stop !== QUOTE) while (bytes[end - 1] === SPACE && end > start) end--;
  const { text } = builder;
  const textEnd = copyCell(cursor, start, end, text, out);
  const { kind, needsUnit } = columns.plans[position];
  const known = writer.spellings.find(text, out, textEnd, kind, columns.marks[position]);
  const isNewBound = !known && kind === "number" && isBound(bytes, start) && writer.cells.nullWords.size === 0;
  const mask = known ? known.mask : ODD;
  if ((!known && !isNewBound) || (mask === ODD && columns.keepsOdd[position] === 0)) return -1;
  if (known && mask === 0) {
    if (needsUnit || (known.traits & ~SUSPECT & ~columns.plainTraits[position]) !== 0) return -1;
    if (known.traits & SUSPECT) columns.suspects[position] = known.value;
    builder.numbers[slot] = known.value;
    return end;
  }
  builder.nulls[slot] = mask;
  builder.hasNulls[position] = 1;
  if (mask !== ODD) return end;
  builder.spans[slot * 2] = out;
  builder.spans[slot * 2 + 1] = textEnd;
  return end;
}

/**
 * The hot loop: takes the plain rows at the cursor straight into the batch, until `stop`. It leaves at the first row
 * that holds anything new or odd, with nothing of that row kept, and the general reader takes that one.
 */
export function takePlainRows(cursor: TextLines, stop: number, delimiter: number, writer: RowWriter): void {
  const { bytes, codePage } = cursor;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const { builder, columns, cells } = writer;
  builder.reserveText((cursor.limit - cursor.at) * (codePage ? LONGEST_CHARACTER : 1) + 4);
  const { numbers, spans, rests, nulls, hasNulls, lines, text, capacity } = builder;
  const { width, takes, marks, plainTraits, holdsValues, staysText, orders, zones } = columns;
  const { times } = cells;
  const hasUserNulls = cells.nullWords.size > 0;
  // A run of numbers does not look out for the codes of one file, so each is then scanned by itself.
  const hasCodes = writer.values.codes.length > 0;
  const spaced = delimiter === SPACE;
  // The general reader lists blank lines, for as long as the list has room.
  const passesBlanks = writer.evidence.otherLines.length >= LINES_KEPT;
  const textView = new DataView(text.buffer, text.byteOffset, text.length);
  const delimiters = Math.imul(Math.max(0, delimiter), 0x01010101);
  const run = new NumberRun(delimiter, capacity, plainTraits);
  run.suffixes = columns.suffixes;
  const { ends: runEnds, integerEnds, valuesBefore } = columns.runs;
  let rowStart = cursor.at;
  let row = builder.rowCount;
  let line = cursor.line;
  let textEnd = builder.textEnd;

  rows: while (rowStart < stop && row < capacity) {
    let at = rowStart;
    let blankLines = 0;
    if (passesBlanks) {
      for (; bytes[at] === LF || bytes[at] === CR; blankLines++) at = afterLineEnd(bytes, at);
      if (at >= stop) break;
    }
    let out = textEnd;
    let position = 0;
    let values = 0;
    let byte = 0;
    let innerLines = 0;
    let lastLineStart = at;
    for (let slot = row; position < width; slot += capacity) {
      byte = bytes[at];
      while (byte === SPACE) byte = bytes[++at];
      const quoted = byte === QUOTE;
      if (quoted) byte = bytes[++at];
      const take = takes[position];
      let start = at;
      if (quoted ? byte === QUOTE && bytes[at + 1] !== QUOTE : byte === delimiter || byte === LF || byte === CR) {
        if (spaced && !quoted) break rows;
        nulls[slot] = EMPTY;
        hasNulls[position] = 1;
      } else if (take <= BOOL) {
        const closer = quoted ? QUOTE : delimiter;
        let traits = BOOL_TRAITS as number;
        const mayBeLong = take === NUMBER && (plainTraits[position] & WIDE) !== 0 && rests.length > 0;
        at = mayBeLong && columns.suffixes?.[position] === undefined ? scanLongInteger(view, start, cursor.limit) : -1;
        if (at >= 0) {
          numbers[slot] = longInteger[0];
          rests[slot] = longInteger[1];
          traits = longInteger[2] | 0;
        } else if (take === NUMBER) {
          run.position = position;
          run.last = quoted || hasCodes ? position : runEnds[position];
          const mark = marks[position];
          const groupMark = POINT + COMMA - mark;
          run.groupMark = quoted || groupMark !== delimiter ? groupMark : -1;
          if (integerEnds[position] > 0 && !quoted && !hasCodes)
            scanIntegers(view, start, integerEnds[position], numbers, slot, run);
          if (run.position === position)
            at = scanNumbers(view, start, quoted || mark !== delimiter ? mark : -1, numbers, slot, run);
          values += valuesBefore[run.position] - valuesBefore[position];
          slot += (run.position - position) * capacity;
          if (at < 0 && run.position > position) {
            // The run stopped at a cell that may be empty, padded or quoted.
            position = run.position;
            at = run.start;
            slot -= capacity;
            continue;
          }
          position = run.position;
          start = run.start;
          traits = scannedTraits[0];
        } else if (take === TIME) {
          const end = codePage ? nextStop(view, start, quoted ? QUOTES : delimiters) : start;
          if (codePage && !codePage.leaves(view, start, end)) {
            // The scanner knows the names of months only in UTF-8. So does the check for the user's nulls below.
            const copyEnd = copyCell(cursor, start, end, text, out);
            at = !hasUserNulls && times.scan(text, out, copyEnd, orders[position], closer) === copyEnd ? end : -1;
          } else at = times.scan(bytes, start, cursor.limit, orders[position], closer);
          traits = times.traits;
          if (traits & DOUBTFUL_YEAR && at >= 0) writer.noteOuterNumbers(position);
          const zone = zones[position];
          numbers[slot] =
            zone === undefined || traits & ZONED || at < 0 ? times.milliseconds : zone.toUtc(times.milliseconds);
          if (Number.isNaN(numbers[slot])) break rows;
          if (rests.length > 0) rests[slot] = times.nanoseconds;
          if (hasUserNulls && at >= 0 && cells.isUserNull(bytes, start, at)) at = -1;
        } else {
          const truth = scanBool(bytes, start);
          numbers[slot] = truth;
          at =
            truth < 0 || (hasUserNulls && cells.isUserNull(bytes, start, start + 5 - truth)) ? -1 : start + 5 - truth;
        }
        if ((hasCodes || traits & SUSPECT) && traits & NUMERIC) traits = writer.values.vetted(traits, numbers[slot]);
        if (at >= 0 && (traits & ~plainTraits[position]) === 0 && (bytes[at] === closer || bytes[at] <= SPACE))
          values += holdsValues[position];
        else {
          at = takeKnownCell(writer, cursor, start, closer, position, slot, out);
          if (at < 0) break rows;
          if (nulls[slot] === ODD) out = spans[slot * 2 + 1];
          if (nulls[slot] === ODD || nulls[slot] === 0) values += holdsValues[position];
        }
      } else {
        const from = out;
        const stops = quoted ? QUOTES : delimiters;
        for (;;) {
          // Each step is a whole word, so that the next load need not wait for this one's result.
          let found = 0;
          for (; found === 0; at = (at + 4) | 0, out = (out + 4) | 0) {
            const word = view.getInt32(at, true);
            textView.setInt32(out, word, true);
            found = stopsIn(word, stops);
          }
          const excess = 4 - bytesBefore(found);
          at -= excess;
          out -= excess;
          byte = bytes[at];
          if (!quoted || (byte === QUOTE && bytes[at + 1] !== QUOTE)) break;
          if (byte === LF || byte === CR) {
            // The general reader counts lines that end in a lone CR, and waits for a cell that passes the buffer.
            if (at + 2 >= cursor.limit || (byte === CR && bytes[at + 1] !== LF) || spaced) break rows;
            innerLines += +(byte === LF);
            lastLineStart = at + 1;
          }
          text[out++] = byte;
          at += byte === QUOTE ? 2 : 1;
        }
        if (!quoted) {
          if (out === from) break rows;
          while (text[out - 1] === SPACE) out--;
        }
        if (codePage && !codePage.leaves(textView, from, out)) out = codePage.convert(text, from, out);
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
    // Between spaces, only their places show which cells a short row lacks.
    if (spaced && isShort(writer, cellCount)) break;
    for (; position < width; position++) {
      nulls[position * capacity + row] = EMPTY;
      hasNulls[position] = 1;
    }
    // Such lines may be rows between two stray quotes. A note's last line seldom has a delimiter, which spares the count.
    const mayBeRows = innerLines > 0 && (cellCount === 1 || !isUncut(view, lastLineStart, delimiters));
    if (mayBeRows && areEquallyCut(bytes, rowStart, at, delimiter)) break;
    lines[row] = line + blankLines;
    if (!acceptsRow(writer, row, cellCount, values, blankLines > 0)) break;
    row++;
    line += blankLines + 1 + innerLines;
    textEnd = out;
    rowStart = afterLineEnd(bytes, at);
  }

  cursor.at = rowStart;
  cursor.line = line;
  builder.rowCount = row;
  builder.textEnd = textEnd;
  if (row < capacity && rowStart < stop) builder.forgetRow();
}
