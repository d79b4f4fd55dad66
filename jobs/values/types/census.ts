// A census counts a column's cells by sort, and majority.ts chooses the column's kind from it.
import { isDigit, isLetter } from "../../../table/scan-clock.ts";
import { scanDuration } from "../../../table/scan-duration.ts";
import { Trait } from "../../../table/traits.ts";
import type { CellReader } from "../cell-reader.ts";
import { mayBeCode, readQuantity } from "./quantities.ts";
import { NUMERIC } from "./type-rules.ts";

/** What a filled cell is. */
export type Sort =
  | "number"
  | "time"
  | "bool"
  /** A quantity in this unit, prefixes aside: `998 mV` is of the sort `unit V`. */
  | `unit ${string}`
  /** One that could as well be a code: `2A`. */
  | `perhaps ${string}`
  /** It needs no unit. */
  | "zero"
  /** `<0.005` */
  | "bound"
  /** An overload code, or the preamble's code for a missing value. */
  | "no reading"
  /** A number or a date, but not under `read.decimal` or `read.dateOrder`. */
  | "contradiction"
  /** `9:30:00`, which is a time of day or a duration, and then those that can be only one of the two. */
  | "clock"
  | "time of day"
  | "duration"
  /** `AM` or `PM`. */
  | "half of day"
  /** Any other text with a digit: `X17`. */
  | "code"
  | "word";

export type Census = Partial<Record<Sort, number>>;

export interface SortedCell {
  sort: Sort;
  /** The cell's traits, or those of a quantity's number. */
  traits: number;
  /** A quantity's unit, as written. */
  unit?: string;
}

const BOUND = /^(?:[<>]=?|[≤≥＜＞]) ?(?:[+\-−]?[.,]?\d|[LM]?[LOD]+[DQL]$)/;
const WORD: SortedCell = { sort: "word", traits: Trait.TEXT };
const CODE: SortedCell = { sort: "code", traits: Trait.TEXT };
const prefixOf = (bytes: Uint8Array, at: number): number =>
  ((bytes[at] | 32) << 16) | ((bytes[at + 1] | 32) << 8) | (bytes[at + 2] | 32);
/** How booleans, words for no value, NaN, infinity, `a.m.` and `p.m.` begin. */
const MAY_BE_SPECIAL = new Set(
  "tru fal n/a n.a nan nat nil non nul qna sna inf a.m p.m".split(" ").map((three) => prefixOf(Buffer.from(three), 0)),
);
const DAY_SECONDS = 86_400;

function sortOfText(cells: CellReader, bytes: Buffer, start: number, end: number, columnName: string): SortedCell {
  const seconds = scanDuration(bytes, start, end);
  const isTimeOfDay = cells.times.scanTimeOfDay(bytes, start, end) && !(cells.times.traits & Trait.UNCLEAR_ZONE);
  if (!Number.isNaN(seconds))
    return { sort: isTimeOfDay && seconds <= DAY_SECONDS ? "clock" : "duration", traits: Trait.TEXT };
  if (isTimeOfDay) return { sort: "time of day", traits: Trait.TEXT | (cells.times.traits & Trait.ZONED) };
  const text = bytes.toString("utf8", start, end).trim();
  if (BOUND.test(text)) return { sort: "bound", traits: Trait.TEXT };
  const quantity = readQuantity(text, ".");
  if (!quantity) {
    const sort = /\d/.test(text) ? "code" : /^[ap]\.?m\.?$/i.test(text) ? "half of day" : "word";
    return { sort, traits: Trait.TEXT };
  }
  const { base, traits, unit } = quantity;
  if (traits & Trait.OVERLOAD) return { sort: "no reading", traits: 0 };
  return { sort: mayBeCode(text, quantity, columnName) ? `perhaps ${base}` : `unit ${base}`, traits, unit };
}

/** Most text begins with a letter. Unless it may be a date, `NaN`, `true` or the like, it is a code or a word. */
function sortOfName(cells: CellReader, bytes: Buffer, start: number, end: number): SortedCell | undefined {
  if (!isLetter(bytes[start])) return undefined;
  let at = start;
  while (at < end && !isDigit(bytes[at])) at++;
  if (at < end) return cells.times.scan(bytes, start, end, "DMY", -1) === end ? undefined : CODE;
  return end - start <= 3 || MAY_BE_SPECIAL.has(prefixOf(bytes, start)) ? undefined : WORD;
}

/** Sorts a cell by its text. Undefined for a word like `N/A`, which says nothing about its column. */
export function sortCell(
  cells: CellReader,
  [bytes, start, end]: [Buffer, number, number],
  columnName: string,
  missingCodes: readonly number[],
): SortedCell | undefined {
  const name = sortOfName(cells, bytes, start, end);
  if (name) return name;
  const traits = cells.readText(bytes, start, end, ".", "DMY");
  if (traits === 0 || traits === Trait.NULL_WORD) return undefined;
  if (traits & Trait.CONTRADICTION) return { sort: "contradiction", traits };
  if (traits & Trait.TEXT) return sortOfText(cells, bytes, start, end, columnName);
  if (!(traits & NUMERIC)) return { sort: traits & Trait.TIME ? "time" : "bool", traits };
  if (traits & Trait.COMMA) cells.readText(bytes, start, end, ",", "DMY");
  const [value] = cells.value;
  if (traits & Trait.OVERLOAD || missingCodes.includes(value)) return { sort: "no reading", traits: 0 };
  return { sort: value === 0 ? "zero" : "number", traits };
}
