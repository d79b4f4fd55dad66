// Small pieces of SQL that every kind of plot needs.
import { type Batch, valueAt } from "../../../table/batch.ts";
import type { Range } from "../../../table/plot.ts";
import type { DataType } from "../../../table/schema.ts";
import type { Session } from "../database.ts";
import { isFloat } from "../filters.ts";
import { sqlValue } from "../sql-text.ts";

export function double(value: number): string {
  return sqlValue(value, "FLOAT64");
}

/** NaN and the infinities lie nowhere on an axis, so they count as null. */
export function finite(cell: string, dataType: DataType): string {
  return isFloat(dataType) ? `(CASE WHEN isfinite(${cell}) THEN ${cell} END)` : cell;
}

/** Which of `count` equal steps of `range` holds `value`, from 0. On a logarithmic axis the steps are equal ratios. */
export function stepSql(value: string, range: Range, count: number, isLog: boolean): string {
  const [from, to] = isLog ? range.map(Math.log) : range;
  // Halves, because the span of two doubles can overflow.
  const offset = `(${isLog ? `ln(${value})` : `${value}::DOUBLE`} * 0.5 - ${double(from / 2)})`;
  return `least(floor(${offset} / ${double(to / 2 - from / 2 || 1)} * ${count})::BIGINT, ${count - 1})`;
}

/** A column of a result as numbers. Null is NaN. */
export function numbersAt({ rowCount, vectors }: Batch, position: number): number[] {
  return Array.from({ length: rowCount }, (_, row) => Number(valueAt(vectors[position], row) ?? Number.NaN));
}

/** The first row of a result, as numbers. Null is NaN. */
export async function readNumbers(session: Session, sql: string): Promise<number[]> {
  const batch = await session.read(sql);
  return batch.vectors.map((_, position) => numbersAt(batch, position)[0] ?? Number.NaN);
}

/** The stretch that holds all these, of which NaN is none. */
export function rangeOf(values: readonly number[]): Range | undefined {
  const known = values.filter((value) => !Number.isNaN(value));
  return known.length > 0 ? [Math.min(...known), Math.max(...known)] : undefined;
}
