import { POWERS_OF_TEN } from "./long-decimals.ts";

const SPACE = 32;
const COMMA = 44;
const MINUS = 45;
const POINT = 46;
const COLON = 58;
const LETTER_D = 100;
/** With more digits than these, the seconds would not be exact. */
const MOST_LEADING_DIGITS = 6;
const MOST_FRACTION_DIGITS = 9;

/** Two digits below 60 as a number, or NaN. */
function sixtieths(bytes: Uint8Array, at: number): number {
  const tens = bytes[at] - 48;
  const ones = bytes[at + 1] - 48;
  return tens >>> 0 > 5 || ones >>> 0 > 9 ? Number.NaN : tens * 10 + ones;
}

/**
 * The seconds of `27:00:00.5`, `1d 03:00:00`, `1.03:00:00` or `05:07.25`, or NaN. `5:07` is none, since it may count
 * hours or minutes.
 */
export function scanDuration(bytes: Uint8Array, start: number, end: number): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let at = first;
  let seconds = 0;
  for (; at < end && (bytes[at] - 48) >>> 0 < 10; at++) seconds = seconds * 10 + (bytes[at] - 48);
  if (at === first || at - first > MOST_LEADING_DIGITS) return Number.NaN;
  const hasDays = bytes[at] === POINT || bytes[at] === LETTER_D;
  if (hasDays) {
    at += bytes[at + 1] === SPACE ? 2 : 1;
    const hours = sixtieths(bytes, at);
    if (!(hours < 24)) return Number.NaN;
    seconds = seconds * 24 + hours;
    at += 2;
  }
  let colons = 0;
  for (; colons < 2 && at + 3 <= end && bytes[at] === COLON; colons++, at += 3)
    seconds = seconds * 60 + sixtieths(bytes, at + 1);
  let digits = 0;
  if (at < end && (bytes[at] === POINT || bytes[at] === COMMA)) {
    for (at++; at < end && (bytes[at] - 48) >>> 0 < 10 && digits < MOST_FRACTION_DIGITS; at++, digits++)
      seconds = seconds * 10 + (bytes[at] - 48);
  }
  if (at !== end || !(colons === 2 || (colons === 1 && digits > 0 && !hasDays))) return Number.NaN;
  return (first === start ? seconds : 0 - seconds) / POWERS_OF_TEN[digits];
}
