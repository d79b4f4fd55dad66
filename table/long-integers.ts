import * as digitWords from "./digit-words.ts";
import * as longDecimals from "./long-decimals.ts";
import { Trait } from "./traits.ts";

// V8 folds a module's own constants into the code, but looks imports up at each use.
const { areDigits, digitCount, valueOfFour } = digitWords;
const { POWERS_OF_TEN } = longDecimals;
const { NUMBER, WIDE, UNSAFE } = Trait;
/** Eight digits, times ten to the power of the eleven that may follow, still fit a double exactly. */
const HIGH_DIGITS = 8;
const MOST_DIGITS = 19;
/** With fewer digits than these, `scanNumber` is exact too. */
const LEAST_INEXACT_DIGITS = 16;
/** Short of 2^63. What lies between is left to the general parser. */
const LARGEST = 9.2e18;

/** The last integer that was read: the nearest double, what that lacks of it, and its traits. */
const result = new Float64Array(3);
export const longInteger = result;

/**
 * The fast path for integers of 8 to 19 digits, such as times since 1970. Returns where the digits end, or -1. Only a
 * cell that ends there is such an integer. It may look eight bytes past that.
 */
export function scanLongInteger(view: DataView, start: number): number {
  const isNegative = +(view.getUint8(start) === 45);
  const first = (start + isNegative) | 0;
  const head = view.getInt32(first, true) ^ 0x30303030;
  const second = view.getInt32((first + 4) | 0, true) ^ 0x30303030;
  if (!areDigits(head) || !areDigits(second) || (head & 255) === 0) return -1;
  let end = (first + HIGH_DIGITS) | 0;
  let low = 0;
  for (let count = 4; count === 4; end = (end + count) | 0) {
    const word = view.getInt32(end, true) ^ 0x30303030;
    count = digitCount(word);
    if (count > 0) low = low * POWERS_OF_TEN[count] + valueOfFour(word << (32 - 8 * count));
  }
  if (end - first > MOST_DIGITS) return -1;
  const high = (valueOfFour(head) * 10_000 + valueOfFour(second)) * POWERS_OF_TEN[end - first - HIGH_DIGITS];
  const value = high + low;
  if (value > LARGEST) return -1;
  const sign = 1 - 2 * isNegative;
  result[0] = sign * value;
  result[1] = sign * (low - (value - high));
  result[2] = NUMBER | (value > 2147483647 + isNegative ? WIDE : 0) | (value > Number.MAX_SAFE_INTEGER ? UNSAFE : 0);
  return end;
}

const copy = new Uint8Array(MOST_DIGITS + 1 + HIGH_DIGITS);
const copyView = new DataView(copy.buffer);

/** Whether a whole cell is such an integer, of 16 digits or more. If so, it is in `longInteger`. */
export function isLongInteger(bytes: Uint8Array, start: number, end: number): boolean {
  const length = end - start;
  if (length - +(bytes[start] === 45) < LEAST_INEXACT_DIGITS || length > MOST_DIGITS + 1) return false;
  for (let at = 0; at < length; at++) copy[at] = bytes[start + at];
  copy[length] = 0;
  return scanLongInteger(copyView, 0) === length;
}
