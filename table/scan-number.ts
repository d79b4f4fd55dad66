import * as digitWords from "./digit-words.ts";
import * as longDecimals from "./long-decimals.ts";
import type { Suffix } from "./suffix.ts";
import * as suffixMatcher from "./suffix.ts";
import { Trait } from "./traits.ts";

// V8 folds a module's own constants into the code, but looks imports and exports up at each use. `| 0` spares
// a sum its check for overflow.
const { NUMBER, CODE, FRACTION, WIDE, PADDED, POINT, COMMA, LONE_POINT, LONE_COMMA, SUSPECT } = Trait;
const { areDigits, digitCount, valueOfFour } = digitWords;
const { POWERS_OF_TEN, operands, roundLongDecimal } = longDecimals;
const { suffixAt, traitsWithUnit } = suffixMatcher;
const lastTraits = new Int32Array(1);

/** "-9.9" as four bytes. */
export const MINUS_NINE_POINT_NINE = 0x392e392d;
const EXACT_DIGITS = 15;
/** Below this, four more digits leave an integer that a double holds. */
const ROOM_FOR_FOUR_DIGITS = 9e11;
const OVERLOAD_FLOOR = 9e37;
const MARKS_IN_IP_ADDRESS = 3;

/** How many bytes `scanNumber` may look at past a number's end. */
const LOOKAHEAD = 4;

/** `e`, or Fortran's `D` before a sign. Without one, that may begin a unit such as `dB`. */
const startsExponent = (view: DataView, at: number, byte: number): boolean =>
  (byte | 33) === 101 && ((byte & 1) === 1 || ((view.getUint8(at + 1) - 43) & ~2) === 0);

/** The traits of the number that `scanNumber` last read. */
export const scannedTraits = lastTraits;

/** How the numbers of one column are written. */
export interface NumberStyle {
  mark: number;
  /** The byte that may part groups of three digits, or -1. */
  groupMark: number;
  /** In a column of quantities, what may follow a number before the `delimiter`. */
  suffixes: readonly Suffix[] | undefined;
  delimiter: number;
}

export const plainStyle = (mark: number): NumberStyle => ({ mark, groupMark: -1, suffixes: undefined, delimiter: -1 });

/**
 * The fast path for plain numbers. It reads one at `start` into `into[slot]`, and returns where it ends, or -1 if it
 * does not recognise it, which `readNumber` then judges. Some byte that is no digit must follow.
 */
