import type { RecentTime } from "../../../table/recent-time.ts";
import * as numberScanner from "../../../table/scan-number.ts";
import { machineTraits, Trait } from "../../../table/traits.ts";
import type { RecordPattern } from "../../formats/json/pattern.ts";
import * as tokens from "../../formats/json/tokens.ts";
import { EMPTY } from "./batch-builder.ts";
import { Take } from "./column-table.ts";
import type { RowWriter } from "./row-writer.ts";

// V8 folds a module's own constants into the code, but looks imports up at each use.
const { plainStyle, scanNumber, scannedTraits } = numberScanner;
const { ENDS_PLAIN_TEXT, numberEnd } = tokens;
const { NUMBER, TIME, BOOL, TEXT } = Take;
const { ZONED, SUSPECT, BOOL: BOOL_TRAITS } = Trait;
const QUOTE = 34;
const POINT = 46;
const [NULL_WORD, TRUE_WORD, FALSE_START] = ["null", "true", "fals"].map((word) => Buffer.from(word).readInt32LE());
/** The general reader notes more of such dates than their traits. */
const DOUBTFUL_YEAR = Trait.YEAR_EITHER_END | Trait.YEAR_USUALLY_LAST;
const JSON_STYLE = plainStyle(POINT);

/**
 * The hot loop for JSON: takes the records that follow `pattern` straight into the batch. It leaves at the first that
 * differs, or holds anything new or odd, with nothing of it kept, and the general reader takes that one.
 */
export function takePlainRecords(pattern: RecordPattern, writer: RowWriter): void {
  const { builder, columns, cells } = writer;
  if (pattern.width > columns.width || cells.nullWords.size > 0 || writer.values.codes.length > 0) return;
  const { json, gapLengths, gapWords, linesBefore, lineCount, columns: positions } = pattern;
  const { bytes, view, end } = json;
  builder.reserveText(end - json.at);
  const { numbers, spans, rests, nulls, hasNulls, lines, text, capacity } = builder;
  const { width, takes, plainTraits, recentTimes, zones } = columns;
  const { times } = cells;
  const firstRow = builder.rowCount;
  let row = firstRow;
  let { at: recordStart, line } = json;
  let { textEnd } = builder;

  records: while (row < capacity) {
    let at = recordStart;
    let out = textEnd;
    for (let value = 0, word = 0; ; value++) {
      const start = (at + gapLengths[value]) | 0;
      for (; at < start; at = (at + 4) | 0, word = (word + 2) | 0)
        if ((view.getInt32(at, true) & gapWords[word + 1]) !== gapWords[word]) break records;
      at = start;
      if (value === positions.length) break;

      const position = positions[value];
      const slot = position * capacity + row;
      const take = takes[position];
      const first = view.getInt32(start, true);
      let traits = 0;
      if (first === NULL_WORD) {
        nulls[slot] = EMPTY;
        hasNulls[position] = 1;
        at += 4;
      } else if (take === NUMBER && columns.suffixes?.[position] === undefined) {
        at = scanNumber(view, start, JSON_STYLE, numbers, slot);
        // `scanNumber` also takes `+1`, `.5`, `01.5` and `1.`, which are no JSON.
        if (at < 0 || numberEnd(bytes, start) !== at) break records;
        traits = machineTraits(scannedTraits[0]);
        if (traits & SUSPECT) traits = writer.values.vetted(traits, numbers[slot]);
      } else if (take === BOOL) {
        const isTrue = first === TRUE_WORD;
        if (!isTrue && (first !== FALSE_START || bytes[start + 4] !== 101)) break records;
        numbers[slot] = +isTrue;
        at += 5 - +isTrue;
        traits = BOOL_TRAITS;
      } else if ((first & 255) !== QUOTE) break records;
      else if (take === TIME) {
        at = (recentTimes[position] as RecentTime).scan(times, bytes, view, start + 1, end, QUOTE);
        traits = times.traits;
        if (at < 0 || bytes[at++] !== QUOTE || traits & DOUBTFUL_YEAR) break records;
        if (zones[position] !== undefined && !(traits & ZONED)) break records;
        numbers[slot] = times.milliseconds;
        if (rests.length > 0) rests[slot] = times.nanoseconds;
      } else if (take === TEXT) {
        spans[slot * 2] = out;
        for (let byte = bytes[++at]; ENDS_PLAIN_TEXT[byte] === 0; byte = bytes[++at]) text[out++] = byte;
        if (bytes[at++] !== QUOTE) break records;
        spans[slot * 2 + 1] = out;
      } else break records;
      if ((traits & ~plainTraits[position]) !== 0) break records;
    }
    lines[row++] = line + linesBefore;
    line += lineCount;
    textEnd = out;
    recordStart = at;
  }

  json.at = recordStart;
  json.line = line;
  builder.rowCount = row;
  builder.textEnd = textEnd;
  if (row < capacity) builder.forgetRows();
  if (row === firstRow || positions.length === width) return;
  const present = new Set(positions);
  for (let position = 0; position < width; position++) {
    if (present.has(position)) continue;
    nulls.fill(EMPTY, position * capacity + firstRow, position * capacity + row);
    hasNulls[position] = 1;
  }
}
