import uPlot from "uplot";
import type { Plot } from "../../api/page/types.ts";
import { clip } from "../../table/errors.ts";
import type { Column } from "../../table/schema.ts";
import { labelOf, unitOf } from "../kit/columns.ts";
import { logAxis, TICK_SPACE } from "./log-axis.ts";

/** What a plot says of how its rows are drawn. */
export type Appearance = Pick<Plot, "style" | "log">;

const SERIES_COLORS = 8;
const DAY_MS = 86_400_000;
/** With this much room for each, samples are marked on their line. */
const MARK_SPACE = 12;

/** The name of the custom property that holds a series' colour. */
export function colorOf(series: number): string {
  return `--series-${series % SERIES_COLORS}`;
}

function numberTicks(_: uPlot, ticks: number[]): string[] {
  const size = Math.max(...ticks.map(Math.abs));
  return ticks.map((tick) => {
    const value = Number(tick.toPrecision(15));
    if (value === 0) return "0";
    const isPlain = size >= 1e-3 && size < 1e10;
    return isPlain ? value.toLocaleString("en-US", { maximumFractionDigits: 20 }) : value.toExponential();
  });
}

function timeTicks(_: uPlot, ticks: number[], _axis: number, _space: number, step: number): string[] {
  const parts = ticks.map((tick) => new Date(tick).toISOString().split("T"));
  return parts.map(([day, clock], at) => {
    if (step >= DAY_MS) return day;
    const shown = clock.slice(0, step >= 60_000 ? 5 : step >= 1000 ? 8 : 12);
    return day === parts[at - 1]?.[0] ? shown : `${shown}\n${day}`;
  });
}

/** A line shows nothing of a sample that has a gap on both sides. */
function lonePoints({ data }: uPlot, series: number, isMarked: boolean): number[] | null {
  const values = data[series] as (number | null)[];
  if (isMarked) return null;
  return [...values.keys()].filter((at) => values[at] !== null && values[at - 1] == null && values[at + 1] == null);
}

/** Series, scales and axes in the page's present colours. Each unit gets a y axis. */
export function chartOptions(
  x: Column,
  ys: readonly Column[],
  { style, log = [] }: Appearance,
): Pick<uPlot.Options, "series" | "axes" | "tzDate" | "ms" | "padding"> {
  const css = getComputedStyle(document.body);
  const color = (name: string): string => css.getPropertyValue(name);
  const axis = {
    stroke: color("--muted"),
    font: `11px ${css.fontFamily}`,
    labelFont: `500 12px ${css.fontFamily}`,
    labelSize: 20,
    gap: 6,
    ticks: { show: false },
    grid: { stroke: color("--line-soft"), width: 1 },
  };
  const scaleOf = (column: Column): string => `y ${unitOf(column) ?? ""}`;
  const scales = [...new Set(ys.map(scaleOf))];
  const yAxes = scales.map((scale, at): uPlot.Axis => {
    const members = ys.filter((column) => scaleOf(column) === scale);
    const isAlone = members.length === 1;
    return {
      ...axis,
      ...(isAlone && scales.length > 1 && { stroke: color(colorOf(ys.indexOf(members[0]))) }),
      scale,
      side: at === 0 ? 3 : 1,
      grid: { ...axis.grid, show: at === 0 },
      label: isAlone ? clip(labelOf(members[0]), 36) : unitOf(members[0]),
      space: TICK_SPACE.y,
      ...(log.includes("y") ? logAxis("y") : { values: numberTicks }),
      size: (_, ticks) => 14 + 7 * Math.max(2, ...(ticks ?? []).map((tick) => tick.length)),
    };
  });
  const isTime = x.dataType === "TIMESTAMP";
  const series = ys.map((column, at): uPlot.Series => {
    const stroke = color(colorOf(at));
    const points = { stroke, fill: stroke, size: 5, width: 0 };
    const common = { scale: scaleOf(column), stroke, width: 1.25 };
    return style === "points"
      ? { ...common, paths: () => null, points: { ...points, size: 4, show: true } }
      : { ...common, points: { ...points, space: MARK_SPACE, filter: lonePoints } };
  });
  const xAxis = {
    ...axis,
    label: labelOf(x),
    space: TICK_SPACE.x,
    size: isTime ? 38 : 26,
    ...(log.includes("x") ? logAxis("x") : { values: isTime ? timeTicks : numberTicks }),
  };
  return {
    ms: 1,
    tzDate: (time) => uPlot.tzDate(new Date(time), "Etc/UTC"),
    padding: [8, scales.length > 1 ? 0 : 32, 0, 0],
    series: [{}, ...series],
    axes: [xAxis, ...yAxes],
  };
}
