import { POWERS_OF_TEN } from "./long-decimals.ts";
import { Trait } from "./traits.ts";

const COMMA = 44;
const MINUS = 45;
const POINT = 46;
/** With more digits than these, one division may not round as the general parser does. */
const EXACT_DIGITS = 15;
const GROUPS_OF_IP_ADDRESS = 4;

/**
 * The fast path for a number with thousands marks, such as `1,234,567.89`, that fills a cell. It puts the value in
 * `into[slot]` and returns its traits, or 0 if `readNumber` must judge the cell.
 */
export function scanGrouped(
  bytes: Uint8Array,
  start: number,
  end: number,
  mark: number,
  into: Float64Array,
  slot: number,
): number {
  const groupMark = mark === POINT ? COMMA : POINT;
  const first = start + +(bytes[start] === MINUS);
  let value = 0;
  let groups = 1;
  let runStart = first;
  let hasFraction = false;
  for (let at = first; at < end; at++) {
    const byte = bytes[at];
    if ((byte - 48) >>> 0 < 10) {
      value = value * 10 + (byte - 48);
      continue;
    }
    const digits = at - runStart;
    if (hasFraction || (byte !== mark && byte !== groupMark) || digits > 3 || digits < (groups > 1 ? 3 : 1)) return 0;
    hasFraction = byte === mark;
    groups += +!hasFraction;
    runStart = at + 1;
  }
  const lastDigits = end - runStart;
  const digitCount = end - first - (groups - 1) - +hasFraction;
  if (groups === 1 || bytes[first] === 48 || digitCount > EXACT_DIGITS) return 0;
  if (hasFraction ? lastDigits === 0 : lastDigits !== 3 || (groups === GROUPS_OF_IP_ADDRESS && mark === COMMA))
    return 0;
  if (hasFraction) value /= POWERS_OF_TEN[lastDigits];
  into[slot] = first > start ? -value : value;
  const spelling = mark === POINT ? Trait.POINT : Trait.COMMA;
  if (hasFraction) return Trait.NUMBER | Trait.FRACTION | spelling;
  if (groups === 2) return Trait.NUMBER | (mark === POINT ? Trait.LONE_COMMA : Trait.LONE_POINT);
  return Trait.NUMBER | spelling | (into[slot] === (into[slot] | 0) ? 0 : Trait.WIDE);
}
