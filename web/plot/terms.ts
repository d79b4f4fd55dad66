// The page's words for what a plot can be, and which columns can play which part.
import type { Plot } from "../../table/plot.ts";
import { type Column, isDerived, isGenerated, NUMERIC_TYPES, SOURCE_COLUMN } from "../../table/schema.ts";

export const KIND_TITLES: Record<NonNullable<Plot["kind"]>, string> = {
  curves: "Curves",
  histogram: "Histogram",
  trend: "Trend across files",
};

export const METHOD_TITLES: Record<Plot["method"], string> = {
  MAX_MIN: "Min and max",
  ENTRY_EXIT: "Min, max and ends",
  LOSSY: "Even sample",
};

export const STATISTIC_TITLES: Record<NonNullable<Plot["statistic"]>, string> = {
  mean: "Each file's mean",
  median: "Each file's median",
  min: "Each file's minimum",
  max: "Each file's maximum",
  first: "Each file's first",
  last: "Each file's last",
  stddev: "Each file's σ",
  count: "Each file's count",
};

const HOUR_MS = 3_600_000;

/** The windows on the newest rows that the page offers, by their length. */
export const WINDOW_TITLES = new Map([
  [HOUR_MS, "Last hour"],
  [8 * HOUR_MS, "Last 8 hours"],
  [24 * HOUR_MS, "Last 24 hours"],
  [7 * 24 * HOUR_MS, "Last 7 days"],
  [30 * 24 * HOUR_MS, "Last 30 days"],
]);

export function isNumeric({ dataType }: Column): boolean {
  return NUMERIC_TYPES.includes(dataType);
}

export function isTime(column?: Column): boolean {
  return column?.dataType === "TIMESTAMP";
}

/** Whether its values lie on a scale. Text and booleans are categories. */
export function isScaled(column: Column): boolean {
  return isNumeric(column) || isTime(column);
}

/** Whether its files have the column, or those that it is made of. */
export function isOwn(column: Column): boolean {
  return !isGenerated(column) || isDerived(column);
}

/** The column of an appending table that names each row's file. */
export function originIn(columns: readonly Column[]): Column | undefined {
  return columns.find((column) => column.name === SOURCE_COLUMN && isGenerated(column));
}

/** Where a cell lies on an axis. Null, NaN and the infinities lie nowhere. */
export function coordinateOf(cell: string | null, column: Column): number | null {
  if (cell === null) return null;
  const value = isTime(column) ? Date.parse(cell) : Number(cell);
  return Number.isFinite(value) ? value : null;
}
