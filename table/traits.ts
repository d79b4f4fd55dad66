/**
 * What the spelling of a cell shows, as bits. A column's traits are the union of its cells', so parts of a file can be
 * read apart and joined afterwards.
 */
export const Trait = {
  /** Anything that is no number, time, boolean or word for null. */
  TEXT: 1 << 0,
  /** `N/A` and its like. */
  NULL_WORD: 1 << 1,
  BOOL: 1 << 2,

  /** Every number but a CODE has this. */
  NUMBER: 1 << 3,
  /** Spelled like a number and as likely a name: `12E3`, `192.168.100.101`. */
  CODE: 1 << 4,
  /** Needs a float: it has a fraction or an exponent, or is NaN or infinite. */
  FRACTION: 1 << 5,
  /** An integer beyond 32 bits. */
  WIDE: 1 << 6,
  /** An integer that a float cannot hold. */
  UNSAFE: 1 << 7,
  /** A number only if the point marks decimals: `1.5`, `1,234,567`. */
  POINT: 1 << 8,
  /** A number only if the comma marks decimals: `1,5`, `1.234.567`. */
  COMMA: 1 << 9,
  /** `1.234`, which is one number or another. */
  LONE_POINT: 1 << 10,
  /** `1,234`, likewise. */
  LONE_COMMA: 1 << 11,
  /** `007`: as a number it would lose its zeros. */
  PADDED: 1 << 12,
  /** A number that no type holds: a 20-digit id, `1e-400`. */
  UNHOLDABLE: 1 << 13,
  /** ±9.9E+37, which instruments write for an overload. */
  OVERLOAD: 1 << 14,

  /** Every time has this. */
  TIME: 1 << 15,
  /** A date only if the day comes first. */
  DAY_FIRST: 1 << 16,
  /** A date only if the month comes first. */
  MONTH_FIRST: 1 << 17,
  /** `03/04/2026`: one date or another. */
  EITHER_FIRST: 1 << 18,
  /** `26/07/17`: a date with the year at either end. */
  YEAR_EITHER_END: 1 << 19,
  /** A date of three small numbers whose year can only be last. */
  YEAR_LAST: 1 << 20,
  /** It has digits below the millisecond. */
  SUB_MILLISECOND: 1 << 21,
  /** It has digits below the nanosecond. */
  SUB_NANOSECOND: 1 << 22,
  /** It gives its own offset from UTC. */
  ZONED: 1 << 23,
  /** `26.07.17`: day-first by custom, though a few loggers put the year first. */
  YEAR_USUALLY_LAST: 1 << 24,

  /** A PADDED number that is not all zeros. */
  PADDED_DIGITS: 1 << 25,
  /** A time that is not midnight. A column without one holds dates. */
  TIME_OF_DAY: 1 << 26,
  /** It ends in an abbreviation that several zones use, such as `CST`. */
  UNCLEAR_ZONE: 1 << 27,

  /** Comes with TEXT: a number or a date, but not under the decimal mark or the date order that the options give. */
  CONTRADICTION: 1 << 28,
  /** `1.10` in a sheet's text cell, where another has `1.1`. */
  VERSION: 1 << 29,
  /** It may be -999 or -9999, which loggers write for a missing reading. No column keeps this trait. */
  SUSPECT: 1 << 30,
} as const;

function union(...names: (keyof typeof Trait)[]): number {
  return names.reduce((traits, name) => traits | Trait[name], 0);
}

export const NUMBER_TRAITS =
  union("NUMBER", "CODE", "FRACTION", "WIDE", "UNSAFE", "POINT", "COMMA", "LONE_POINT", "LONE_COMMA") |
  union("PADDED", "PADDED_DIGITS", "UNHOLDABLE", "OVERLOAD", "VERSION");
export const TIME_TRAITS =
  union("TIME", "DAY_FIRST", "MONTH_FIRST", "EITHER_FIRST", "YEAR_EITHER_END", "YEAR_LAST", "YEAR_USUALLY_LAST") |
  union("SUB_MILLISECOND", "SUB_NANOSECOND", "ZONED", "TIME_OF_DAY", "UNCLEAR_ZONE");

const { NUMBER, FRACTION, LONE_POINT } = Trait;
const SPELLING = Trait.POINT | Trait.COMMA | LONE_POINT | Trait.LONE_COMMA | Trait.CODE;

/** The traits of a number that a format has spelled, which shows nothing about the user's spelling. */
export function machineTraits(traits: number): number {
  return (traits & ~SPELLING) | NUMBER | (traits & LONE_POINT ? FRACTION : 0);
}
