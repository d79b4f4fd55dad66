// The fast path's loops for times and booleans, and what it does with a cell of any column that is no plain value.
import * as parser from "../../../table/parse.ts";
import type { RecentTime } from "../../../table/recent-time.ts";
import { Trait } from "../../../table/traits.ts";
import { LONGEST_CHARACTER } from "../../formats/delimited/code-page.ts";
import { ODD } from "./batch-builder.ts";
import { blockRows, type RowBlock } from "./row-block.ts";
import { nextStop } from "./stop-bytes.ts";

// V8 folds a module's own constants into the code, but looks imports up at each use.
const { copy, view } = blockRows;
const { boolOfWord } = parser;
const { ZONED, SUSPECT, BOOL } = Trait;
const DOUBTFUL_YEAR = Trait.YEAR_EITHER_END | Trait.YEAR_USUALLY_LAST;
const LF = 10;
const CR = 13;
const SPACE = 32;
const QUOTE = 34;

/** Whether a value that was scanned up to `end`, or -1, may be all that its cell holds. */
export const endsCell = (end: number, closer: number): boolean =>
  end >= 0 && (copy[end] === closer || copy[end] <= SPACE);

/** `<0.005` */
const isBound = (bytes: Buffer, start: number): boolean =>
  (bytes[start] === 60 || bytes[start] === 62) && (bytes[start + 1] - 48) >>> 0 < 10;

/** Copies a cell as UTF-8 to where the batch's next text goes, and returns where it ends there. */
function copyCell({ cursor, writer }: RowBlock, start: number, end: number): number {
  const { bytes, codePage } = cursor;
  writer.builder.reserveText((end - start) * LONGEST_CHARACTER);
  const { text, textEnd: out } = writer.builder;
  for (let at = start; at < end; at++) text[out + at - start] = bytes[at];
  return codePage ? codePage.convert(text, out, out + end - start) : out + end - start;
}

/** Takes the opened cell, if the general reader has met its spelling. Returns where it ends, or -1. */
export function takeKnownCell(block: RowBlock, start: number, slot: number): number {
  const { writer, position, closer } = block;
  const { builder, columns } = writer;
  const { bytes } = block.cursor;
  let end = start;
  while (bytes[end] !== closer && bytes[end] !== LF && bytes[end] !== CR) end++;
  if (closer !== QUOTE) while (bytes[end - 1] === SPACE && end > start) end--;
  const textEnd = copyCell(block, start, end);
  const { kind, needsUnit } = columns.plans[position];
  const known = writer.spellings.find(builder.text, builder.textEnd, textEnd, kind, columns.marks[position]);
  const isNewBound = !known && kind === "number" && isBound(bytes, start) && writer.cells.nullWords.size === 0;
  const mask = known ? known.mask : ODD;
  if ((!known && !isNewBound) || (mask === ODD && columns.keepsOdd[position] === 0)) return -1;
  if (known && mask === 0) {
    if (needsUnit || (known.traits & ~SUSPECT & ~columns.plainTraits[position]) !== 0) return -1;
    builder.numbers[slot] = known.value;
    return writer.isNoted(position, known.traits, known.value) ? end : -1;
  }
  builder.nulls[slot] = mask;
  builder.hasNulls[position] = 1;
  if (mask !== ODD) return end;
  builder.spans[slot * 2] = builder.textEnd;
  builder.spans[slot * 2 + 1] = textEnd;
  builder.textEnd = textEnd;
  return end;
}

/** The scanner knows the names of months only in UTF-8. So does the check for the user's nulls. */
function scansCopyAsTime(block: RowBlock, start: number, end: number): boolean {
  const { cells, columns, builder } = block.writer;
  const copyEnd = copyCell(block, start, end);
  const order = columns.orders[block.position];
  return (
    cells.nullWords.size === 0 &&
    cells.times.scan(builder.text, builder.textEnd, copyEnd, order, block.closer) === copyEnd
  );
}

export function takeTimes(block: RowBlock): void {
  const { writer, position } = block;
  const { bytes, limit, codePage } = block.cursor;
  const { cells, columns } = writer;
  const { numbers, rests } = writer.builder;
  const { times } = cells;
  const recent = columns.recentTimes[position] as RecentTime;
  const zone = columns.zones[position];
  const plain = columns.plainTraits[position];
  const hasUserNulls = cells.nullWords.size > 0;
  for (let row = 0; row < block.rowCount; row++) {
    const start = block.open(row);
    if (start < 0) continue;
    const slot = block.firstSlot + row;
    let end = codePage === undefined ? start : nextStop(view, start, block.closer);
    if (codePage === undefined || codePage.leaves(view, start, end))
      end = recent.scan(times, bytes, view, start, limit, block.closer);
    else if (!scansCopyAsTime(block, start, end)) end = -1;
    const { traits } = times;
    if (
      (traits & ~plain) !== 0 ||
      !endsCell(end, block.closer) ||
      (hasUserNulls && cells.isUserNull(bytes, start, end))
    )
      end = takeKnownCell(block, start, slot);
    else if (traits & DOUBTFUL_YEAR && !writer.isNoted(position, traits, 0)) end = -1;
    else {
      numbers[slot] = times.milliseconds;
      if (rests.length > 0) rests[slot] = times.nanoseconds;
      if (zone !== undefined && !(traits & ZONED)) {
        numbers[slot] = zone.toUtc(times.milliseconds);
        if (Number.isNaN(numbers[slot])) end = -1;
      }
    }
    block.close(row, end);
  }
}

export function takeBools(block: RowBlock): void {
  const { bytes } = block.cursor;
  const { cells, columns, builder } = block.writer;
  const { numbers } = builder;
  const isPlain = (columns.plainTraits[block.position] & BOOL) !== 0;
  const hasUserNulls = cells.nullWords.size > 0;
  for (let row = 0; row < block.rowCount; row++) {
    const start = block.open(row);
    if (start < 0) continue;
    const slot = block.firstSlot + row;
    const truth = boolOfWord(view.getInt32(start, true), copy[start + 4]);
    const end = start + 5 - truth;
    numbers[slot] = truth;
    const isKept =
      truth >= 0 && isPlain && endsCell(end, block.closer) && !(hasUserNulls && cells.isUserNull(bytes, start, end));
    block.close(row, isKept ? end : takeKnownCell(block, start, slot));
  }
}
