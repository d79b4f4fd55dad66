import type { Fault } from "../../../table/errors.ts";
import { EXAMPLES, type FixedType, holds, NOT_OF_TYPE } from "../../../table/parse.ts";
import { Trait } from "../../../table/traits.ts";
import type { ReadOptions } from "../../options.ts";
import type { ColumnPlan } from "../plan.ts";
import { keepsOddCells } from "../types/column-type.ts";
import { conflicts, NUMERIC } from "../types/type-rules.ts";

function fits(dataType: FixedType, traits: number, [value, rest]: Float64Array): boolean {
  if (traits & Trait.TEXT) return false;
  if (!(traits & NUMERIC)) return true;
  if (traits & Trait.UNHOLDABLE) return false;
  if (dataType === "INT64") return traits & Trait.UNSAFE ? true : Number.isSafeInteger(value);
  return holds(dataType, value) && rest === 0;
}

/** What to say of a cell that is a number or a date, but not under the options. */
export function contradictionOf(read: ReadOptions, isTime: boolean): Pick<Fault, "problem" | "fix"> {
  const option = isTime ? `read.dateOrder, which is ${read.dateOrder}` : `read.decimal, which is "${read.decimal}"`;
  return { problem: `contradicts ${option}`, fix: "Correct the cell or the option." };
}

/** Why a cell does not fit its column's declared type, if it does not. `shown` are the traits of the cells above. */
export function misfitOf(
  column: ColumnPlan,
  { traits, value }: { traits: number; value: Float64Array },
  shown: number,
  read: ReadOptions,
): Pick<Fault, "problem" | "fix"> | undefined {
  const { declared, isStrict } = column;
  const dataType = declared?.dataType as FixedType;
  if (traits & Trait.CONTRADICTION) return contradictionOf(read, dataType === "TIMESTAMP");
  if (traits & Trait.TEXT && keepsOddCells(column)) return undefined;
  if (conflicts(shown | traits)) {
    const option = dataType === "TIMESTAMP" ? "read.dateOrder" : "read.decimal";
    return { problem: "is not spelled as the cells above it are", fix: `Correct it, or set ${option}.` };
  }
  if (fits(dataType, traits, value) && !(isStrict && traits & Trait.PADDED)) return undefined;
  const [origin, way] = isStrict
    ? ["The table's column", "set table.onNewColumns to new-table"]
    : ["The column", "declare another type"];
  return {
    problem: NOT_OF_TYPE[dataType],
    fix: `${origin} is ${dataType}, like ${EXAMPLES[dataType]}. Correct the cell, list it in read.nulls, or ${way}.`,
  };
}
