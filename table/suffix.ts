import { Trait } from "./traits.ts";

const SPACE = 32;
const QUOTE = 34;
const PADDING = Trait.PADDED | Trait.PADDED_DIGITS;
const { FRACTION } = Trait;

/** What follows a number in a column of quantities, and by how many places that moves its point. */
export interface Suffix {
  bytes: Uint8Array;
  unit: string;
  shift: number;
  length: number;
  /** Its first four bytes, and which bits of them it fills. Comparing those at once saves an eighth of the time. */
  word: number;
  mask: number;
}

export function suffixOf(bytes: Uint8Array, unit: string, shift: number): Suffix {
  const wordOf = (some: Uint8Array): number => some[0] | (some[1] << 8) | (some[2] << 16) | (some[3] << 24);
  return { bytes, unit, shift, length: bytes.length, word: wordOf(bytes), mask: wordOf(bytes.map(() => 255)) };
}

/** For a column whose numbers may also stand alone. */
export const NO_SUFFIX = suffixOf(new Uint8Array(0), "", 0);

/** The first of the `known` that stands at `at`, before a byte that may end a cell. */
export function suffixAt(view: DataView, at: number, known: readonly Suffix[], delimiter: number): Suffix | undefined {
  const word = view.getInt32(at, true);
  for (let tried = 0; tried < known.length; tried++) {
    const suffix = known[tried];
    if ((word & suffix.mask) !== suffix.word) continue;
    const { bytes, length } = suffix;
    let same = 4;
    while (same < length && view.getUint8(at + same) === bytes[same]) same++;
    if (same < length) continue;
    const next = view.getUint8(at + length);
    if (next === delimiter || next <= SPACE || next === QUOTE) return suffix;
  }
  return undefined;
}

/** The traits of a number that a unit follows, once its point has moved. The zeros of `05 ms` only fill a width. */
export function traitsWithUnit(traits: number, shift: number): number {
  return (traits & ~PADDING) | (-+(shift !== 0) & FRACTION);
}
