import type { Value } from "../../table/batch.ts";
import { formatValue } from "../../table/format.ts";
import type { DataType } from "../../table/schema.ts";

/** How DuckDB sees each type in a segment. Every database here keeps its time zone at UTC. */
export const SQL_TYPES: Record<DataType, string> = {
  BOOL: "BOOLEAN",
  INT32: "INTEGER",
  INT64: "BIGINT",
  FLOAT32: "FLOAT",
  FLOAT64: "DOUBLE",
  STRING: "VARCHAR",
  TIMESTAMP: "TIMESTAMPTZ",
};

// A NUL would end the statement, which reaches DuckDB as a C string. A long chain of `||` would take it minutes.
export function sqlText(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return text.includes("\0") ? `concat_ws(chr(0), ${quoted.replaceAll("\0", "', '")})` : quoted;
}

export function sqlName(name: string): string {
  return `"${name.replaceAll('"', '""').replaceAll("\0", "\uFFFD")}"`;
}

/** A constant of exactly the column's type, so that comparing with it casts no column and prunes row groups. */
export function sqlValue(value: Value, dataType: DataType): string {
  if (value === null) return `NULL::${SQL_TYPES[dataType]}`;
  if (dataType === "TIMESTAMP") return `make_timestamptz(${BigInt(value) * 1000n})`;
  return `${sqlText(formatValue(value, dataType) as string)}::${SQL_TYPES[dataType]}`;
}
