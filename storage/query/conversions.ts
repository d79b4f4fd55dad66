// The SQL that brings one table's column to the type and unit that it has in a union.
import type { DecimalMark } from "../../table/read-number.ts";
import { type DataType, NUMERIC_TYPES } from "../../table/schema.ts";
import { type Feed, holdsAll } from "../../table/union/unite.ts";
import { SQL_TYPES, sqlValue } from "./sql-text.ts";

/** Text that is surely a value of the type. DuckDB's own casts would also take `007`, and round `1.5` to an integer. */
const SPELLINGS: Partial<Record<DataType, string>> = {
  BOOL: "(?i)true|false",
  INT32: String.raw`[+-]?(0|[1-9]\d*)`,
  INT64: String.raw`[+-]?(0|[1-9]\d*)`,
  FLOAT64: String.raw`[+-]?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)([eE][+-]?\d{1,2})?`,
};

function asText(cell: string, from: DataType): string {
  if (from === "TIMESTAMP") return `strftime(make_timestamp(epoch_us(${cell})), '%Y-%m-%dT%H:%M:%S.%gZ')`;
  return `${cell}::VARCHAR`;
}

/** Null where the cell is no value of the type. */
function converted(cell: string, from: DataType, to: DataType, decimal?: DecimalMark): string {
  if (from === to) return cell;
  if (to === "STRING") return asText(cell, from);
  if (holdsAll(to, from)) return `${cell}::${SQL_TYPES[to]}`;
  if (from === "INT64" && NUMERIC_TYPES.includes(to))
    return `CASE WHEN ${cell} BETWEEN ${Number.MIN_SAFE_INTEGER} AND ${Number.MAX_SAFE_INTEGER} THEN ${cell}::DOUBLE END`;
  if (from !== "STRING" || !SPELLINGS[to]) return sqlValue(null, to);
  // The marks change places, so that `1.234` is not taken for a fraction where points group thousands.
  const text = decimal === "," ? `translate(${cell}, ',.', '.,')` : cell;
  return `CASE WHEN regexp_full_match(${text}, '${SPELLINGS[to]}') THEN TRY_CAST(${text} AS ${SQL_TYPES[to]}) END`;
}

export function feedSql(
  cell: string,
  from: DataType,
  { dataType, shift, isRest }: Feed,
  decimal?: DecimalMark,
): string {
  const value = converted(cell, from, dataType, decimal);
  if (isRest) return `CASE WHEN ${value} IS NULL THEN ${asText(cell, from)} END`;
  // A float holds 1000 exactly, but not 0.001.
  return shift === 0 ? value : `${value} ${shift > 0 ? "*" : "/"} 1e${Math.abs(shift)}`;
}
