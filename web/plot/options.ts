// uPlot's part of a chart: the axes and the grid.
import uPlot from "uplot";
import { clip } from "../../table/errors.ts";
import { logAxis, TICK_SPACE } from "./log-axis.ts";
import type { Axis, Scene } from "./scene.ts";

const DAY_MS = 86_400_000;
const LETTER_WIDTH = 6.5;
const NARROWEST_TICK = 60;
const LONGEST_CATEGORY = 24;
const WHOLE_STEPS = Array.from({ length: 19 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat();

/** The name of the scale of the y axis at this position. */
export function scaleOf(axis: number): string {
  return `y${axis}`;
}

/** A canvas cannot read a custom property. */
export function cssColor(color: string): string {
  return color.startsWith("var(") ? getComputedStyle(document.body).getPropertyValue(color.slice(4, -1)) : color;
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

function scaleTicks({ isLog, isWhole }: Axis, axis: "x" | "y"): uPlot.Axis {
  return isLog ? logAxis(axis) : { values: numberTicks, ...(isWhole && { incrs: WHOLE_STEPS }) };
}

function xTicks(present: () => Scene): uPlot.Axis {
  const { x } = present();
  if (x.isTime) return { values: timeTicks, size: 38 };
  if (!x.categories) return scaleTicks(x, "x");
  const nameAt = (place: number): string => clip(present().x.categories?.get(place) ?? "", LONGEST_CATEGORY);
  const places = (): number[] => [...(present().x.categories?.keys() ?? [])];
  return {
    incrs: WHOLE_STEPS,
    values: (_, ticks) => ticks.map(nameAt),
    space: () => 12 + LETTER_WIDTH * places().reduce((longest, place) => Math.max(longest, nameAt(place).length), 1),
  };
}

/** Equal for two scenes that one uPlot can show, with only its ranges changed. */
export function shapeOf({ x, ys, style }: Scene): string {
  const axes = [x, ...ys].map(({ label, isLog, isWhole, color }) => [label, isLog, isWhole, color]);
  return JSON.stringify([axes, style === "bins", x.isTime, x.categories !== undefined]);
}

/** In the page's present colours. `present` gives the scene, whose shape stays the same. */
export function chartOptions(present: () => Scene): Omit<uPlot.Options, "width" | "height"> {
  const { x, ys, style } = present();
  const { fontFamily } = getComputedStyle(document.body);
  const axis = {
    stroke: cssColor("var(--muted)"),
    font: `11px ${fontFamily}`,
    labelFont: `500 12px ${fontFamily}`,
    labelSize: 20,
    gap: 6,
    ticks: { show: false },
    grid: { stroke: cssColor("var(--line-soft)"), width: 1 },
  };
  const yAxes = ys.map(
    (y, at): uPlot.Axis => ({
      ...axis,
      ...(y.color && { stroke: cssColor(y.color) }),
      ...scaleTicks(y, "y"),
      scale: scaleOf(at),
      side: at === 0 ? 3 : 1,
      grid: { ...axis.grid, show: at === 0 },
      label: clip(y.label, 36) || undefined,
      space: TICK_SPACE.y,
      size: (_, ticks) => 14 + 7 * Math.max(2, ...(ticks ?? []).map((tick) => tick.length)),
    }),
  );
  const xSpace: uPlot.Axis.Space = (_, _axis, _from, _to, width) =>
    Math.min(TICK_SPACE.x, Math.max(NARROWEST_TICK, width / 4));
  const binRange: uPlot.Range.Function = (_, low, high) => [low, high + (high - low) / 6 || 1];
  return {
    ms: 1,
    tzDate: (time) => uPlot.tzDate(new Date(time), "Etc/UTC"),
    padding: [8, ys.length > 1 ? 0 : 32, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { time: x.isTime === true, range: (_, from, to) => [from, to] },
      ...(style === "bins" && { [scaleOf(0)]: { range: binRange } }),
    },
    series: [{}, ...ys.map((_, at) => ({ scale: scaleOf(at), paths: () => null, points: { show: false } }))],
    axes: [{ ...axis, label: x.label, space: xSpace, size: 26, ...xTicks(present) }, ...yAxes],
  };
}