export function scanNumber(
  view: DataView,
  start: number,
  style: NumberStyle,
  into: Float64Array,
  slot: number,
): number {
  const { mark, groupMark, suffixes: known } = style;
  const sign = view.getUint8(start);
  // Signs of measured values are random, so a branch on them would be mispredicted half the time.
  const isNegative = +(sign === 45);
  const first = start + (isNegative | +(sign === 43));
  let at = first;
  let value = 0;
  for (let digit = view.getUint8(at) - 48; digit >>> 0 < 10; digit = view.getUint8(++at) - 48)
    value = value * 10 + digit;
  let whole = at - first;
  let traits: number = NUMBER;
  let byte = view.getUint8(at);
  if (byte === groupMark) {
    if (whole === 0 || whole > 3 || view.getUint8(first) === 48) return -1;
    let groups = 0;
    // The group mark stands in for a leading zero.
    for (; byte === groupMark; byte = view.getUint8(at), groups++) {
      const word = (view.getInt32(at, true) ^ 0x30303030) & ~255;
      if (!areDigits(word)) return -1;
      value = value * 1000 + valueOfFour(word);
      at = (at + 4) | 0;
    }
    whole += 3 * groups;
    if (byte === mark || groups > 1) traits |= groupMark === 44 ? POINT : COMMA;
    else traits |= groupMark === 44 ? LONE_COMMA : LONE_POINT;
    if (groups === MARKS_IN_IP_ADDRESS && groupMark === 46 && byte !== mark) return -1;
  }
  const isGrouped = at - first > whole;
  // Comparing every finished number with -999 and -9999 would slow the scan by a tenth.
  if (whole > 2) {
    if (whole > EXACT_DIGITS) return -1;
    if ((value === 999 || value === 9999) && isNegative) traits |= SUSPECT;
  }
  let power = 0;
  let tail = 0;
  let tailDigits = 0;

  if (byte === mark) {
    const afterMark = ++at;
    let word = view.getInt32(at, true) ^ 0x30303030;
    for (; areDigits(word); word = view.getInt32(at, true) ^ 0x30303030) {
      const digits = valueOfFour(word);
      at = (at + 4) | 0;
      if (value < ROOM_FOR_FOUR_DIGITS) value = value * 10_000 + digits;
      else {
        tail = tail * 10_000 + digits;
        tailDigits = (tailDigits + 4) | 0;
      }
    }
    if ((word & 255) < 10) {
      // One to three more. Their number varies from cell to cell, so a loop over them would be mispredicted.
      const count = digitCount(word);
      const digits = valueOfFour(word << (32 - 8 * count));
      const scale = POWERS_OF_TEN[count];
      at = (at + count) | 0;
      if (value < ROOM_FOR_FOUR_DIGITS) value = value * scale + digits;
      else {
        tail = tail * scale + digits;
        tailDigits = (tailDigits + count) | 0;
      }
    }
    power = afterMark - at;
    byte = view.getUint8(at);
    if (power === 0 && (whole === 0 || mark === 44)) return -1;
    if (power === -3 && whole > 0 && whole <= 3 && view.getUint8(first) !== 48 && !startsExponent(view, at, byte)) {
      traits |= mark === 46 ? LONE_POINT : LONE_COMMA;
    } else traits |= FRACTION | (mark === 46 ? POINT : COMMA);
  } else if (whole === 0) return -1;
  else if (!startsExponent(view, at, byte)) {
    if (sign === 48 && whole > 1) traits |= value === 0 ? PADDED : PADDED | Trait.PADDED_DIGITS;
    if (value > 2147483647 + isNegative) traits |= WIDE;
  }

  if (startsExponent(view, at, byte)) {
    if (isGrouped) return -1;
    if (view.getInt32(start, true) === MINUS_NINE_POINT_NINE) traits |= SUSPECT;
    const exponentSign = view.getUint8(++at);
    const isSigned = +(exponentSign === 45) | +(exponentSign === 43);
    at += isSigned;
    const afterSign = at;
    let exponent = 0;
    for (let digit = view.getUint8(at) - 48; digit >>> 0 < 10; digit = view.getUint8(++at) - 48)
      exponent = exponent * 10 + digit;
    if (at === afterSign || at - afterSign > 3) return -1;
    power = exponentSign === 45 ? power - exponent : power + exponent;
    traits = traits === NUMBER && isSigned === 0 && first === start ? CODE | FRACTION : traits | FRACTION;
  }

  if (known !== undefined) {
    const suffix = suffixAt(view, at, known, style.delimiter);
    if (suffix === undefined) return -1;
    // The prefix moves the point before the number is rounded.
    power = (power + suffix.shift) | 0;
    at = (at + suffix.length) | 0;
    if (suffix.length > 0) traits = traitsWithUnit(traits, suffix.shift);
  }
  if (tailDigits === 0 && power >= -22 && power <= 0) value /= POWERS_OF_TEN[0 - power];
  else if (tailDigits === 0 && power > 0 && power <= 21) value *= POWERS_OF_TEN[power];
  else {
    operands[0] = value;
    operands[1] = tail;
    if (tailDigits > EXACT_DIGITS || !roundLongDecimal(tailDigits, power)) return -1;
    value = operands[0];
    if (value > OVERLOAD_FLOOR) return -1;
  }
  into[slot] = value * (1 - 2 * isNegative);
  lastTraits[0] = traits;
  return at;
}

const LONGEST_COPIED = 60;
const copy = new Uint8Array(LONGEST_COPIED + 1 + LOOKAHEAD);
const copyStyle = plainStyle(46);
const copyView = new DataView(copy.buffer);

/**
 * `scanNumber` for a cell that anything may follow. Returns its traits, or 0 if the whole cell is no plain number, with
 * one of the `known` suffixes if those are given.
 */
export function scanCell(
  bytes: Uint8Array,
  start: number,
  end: number,
  mark: number,
  into: Float64Array,
  known?: readonly Suffix[],
): number {
  const length = end - start;
  if (length > LONGEST_COPIED) return 0;
  for (let at = 0; at < length; at++) copy[at] = bytes[start + at];
  copy[length] = 0;
  copyStyle.mark = mark;
  copyStyle.suffixes = known;
  return scanNumber(copyView, 0, copyStyle, into, 0) === length ? lastTraits[0] & ~SUSPECT : 0;
}
