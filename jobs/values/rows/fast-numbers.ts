import * as digitWords from "../../../table/digit-words.ts";
import { POWERS_OF_TEN } from "../../../table/long-decimals.ts";
import * as longIntegers from "../../../table/long-integers.ts";
import * as numberScanner from "../../../table/scan-number.ts";
import { Trait } from "../../../table/traits.ts";
import * as fastValues from "./fast-values.ts";
import { blockRows, MOST_BLOCK_ROWS, type RowBlock } from "./row-block.ts";

// V8 folds a module's own constants into the code, but looks imports up at each use. `| 0` spares a sum its check for
// overflow.
const { copy, view, next } = blockRows;
const { areDigits, digitCount, valueOfFour } = digitWords;
const { longInteger, scanLongInteger } = longIntegers;
const { MINUS_NINE_POINT_NINE, plainStyle, scanNumber, scannedTraits } = numberScanner;
const { endsCell, takeKnownCell } = fastValues;
const { NUMBER, FRACTION, WIDE, POINT, COMMA, LONE_POINT, LONE_COMMA, SUSPECT } = Trait;
const NUMERIC = NUMBER | Trait.CODE;
const SPACE = 32;
const QUOTE = 34;
const COMMA_BYTE = 44;
const PLUS = 43;
const MINUS = 45;
const POINT_BYTE = 46;
const ZERO = 48;
const LETTER_E = 101;
/** So many digits always fit 32 bits. */
const MOST_SHORT_DIGITS = 9;
const MOST_DECIMALS = POWERS_OF_TEN.length - 1;
/** Each exact power of ten, and then its negative. */
const DIVISORS = Float64Array.from([...POWERS_OF_TEN].flatMap((power) => [power, -power]));
/** After a block in which this share of a column's cells were no short numbers, so many more are taken to be alike. */
const MOSTLY = 0.75;
const LONG_BLOCKS = 32;
const leftRows = new Int32Array(MOST_BLOCK_ROWS);
const bareStyle = plainStyle(POINT_BYTE);
const quotedStyle = plainStyle(POINT_BYTE);

/** Outside quotes, the delimiter is no mark of a number. */
function setStyle(style: numberScanner.NumberStyle, { writer, position, delimiter }: RowBlock, closer: number): void {
  const mark = writer.columns.marks[position];
  const groupMark = POINT_BYTE + COMMA_BYTE - mark;
  style.mark = mark === closer ? -1 : mark;
  style.groupMark = groupMark === closer ? -1 : groupMark;
  style.suffixes = writer.columns.suffixes?.[position];
  style.delimiter = delimiter;
}

/** Takes the cells of the first `count` of `leftRows`, whatever they hold. */
function takeAnyNumbers(block: RowBlock, count: number): void {
  const { writer, position, firstSlot } = block;
  const { numbers, rests } = writer.builder;
  const plain = writer.columns.plainTraits[position];
  setStyle(bareStyle, block, block.delimiter);
  setStyle(quotedStyle, block, QUOTE);
  const hasCodes = writer.values.codes.length > 0;
  const mayBeLong = (plain & WIDE) !== 0 && rests.length > 0 && bareStyle.suffixes === undefined;
  for (let at = 0; at < count && leftRows[at] < block.rowCount; at++) {
    const row = leftRows[at];
    const start = block.open(row);
    if (start < 0) continue;
    const { closer } = block;
    const slot = (firstSlot + row) | 0;
    let end = mayBeLong ? scanLongInteger(view, start) : -1;
    let traits = 0;
    if (endsCell(end, closer)) {
      numbers[slot] = longInteger[0];
      rests[slot] = longInteger[1];
      traits = longInteger[2] | 0;
    } else {
      end = scanNumber(view, start, closer === QUOTE ? quotedStyle : bareStyle, numbers, slot);
      traits = scannedTraits[0];
    }
    if ((hasCodes || traits & SUSPECT) && traits & NUMERIC) traits = writer.values.vetted(traits, numbers[slot]);
    block.close(row, (traits & ~plain) === 0 && endsCell(end, closer) ? end : takeKnownCell(block, start, slot));
  }
}

/**
 * Takes the numbers that most files hold: up to nine digits, with no group mark or unit. They need only integer
 * arithmetic and one division, and take little more than half the time of `scanNumber`. It lists the rows of the
 * other cells in `leftRows`, and returns how many there are.
 */
