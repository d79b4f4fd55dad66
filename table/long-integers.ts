import { Trait } from "./traits.ts";

const LEAST_DIGITS = 16;
const MOST_DIGITS = 19;
/** Seven digits times this power still fit a double exactly. */
const LOW_DIGITS = 12;
const LOW_SCALE = 1e12;
/** Short of 2^63. What lies between is left to the general parser. */
const LARGEST = 9.2e18;

/** The last integer that was read: the nearest double, what that lacks of it, and its traits. */
export const longInteger = new Float64Array(3);

/** Of nine digits at most, since integers add faster than doubles. */
const valueOfDigits = (bytes: Uint8Array, start: number, end: number): number => {
  let value = 0;
  for (let at = start; at < end; at++) value = (value * 10 + (bytes[at] - 48)) | 0;
  return value;
};

/**
 * The fast path for integers of 16 to 19 digits, such as nanoseconds since 1970. Returns where the digits end, or -1.
 * Only a cell that ends there is such an integer.
 */
export function scanLongInteger(bytes: Uint8Array, start: number, limit: number): number {
  const sign = bytes[start] === 45 ? -1 : 1;
  const first = sign < 0 ? start + 1 : start;
  let end = first;
  while (end < limit && (bytes[end] - 48) >>> 0 < 10) end++;
  if (end - first < LEAST_DIGITS || end - first > MOST_DIGITS || bytes[first] === 48) return -1;
  const high = valueOfDigits(bytes, first, end - LOW_DIGITS);
  const low = valueOfDigits(bytes, end - LOW_DIGITS, end - 6) * 1e6 + valueOfDigits(bytes, end - 6, end);
  const value = high * LOW_SCALE + low;
  if (value > LARGEST) return -1;
  longInteger[0] = sign * value;
  longInteger[1] = sign * (low - (value - high * LOW_SCALE));
  longInteger[2] = Trait.NUMBER | Trait.WIDE | (value > Number.MAX_SAFE_INTEGER ? Trait.UNSAFE : 0);
  return end;
}
