import { Form } from "../../table/forms.ts";
import type { DecimalMark } from "../../table/read-number.ts";
import type { DateOrder } from "../../table/scan-time.ts";
import type { DataType } from "../../table/schema.ts";

/** How a file spells what a cell alone leaves open. */
export interface Conventions {
  decimal?: DecimalMark;
  dateOrder?: DateOrder;
}

/** How one column's cells become values. */
export interface Reading {
  dataType: DataType;
  decimal: DecimalMark;
  dateOrder: DateOrder;
  /** The type of the column that takes a time's digits below the millisecond. */
  companion?: "INT32" | "FLOAT64";
  /** The option that would settle a column whose values can be read in two ways. */
  doubt?: keyof Conventions;
}

export const NUMERIC = Form.NUMBER | Form.CODE;
const AS_TEXT: Reading = { dataType: "STRING", decimal: ".", dateOrder: "DMY" };

function has(forms: number, all: number): boolean {
  return (forms & all) === all;
}

/** Whether a column's cells contradict each other in decimal mark or date order. */
export function conflicts(forms: number): boolean {
  return has(forms, Form.POINT | Form.COMMA) || has(forms, Form.DAY_FIRST | Form.MONTH_FIRST);
}

/** What the columns of numbers and times agree on. */
export function conventionsOf(columnForms: readonly number[]): Conventions {
  let shown = 0;
  for (const forms of columnForms) {
    // `21/03/15` shows no order while its year may be at either end.
    const isInDoubt = forms & Form.YEAR_EITHER_END && !(forms & Form.YEAR_LAST);
    if (!(forms & Form.TEXT) && forms & (Form.NUMBER | Form.TIME) && !isInDoubt) shown |= forms;
  }
  const marks = shown & (Form.POINT | Form.COMMA);
  const orders = shown & (Form.DAY_FIRST | Form.MONTH_FIRST);
  return {
    decimal: marks === Form.POINT ? "." : marks === Form.COMMA ? "," : undefined,
    dateOrder: orders === Form.DAY_FIRST ? "DMY" : orders === Form.MONTH_FIRST ? "MDY" : undefined,
  };
}

export function numberReading(forms: number, given: Conventions, shown: Conventions): Reading {
  const ownMark = forms & Form.POINT ? "." : forms & Form.COMMA ? "," : undefined;
  const mark = given.decimal ?? ownMark ?? shown.decimal;
  const decimal = mark ?? ".";
  const hasFraction = forms & (Form.FRACTION | (decimal === "." ? Form.LONE_POINT : Form.LONE_COMMA));
  const dataType = hasFraction ? "FLOAT64" : forms & Form.WIDE ? "INT64" : "INT32";
  const doubt = mark === undefined && forms & Form.LONE_COMMA ? "decimal" : undefined;
  // The mark of a column that has none must not count as a change of plan.
  const hasMarks = forms & (Form.POINT | Form.COMMA | Form.LONE_POINT | Form.LONE_COMMA);
  return { dataType, decimal: hasMarks ? decimal : ".", dateOrder: "DMY", doubt };
}

export function timeReading(forms: number, given: Conventions, shown: Conventions): Reading {
  const ownOrder = forms & Form.DAY_FIRST ? "DMY" : forms & Form.MONTH_FIRST ? "MDY" : undefined;
  const order = given.dateOrder ?? ownOrder ?? (forms & Form.EITHER_FIRST ? shown.dateOrder : "DMY");
  const yearIsLast = (forms & Form.YEAR_LAST) !== 0;
  const yearInDoubt = forms & Form.YEAR_EITHER_END && (given.dateOrder ? order === "YMD" && yearIsLast : !yearIsLast);
  const dayInDoubt = order === undefined || (order === "YMD" && forms & Form.EITHER_FIRST);
  return {
    dataType: "TIMESTAMP",
    decimal: ".",
    dateOrder: order ?? "DMY",
    companion: forms & Form.SUB_NANOSECOND ? "FLOAT64" : forms & Form.SUB_MILLISECOND ? "INT32" : undefined,
    doubt: yearInDoubt || dayInDoubt ? "dateOrder" : undefined,
  };
}

/** The reading that holds every cell of a column unaltered. `given` are options; `shown` is what the file shows. */
export function inferReading(forms: number, given: Conventions, shown: Conventions): Reading {
  const family = forms & (Form.TEXT | Form.BOOL | NUMERIC | Form.TIME);
  if (family === Form.BOOL) return { ...AS_TEXT, dataType: "BOOL" };
  // `007` may be a name anywhere, but beside `012.5`, `00000` is a zero that fills a fixed width.
  const hasDecimals = forms & Form.LONE_POINT || (forms & Form.FRACTION && forms & (Form.POINT | Form.COMMA));
  const wouldChange = forms & (Form.UNHOLDABLE | (hasDecimals ? Form.PADDED_DIGITS : Form.PADDED));
  const isNumeric = (family & ~Form.CODE) === Form.NUMBER && !wouldChange;
  if (conflicts(forms) || (!isNumeric && family !== Form.TIME)) return AS_TEXT;
  const reading = isNumeric ? numberReading(forms, given, shown) : timeReading(forms, given, shown);
  if (reading.doubt) return { ...AS_TEXT, doubt: reading.doubt };
  return reading.dataType === "FLOAT64" && forms & Form.UNSAFE ? AS_TEXT : reading;
}

export function sameReading(a: Reading, b: Reading): boolean {
  return (
    a.dataType === b.dataType && a.decimal === b.decimal && a.dateOrder === b.dateOrder && a.companion === b.companion
  );
}
