// uPlot is given the logarithms, on a linear scale, so that zooming and panning need no second form.

import type uPlot from "uplot";
import { roundStep } from "../../table/plot.ts";

/** The narrowest stretch of an axis whose ticks still differ. */
export const FINEST_LOG_SPAN = 1e-10;
/** The least room for each tick, in pixels. */
export const TICK_SPACE = { x: 110, y: 36 };

/** Zero and below lie nowhere. */
export function toLog(value: number | null): number | null {
  return value !== null && value > 0 ? Math.log10(value) : null;
}

export function fromLog(place: number): number {
  return Number((10 ** place).toPrecision(13));
}

function multiples(step: number, from: number, to: number): number[] {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, at) => (first + at) * step);
}

/** About `count` ticks between two logarithms: at powers of ten, at 1, 2 and 5, or within a decade at even steps. */
export function logTicks(from: number, to: number, count: number): number[] {
  const span = to - from;
  if (span < 1) return multiples(roundStep((10 ** to - 10 ** from) / count), 10 ** from, 10 ** to).map(Math.log10);
  if (span * 3 > count) return multiples(Math.ceil(span / count), from, to);
  const ticks = multiples(1, from - 1, to).flatMap((power) => [1, 2, 5].map((digit) => power + Math.log10(digit)));
  return ticks.filter((tick) => tick >= from && tick <= to);
}

function tickText(place: number): string {
  const value = fromLog(place);
  return value >= 1e-3 && value < 1e7
    ? value.toLocaleString("en-US", { maximumFractionDigits: 20 })
    : value.toExponential();
}

export function logAxis(axis: "x" | "y"): Pick<uPlot.Axis, "splits" | "values"> {
  return {
    splits: ({ bbox }, _, from, to) => {
      const length = (axis === "x" ? bbox.width : bbox.height) / devicePixelRatio;
      return logTicks(from, to, Math.max(3, length / TICK_SPACE[axis]));
    },
    values: (_, ticks) => ticks.map(tickText),
  };
}
