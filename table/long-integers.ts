import * as digitWords from "./digit-words.ts";
import { Trait } from "./traits.ts";

// V8 folds a module's own constants into the code, but looks imports up at each use.
const { areDigits, valueOfFour } = digitWords;
const LEAST_DIGITS = 16;
const MOST_DIGITS = 19;
/** Seven digits times this power still fit a double exactly. */
const LOW_DIGITS = 12;
const LOW_SCALE = 1e12;
/** Short of 2^63. What lies between is left to the general parser. */
const LARGEST = 9.2e18;

/** The last integer that was read: the nearest double, what that lacks of it, and its traits. */
export const longInteger = new Float64Array(3);

/** The four bytes at `at`, each less "0". */
const digitsAt = (view: DataView, at: number): number => view.getInt32(at, true) ^ 0x30303030;

/**
 * The fast path for integers of 16 to 19 digits, such as nanoseconds since 1970. Returns where the digits end, or -1.
 * Only a cell that ends there is such an integer.
 */
export function scanLongInteger(view: DataView, start: number, limit: number): number {
  const sign = view.getUint8(start) === 45 ? -1 : 1;
  const first = sign < 0 ? start + 1 : start;
  let end = first + LEAST_DIGITS;
  if (end > limit || view.getUint8(first) === 48) return -1;
  for (let at = end - 4; at >= first; at -= 4) if (!areDigits(digitsAt(view, at))) return -1;
  while (end < limit && (view.getUint8(end) - 48) >>> 0 < 10) end++;
  if (end - first > MOST_DIGITS) return -1;
  let high = valueOfFour(digitsAt(view, first));
  for (let at = first + 4; at < end - LOW_DIGITS; at++) high = high * 10 + (view.getUint8(at) - 48);
  let low = 0;
  for (let at = end - LOW_DIGITS; at < end; at += 4) low = low * 10_000 + valueOfFour(digitsAt(view, at));
  const value = high * LOW_SCALE + low;
  if (value > LARGEST) return -1;
  longInteger[0] = sign * value;
  longInteger[1] = sign * (low - (value - high * LOW_SCALE));
  longInteger[2] = Trait.NUMBER | Trait.WIDE | (value > Number.MAX_SAFE_INTEGER ? Trait.UNSAFE : 0);
  return end;
}

/** Whether a whole cell is such an integer. If so, it is in `longInteger`. */
export function isLongInteger(bytes: Uint8Array, start: number, end: number): boolean {
  const length = end - start;
  if (length < LEAST_DIGITS || length > MOST_DIGITS + 1) return false;
  return scanLongInteger(new DataView(bytes.buffer, bytes.byteOffset + start, length), 0, length) === length;
}
