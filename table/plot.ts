// What a plot asks for, and what the server answers. The page draws the answer as it is.
import type { FileChoice } from "./files.ts";
import type { Decimation, Filter, RowColumn } from "./query.ts";
import { type Column, freeName, GENERATED, uniqueNames } from "./schema.ts";

export const PLOT_KINDS = ["curves", "histogram", "trend"] as const;
export const PLOT_STYLES = ["lines", "points", "bars"] as const;
export const STATISTICS = ["mean", "median", "min", "max", "first", "last", "stddev", "count"] as const;

export const MOST_BINS = 1000;

/** A stretch of an axis. A time counts milliseconds. */
export type Range = readonly [from: number, to: number];

/** A table's id or `datasets.ID`, or a SELECT. */
export type PlotSource = { tableId: string; sql?: undefined } | { sql: string; tableId?: undefined };

/** Each is a number, or the name of the column that holds it. */
export interface Limits {
  low?: number | string;
  high?: number | string;
}

/** What to draw of a source, and how. */
export interface Plot extends FileChoice {
  /** Curves, unless it is given. */
  kind?: (typeof PLOT_KINDS)[number];
  /** A histogram has no use for it, except in `lastMs`. */
  x: string;
  /** A histogram counts the first. */
  y: string[];
  filters: readonly Filter[];
  /** Each value of this column gets a curve, or a histogram, of its own. */
  split?: string;
  method: NonNullable<Decimation["method"]>;
  intervals: number;
  style: (typeof PLOT_STYLES)[number];
  /** The axes that are logarithmic. */
  log?: ("x" | "y")[];
  /** Draws only this much time, up to the newest row. x must be a TIMESTAMP. */
  lastMs?: number;
  /** The stretch of the horizontal axis that is drawn. It may reach beyond `lastMs`. */
  zoom?: Range;
  /** Every curve starts at 0. Times are then seconds. */
  isAligned?: boolean;
  /** What one value each file gives. A trend's default is the mean, and a histogram's is to count every row. */
  statistic?: (typeof STATISTICS)[number];
  limits?: Limits;
  /** About how many a histogram has. */
  bins?: number;
}

interface AnyDrawing {
  /** Those of the frame that comes with it. */
  columns: Column[];
  /** How many rows, or files' values, the frame stands for. */
  totalCount: number;
  /** Whether each file gave one value. */
  isByFile: boolean;
  /** The whole horizontal axis, whatever the zoom. None if there is nothing to draw. */
  extent?: Range;
  /** How many curves or groups were too many to draw, and how many files were not looked at for that reason. */
  leftOut: { curves: number; files: number };
  /** When the newest rows of the table, or of the chosen files, were stored. */
  arrivedAt?: string;
}

export interface Curve {
  /** The frame has each curve's rows together, by ascending x. */
  rowCount: number;
  file?: string;
  /** Of the column that splits. */
  value?: string | null;
}

/** Its frame has x, each y, and then the column that splits and the file's name, where there are such. */
export interface CurveDrawing extends AnyDrawing {
  kind: "curves";
  /** Categories are numbered from 0, and x's cells name them. */
  axis: "number" | "time" | "category";
  /** Where each row lies on the horizontal axis. */
  places: number[];
  curves: Curve[];
  /** For each y, how many rows have no value: null, NaN or an infinity. */
  emptyCounts: number[];
  /** Whether a logarithmic y leaves out values of 0 or less. */
  hidesValues: boolean;
  /** What one interval spans, if the rows were decimated along an axis that is not logarithmic. */
  intervalWidth?: number;
  /** In a cloud: for each y, how many rows each of the frame's stands for. */
  weights?: number[][];
}

export interface Statistics {
  count: number;
  emptyCount: number;
  mean: number | null;
  /** Of a sample: it divides by n − 1. */
  sigma: number | null;
  min: number | null;
  max: number | null;
  /** A limit is null where there is none, and where its column has several values. */
  low: number | null;
  high: number | null;
  doLimitsVary: boolean;
  belowCount: number;
  aboveCount: number;
  cpk: number | null;
}

/** Its frame has a row for each bin that is not empty: its ends, its count, and the value that splits, if any. */
export interface HistogramDrawing extends AnyDrawing {
  kind: "histogram";
  /** What was counted. */
  column: Column;
  all: Statistics;
  /** One, with no value, unless the plot is split. */
  groups: (Curve & Statistics)[];
}

export type Drawing = CurveDrawing | HistogramDrawing;

/** The least of 1, 2, 5, 10, 20… that is `least` or more. */
export function roundStep(least: number): number {
  const exponent = Math.floor(Math.log10(least));
  const steps = [1, 2, 5, 10].map((digit) => Number(`${digit}e${exponent}`));
  return steps.find((step) => step >= least) ?? steps[3];
}

/** The columns of a SELECT's result as those of a table, whose INDEX numbers its rows from 1. */
export function columnsOfResult(selected: readonly RowColumn[]): Column[] {
  const names = uniqueNames(selected.map(({ name }) => name));
  return [
    { name: freeName("row", new Set(names)), dataType: "INT64", columnType: "INDEX", properties: { ...GENERATED } },
    ...selected.map((column, at): Column => ({ properties: {}, ...column, name: names[at], columnType: "NULLABLE" })),
  ];
}
