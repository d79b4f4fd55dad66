// Once a column's kind is known, the traits of its cells give its data type, decimal mark and date order.
import type { DecimalMark } from "../../../table/read-number.ts";
import type { DateOrder } from "../../../table/scan-time.ts";
import type { DataType } from "../../../table/schema.ts";
import { NUMBER_TRAITS, TIME_TRAITS, Trait } from "../../../table/traits.ts";

export type Kind = "number" | "time" | "bool" | "text";

/** What a cell alone leaves open, and the options or the rest of the file may settle. */
export interface Conventions {
  decimal?: DecimalMark;
  dateOrder?: DateOrder;
  timeZone?: string;
  /** Commas part the cells, so a quoted `"1,2"` may be a list, and does not settle another column's `1.500`. */
  mayHaveLists?: boolean;
}

/** How one column's cells become values. */
export interface Conversion {
  dataType: DataType;
  decimal: DecimalMark;
  dateOrder: DateOrder;
  /** The type of the column that takes a time's digits below the millisecond. */
  companion?: "INT32" | "FLOAT64";
  /** The option that would settle a column whose values can be read in two ways. */
  doubt?: "decimal" | "dateOrder" | "timeZone";
}

export const NUMERIC = Trait.NUMBER | Trait.CODE;
export const AS_TEXT: Conversion = { dataType: "STRING", decimal: ".", dateOrder: "DMY" };

function has(traits: number, all: number): boolean {
  return (traits & all) === all;
}

export function kindOfType(dataType: DataType): Kind {
  return dataType === "STRING" ? "text" : dataType === "BOOL" ? "bool" : dataType === "TIMESTAMP" ? "time" : "number";
}

export function kindOfCell(traits: number): Kind {
  return traits & NUMERIC ? "number" : traits & Trait.TIME ? "time" : traits & Trait.BOOL ? "bool" : "text";
}

/** Of all the traits that a column has shown, those of its values. Odd cells have no say in its type. */
export function traitsOfValues(traits: number, kind: Kind | undefined): number {
  if (kind === "number") return (traits & NUMBER_TRAITS) | (traits & NUMERIC ? 0 : Trait.NUMBER);
  if (kind === "time") return (traits & TIME_TRAITS) | Trait.TIME;
  return kind === "bool" ? Trait.BOOL : kind === "text" ? Trait.TEXT : 0;
}

/** Whether a column's cells contradict each other in decimal mark or date order. */
export function conflicts(traits: number): boolean {
  return has(traits, Trait.POINT | Trait.COMMA) || has(traits, Trait.DAY_FIRST | Trait.MONTH_FIRST);
}

/** What the columns of numbers and times agree on. */
export function conventionsOf(columnTraits: readonly number[]): Conventions {
  let shown = 0;
  for (const traits of columnTraits) {
    // `21/03/15` shows no order while its year may be at either end.
    const isInDoubt = traits & Trait.YEAR_EITHER_END && !(traits & Trait.YEAR_LAST);
    if (!(traits & Trait.TEXT) && traits & (Trait.NUMBER | Trait.TIME) && !isInDoubt) shown |= traits;
  }
  const marks = shown & (Trait.POINT | Trait.COMMA);
  const orders = shown & (Trait.DAY_FIRST | Trait.MONTH_FIRST);
  return {
    decimal: marks === Trait.POINT ? "." : marks === Trait.COMMA ? "," : undefined,
    dateOrder: orders === Trait.DAY_FIRST ? "DMY" : orders === Trait.MONTH_FIRST ? "MDY" : undefined,
  };
}

export function numberConversion(traits: number, given: Conventions, shown: Conventions): Conversion {
  const ownMark = traits & Trait.POINT ? "." : traits & Trait.COMMA ? "," : undefined;
  const mark = given.decimal ?? ownMark ?? shown.decimal;
  const decimal = mark ?? ".";
  const hasFraction = traits & (Trait.FRACTION | (decimal === "." ? Trait.LONE_POINT : Trait.LONE_COMMA));
  const dataType = hasFraction ? "FLOAT64" : traits & Trait.WIDE ? "INT64" : "INT32";
  const isContested = shown.mayHaveLists && mark === "," && !(given.decimal ?? ownMark) && traits & Trait.LONE_POINT;
  const doubt = isContested || (mark === undefined && traits & Trait.LONE_COMMA) ? "decimal" : undefined;
  // A column without marks reads the same under either, so another column's must not cause a second pass.
  const hasMarks = traits & (Trait.POINT | Trait.COMMA | Trait.LONE_POINT | Trait.LONE_COMMA);
  return { dataType, decimal: hasMarks ? decimal : ".", dateOrder: "DMY", doubt };
}

