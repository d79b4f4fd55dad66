// The SQL that brings one table's column to the type and unit that it has in a union.
import { OVERLOAD_CODES } from "../../table/read-number.ts";
import { type DataType, NUMERIC_TYPES } from "../../table/schema.ts";
import type { Union } from "../../table/stored.ts";
import { type Feed, holdsAll } from "../../table/union/unite.ts";
import { EXACT_DECIMALS, MOST_SCALED } from "../../table/units.ts";
import { SQL_TYPES, sqlValue } from "./sql-text.ts";

/** Text that is surely a value of the type. DuckDB's own casts would also take `007` and `12E3`, and round `1.5`. */
const SPELLINGS: Partial<Record<DataType, string>> = {
  BOOL: "(?i)true|false",
  INT32: String.raw`[+-]?(0|[1-9]\d*)`,
  INT64: String.raw`[+-]?(0|[1-9]\d*)`,
  FLOAT64: String.raw`[+-]?(((0|[1-9]\d{0,14})\.\d*|\.\d+)([eE][+-]?0?\d{1,2})?|(0|[1-9]\d{0,14})([eE][+-]0?\d{1,2})?)`,
};

type Spelled = Pick<Union, "decimal" | "missingCodes">;

function asText(cell: string, from: DataType): string {
  if (from === "TIMESTAMP") return `strftime(make_timestamp(epoch_us(${cell})), '%Y-%m-%dT%H:%M:%S.%gZ')`;
  return `${cell}::VARCHAR`;
}

/** Null where the cell is no value of the type. */
function converted(cell: string, from: DataType, to: DataType, { decimal, missingCodes }: Spelled): string {
  if (from === to) return cell;
  if (to === "STRING") return asText(cell, from);
  if (holdsAll(to, from)) return `${cell}::${SQL_TYPES[to]}`;
  if (from === "INT64" && NUMERIC_TYPES.includes(to))
    return `CASE WHEN ${cell} BETWEEN ${Number.MIN_SAFE_INTEGER} AND ${Number.MAX_SAFE_INTEGER} THEN ${cell}::DOUBLE END`;
  if (from !== "STRING" || !SPELLINGS[to]) return sqlValue(null, to);
  // The marks change places, so that `1.234` is not taken for a fraction where points group thousands.
  const text = decimal === "," ? `translate(${cell}, ',.', '.,')` : cell;
  const value = `TRY_CAST(${text} AS ${SQL_TYPES[to]})`;
  const codes = [...missingCodes, ...OVERLOAD_CODES, ...OVERLOAD_CODES.map((code) => -code)];
  const isReading = to === "BOOL" ? "" : `AND ${value} NOT IN (${codes.map((code) => code.toExponential()).join()})`;
  return `CASE WHEN regexp_full_match(${text}, '${SPELLINGS[to]}') ${isReading} THEN ${value} END`;
}

/** As `scalerOf` does it. */
function scaled(value: string, shift: number): string {
  const by = (places: number): string => `${places > 0 ? "*" : "/"} 1e${Math.abs(places)}`;
  const digits = `round(${value} * 1e${EXACT_DECIMALS})`;
  const isExact = `abs(${value}) < ${MOST_SCALED} AND ${digits} ${by(-EXACT_DECIMALS)} = ${value}`;
  return `CASE WHEN ${isExact} THEN ${digits} ${by(shift - EXACT_DECIMALS)} ELSE ${value} ${by(shift)} END`;
}

export function feedSql(cell: string, from: DataType, { dataType, shift, isRest }: Feed, spelled: Spelled): string {
  const value = converted(cell, from, dataType, spelled);
  if (isRest) return `CASE WHEN ${value} IS NULL THEN ${asText(cell, from)} END`;
  return shift === 0 ? value : scaled(value, shift);
}
