import { type DecimalMark, readNumber } from "../../../table/read-number.ts";
import { traitsWithUnit } from "../../../table/suffix.ts";
import { Trait } from "../../../table/traits.ts";
import { unitInName } from "../../../table/unit-in-name.ts";
import { parseUnit } from "../../../table/units.ts";

/** A number with its unit, such as `12.3 ms`. */
export interface Quantity {
  /** The traits of the number. */
  traits: number;
  /** The number in machine spelling, if it is one under the given decimal mark. */
  plain?: string;
  /** As written. */
  unit: string;
  /** All that follows the number: the unit, and any space before it. */
  suffix: string;
  /** The unit without its prefix. */
  base: string;
}

const LONGEST_QUANTITY = 64;
const QUANTITY = /^([+\-−]? ?(?:\d[\d.,'’ \u00a0\u202f]*)?[.,]?\d(?:[eE][+-]?\d+)?)([ \u00a0\u202f]*([^\d\s.,/*].*))$/;
/** `2.4G` is a band, `5.8S` a part of a ribosome, and `5pm` a time of day. */
const ALWAYS_CODE = /^(?:[GS]|pm)$/;
/** `2A` may be a seat or a current. `12V` and `5s` are hardly anything but measures. */
const MAY_BE_CODE = /^\d+[A-UX-Zdgl]$/;

export function readQuantity(text: string, decimal: DecimalMark): Quantity | undefined {
  const match = text.length <= LONGEST_QUANTITY ? QUANTITY.exec(text) : null;
  if (!match) return undefined;
  const [, digits, suffix, unit] = match;
  const base = ALWAYS_CODE.test(suffix) ? undefined : parseUnit(unit)?.base;
  const number = base === undefined ? undefined : readNumber(digits, decimal);
  if (base === undefined || !number || !(number.traits & Trait.NUMBER)) return undefined;
  return { traits: traitsWithUnit(number.traits, 0), plain: number.plain, unit, suffix, base };
}

/** Whether a quantity could as well be a code, for all that the cell and its column's name show. */
export function mayBeCode(text: string, { unit }: Quantity, columnName: string): boolean {
  return MAY_BE_CODE.test(text) && unitInName(`${columnName}_${unit}`) === undefined;
}
