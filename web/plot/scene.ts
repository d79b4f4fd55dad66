// What a chart shows, whatever kind of plot it is of. On a logarithmic axis, every position here is the logarithm.
import type { Plot, Range } from "../../table/plot.ts";

const PALETTE_SIZE = 8;

/** One y column of one curve, or one group's bins. */
export interface Trace {
  xs: number[];
  ys: (number | null)[];
  /** For bins: where each ends. */
  ends?: number[];
  /** For a cloud: how many rows each point stands for. */
  weights?: number[];
  /** The row of the frame that its first point is. */
  firstRow: number;
  axis: number;
  /** Its entry in the legend. */
  entry: number;
  /** Tells apart the columns of curves that have one colour. 0 is a solid line, or a round point. */
  pattern: number;
  /** A longer step in x is a time in which nothing was recorded, and no line crosses it. */
  longestStep: number;
}

export interface Axis {
  label: string;
  isLog: boolean;
  /** None if nothing is on it. */
  range?: Range;
  /** Whether its ticks are whole numbers. */
  isWhole?: boolean;
  color?: string;
}

/** A line across the chart, at a limit or a mean. */
export interface Mark {
  axis: "x" | "y";
  at: number;
  label: string;
  isLimit: boolean;
}

export interface Reading {
  title: string;
  lines: { name: string; text: string; color?: string }[];
}

export interface Scene {
  /** The picture in words. */
  title: string;
  x: Axis & { isTime?: boolean; categories?: Map<number, string> };
  ys: Axis[];
  style: Plot["style"] | "bins";
  traces: Trace[];
  legend: { label: string; color: string }[];
  marks: Mark[];
  /** What the picture would otherwise hide. */
  notes: string[];
  /** Whether x alone says which row the pointer is at. */
  isOneCurve: boolean;
  read(row: number): Reading;
}

/** A CSS colour. More than the palette has run from blue to red in their order, which shows a drift. */
export function colorOf(at: number, count: number): string {
  return count <= PALETTE_SIZE ? `var(--series-${at})` : `hsl(${Math.round(250 - (250 * at) / (count - 1))} 68% 48%)`;
}

export function rangeOf(lists: readonly (readonly (number | null)[])[]): Range | undefined {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const values of lists)
    for (const value of values) {
      if (value === null) continue;
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
  return low <= high ? [low, high] : undefined;
}

/** A computed number, without the digits that are only rounding. */
export function numberText(value: number, digits = 12): string {
  return String(Number(value.toPrecision(digits)));
}