function takeShortNumbers(block: RowBlock, into: Float64Array, decimalMark: number, plainTraits: number): number {
  // Within nested loops, V8 treats these as constants only if they are named beforehand.
  const bytes = copy;
  const words = view;
  const cellStarts = next;
  const left = leftRows;
  const divisors = DIVISORS;
  const rowCount = block.rowCount | 0;
  const firstSlot = block.firstSlot | 0;
  const follower = block.follower | 0;
  const mark = decimalMark | 0;
  const takesIntegers = (plainTraits & NUMBER) !== 0;
  const takesLone = takesIntegers && (plainTraits & (mark === POINT_BYTE ? LONE_POINT : LONE_COMMA)) !== 0;
  const takesFractions = takesIntegers && (~plainTraits & (FRACTION | (mark === POINT_BYTE ? POINT : COMMA))) === 0;
  let leftCount = 0;
  for (let row = 0; row < rowCount; row++) {
    // The row is listed first, and taken off the list again once its cell has passed every check.
    left[leftCount] = row;
    leftCount = (leftCount + 1) | 0;
    let start = cellStarts[row];
    let byte = bytes[start];
    for (; byte === SPACE; byte = bytes[start]) start = (start + 1) | 0;
    const opener = byte;
    if (opener === QUOTE) start = (start + 1) | 0;
    // Signs of measured values are random, so a branch on them would be mispredicted half the time.
    const isNegative = +(bytes[start] === MINUS);
    const first = (start + isNegative) | 0;
    let at = first;
    let value = 0;
    if (!takesLone && !takesFractions) {
      // So are the lengths of integers, whereas readings mostly have the same number of digits before their mark.
      const word = words.getInt32(first, true) ^ 0x30303030;
      const count = digitCount(word);
      value = valueOfFour(word << (32 - 8 * count)) | 0;
      at = (first + count) | 0;
    }
    for (byte = bytes[at]; (byte - ZERO) >>> 0 < 10; byte = bytes[at]) {
      value = (Math.imul(value, 10) + byte - ZERO) | 0;
      at = (at + 1) | 0;
    }
    const whole = (at - first) | 0;
    // The usual codes for no reading need a second look, as do `1.`, `007` and `-0` below.
    if (whole === 0 || ((value === 999 || value === 9999) && isNegative === 1)) continue;
    let decimals = 0;
    if (byte === mark) {
      at = (at + 1) | 0;
      const word = words.getInt32(at, true) ^ 0x30303030;
      if (areDigits(word)) {
        value = (Math.imul(value, 10_000) + valueOfFour(word)) | 0;
        at = (at + 4) | 0;
      }
      for (byte = bytes[at]; (byte - ZERO) >>> 0 < 10; byte = bytes[at]) {
        value = (Math.imul(value, 10) + byte - ZERO) | 0;
        at = (at + 1) | 0;
      }
      decimals = (at - first - whole - 1) | 0;
      if (((whole + decimals) | 0) > MOST_SHORT_DIGITS) continue;
      if ((byte | 32) === LETTER_E) {
        // `-9.99e2` spells such a code too.
        if (decimals === 0 || !takesFractions || words.getInt32(start, true) === MINUS_NINE_POINT_NINE) continue;
        const sign = bytes[at + 1];
        const afterSign = at + 1 + (+(sign === MINUS) | +(sign === PLUS));
        let exponent = 0;
        for (at = afterSign, byte = bytes[at]; (byte - ZERO) >>> 0 < 10 && at < afterSign + 3; byte = bytes[++at])
          exponent = exponent * 10 + byte - ZERO;
        decimals += sign === MINUS ? exponent : 0 - exponent;
        if (at === afterSign || decimals < 0 || decimals > MOST_DECIMALS) continue;
      } else if (decimals === 3 && whole <= 3 && bytes[first] !== ZERO) {
        if (!takesLone) continue;
      } else if (decimals === 0 || !takesFractions) continue;
    } else if (!takesIntegers || whole > MOST_SHORT_DIGITS || (bytes[first] === ZERO && at - start > 1)) continue;
    if (opener === QUOTE) {
      if (byte !== QUOTE) continue;
      at = (at + 1) | 0;
      byte = bytes[at];
    }
    if (byte !== follower) continue;
    into[(firstSlot + row) | 0] = value / divisors[(decimals << 1) | isNegative];
    cellStarts[row] = at + 1;
    leftCount = (leftCount - 1) | 0;
  }
  return leftCount;
}

/** The fast path for a column of numbers. */
export function takeNumbers(block: RowBlock): void {
  const { position, rowCount } = block;
  const { builder, columns, values } = block.writer;
  const { longBlocks, marks, plainTraits, suffixes } = columns;
  let leftCount = rowCount;
  // The loop for short numbers does not look out for the codes of one file.
  if (longBlocks[position] > 0 || suffixes?.[position] !== undefined || values.codes.length > 0) {
    if (longBlocks[position] > 0) longBlocks[position]--;
    for (let row = 0; row < rowCount; row++) leftRows[row] = row;
  } else {
    const mark = marks[position] === block.delimiter ? -1 : marks[position];
    leftCount = takeShortNumbers(block, builder.numbers, mark, plainTraits[position]);
    if (leftCount > 1 && leftCount >= rowCount * MOSTLY) longBlocks[position] = LONG_BLOCKS;
  }
  if (leftCount > 0) takeAnyNumbers(block, leftCount);
}