export function timeConversion(traits: number, given: Conventions, shown: Conventions): Conversion {
  const ownOrder = traits & Trait.DAY_FIRST ? "DMY" : traits & Trait.MONTH_FIRST ? "MDY" : undefined;
  const order = given.dateOrder ?? ownOrder ?? (traits & Trait.EITHER_FIRST ? shown.dateOrder : "DMY");
  const yearIsLast = (traits & Trait.YEAR_LAST) !== 0;
  const yearInDoubt = traits & Trait.YEAR_EITHER_END && (given.dateOrder ? order === "YMD" && yearIsLast : !yearIsLast);
  const dayInDoubt = order === undefined || (order === "YMD" && yearIsLast && traits & Trait.EITHER_FIRST);
  const zoneInDoubt = traits & Trait.UNCLEAR_ZONE && given.timeZone === undefined;
  return {
    dataType: "TIMESTAMP",
    decimal: ".",
    dateOrder: order ?? "DMY",
    companion: traits & Trait.SUB_NANOSECOND ? "FLOAT64" : traits & Trait.SUB_MILLISECOND ? "INT32" : undefined,
    doubt: yearInDoubt || dayInDoubt ? "dateOrder" : zoneInDoubt ? "timeZone" : undefined,
  };
}

/** The conversion that alters none of the cells with these traits. `given` are options; `shown` is what the file shows. */
export function inferConversion(traits: number, given: Conventions, shown: Conventions): Conversion {
  const family = traits & (Trait.TEXT | Trait.BOOL | NUMERIC | Trait.TIME);
  if (family === Trait.BOOL) return { ...AS_TEXT, dataType: "BOOL" };
  // `007` may be a name anywhere, but beside `012.5`, `00000` is a zero that fills a fixed width.
  const hasDecimals = traits & Trait.LONE_POINT || (traits & Trait.FRACTION && traits & (Trait.POINT | Trait.COMMA));
  const wouldChange = traits & (Trait.UNHOLDABLE | Trait.VERSION | (hasDecimals ? Trait.PADDED_DIGITS : Trait.PADDED));
  const isNumeric = (family & ~Trait.CODE) === Trait.NUMBER && !wouldChange;
  if (conflicts(traits) || (!isNumeric && family !== Trait.TIME)) return AS_TEXT;
  const conversion = isNumeric ? numberConversion(traits, given, shown) : timeConversion(traits, given, shown);
  if (conversion.doubt) return { ...AS_TEXT, doubt: conversion.doubt };
  return conversion.dataType === "FLOAT64" && traits & Trait.UNSAFE ? AS_TEXT : conversion;
}

/** An appending table's integers are FLOAT64 where that loses no digit, so that a later file's 0.5 fits. */
export function withRoomForFractions(conversion: Conversion, traits: number): Conversion {
  const { dataType } = conversion;
  const isInteger = dataType === "INT32" || (dataType === "INT64" && !(traits & Trait.UNSAFE));
  return isInteger ? { ...conversion, dataType: "FLOAT64" } : conversion;
}

export function gainsFractions(from: Conversion, to: Conversion): boolean {
  return from.dataType === "INT32" && to.dataType === "FLOAT64";
}

/** Whether numbers with these traits are the same under both conversions. `1,234` is not, if their marks differ. */
export function readsAlike(a: Conversion, b: Conversion, traits: number): boolean {
  return a.decimal === b.decimal || !(traits & (Trait.LONE_POINT | Trait.LONE_COMMA));
}

export function sameConversion(a: Conversion, b: Conversion): boolean {
  return (
    a.dataType === b.dataType && a.decimal === b.decimal && a.dateOrder === b.dateOrder && a.companion === b.companion
  );
}
