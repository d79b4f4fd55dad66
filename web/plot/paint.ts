// Draws a scene between uPlot's axes. uPlot's own series must share their x, and the curves of many files do not.
import type uPlot from "uplot";
import { cssColor, scaleOf } from "./options.ts";
import type { Mark, Scene, Trace } from "./scene.ts";

/** Lengths are in CSS pixels. */
const LINE_WIDTH = 1.25;
const POINT_RADIUS = 2.25;
/** With this much room for each, samples are marked on their line. */
const MARK_SPACE = 12;
const NARROWEST_GAP = 3;
const DASHES = [[], [7, 5], [1, 4], [9, 4, 1, 4]];
/** The corners of a square, a triangle and a diamond, for the patterns after the round one. */
const SHAPES = [
  [-1, -1, 1, -1, 1, 1, -1, 1],
  [0, -1.4, 1.3, 1, -1.3, 1],
  [0, -1.4, 1.4, 0, 0, 1.4, -1.4, 0],
];
/** More gaps than this are a column's habit, and shading them would cover the chart. */
const MOST_SHADED_GAPS = 50;
const FAINTEST_POINT = 0.22;
const DIMMED = 0.12;
/** The lines of more traces than this are translucent, so that the last do not hide the others. */
const MANY_TRACES = 24;
const FAINTEST_LINE = 0.25;

/** From a value to a pixel. */
export type Mapping = (value: number) => number;

interface Pen {
  context: CanvasRenderingContext2D;
  x: Mapping;
  y: Mapping;
  /** The chart's edges. */
  box: { left: number; top: number; right: number; bottom: number };
}

function boxOf({ bbox }: uPlot): Pen["box"] {
  const [left, top, width, height] = [bbox.left, bbox.top, bbox.width, bbox.height].map((px) => px / devicePixelRatio);
  return { left, top, right: left + width, bottom: top + height };
}

/** For x, or for the y axis at `axis`. */
export function mappingOf(plot: uPlot, axis?: number): Mapping {
  const { min, max } = plot.scales[axis === undefined ? "x" : scaleOf(axis)] as { min: number; max: number };
  const { left, right, top, bottom } = boxOf(plot);
  const [start, end] = axis === undefined ? [left, right] : [bottom, top];
  return (value) => start + ((value - min) / (max - min)) * (end - start);
}

function paintPoint({ context }: Pen, left: number, top: number, pattern: number): void {
  const corners = SHAPES[pattern - 1];
  context.beginPath();
  if (!corners) context.arc(left, top, POINT_RADIUS, 0, 2 * Math.PI);
  else for (let at = 0; at < corners.length; at += 2) context.lineTo(left + corners[at] * 2, top + corners[at + 1] * 2);
  context.fill();
}

function paintLine(pen: Pen, { xs, ys, pattern, longestStep }: Trace, marksSamples: boolean): void {
  const { context, x, y } = pen;
  const joins = (at: number): boolean => ys[at] != null && ys[at - 1] != null && xs[at] - xs[at - 1] <= longestStep;
  context.setLineDash(DASHES[pattern]);
  context.beginPath();
  for (const [at, value] of ys.entries())
    if (value !== null) context[joins(at) ? "lineTo" : "moveTo"](x(xs[at]), y(value));
  context.stroke();
  const isSparse = marksSamples && x(xs[xs.length - 1]) - x(xs[0]) >= MARK_SPACE * (xs.length - 1);
  // A line shows nothing of a sample that has a gap on both sides.
  for (const [at, value] of ys.entries())
    if (value !== null && (isSparse || !(joins(at) || joins(at + 1)))) paintPoint(pen, x(xs[at]), y(value), 0);
}

/** The more rows a point stands for, the stronger it is. */
function paintCloud(pen: Pen, { xs, ys, weights, pattern }: Trace, heaviest: number): void {
  const { context, x, y } = pen;
  const strongest = context.globalAlpha;
  for (const [at, value] of ys.entries()) {
    if (value === null || weights?.[at] === 0) continue;
    const density = weights ? Math.sqrt(weights[at] / heaviest) : 0.75;
    context.globalAlpha = strongest * (FAINTEST_POINT + (1 - FAINTEST_POINT) * density);
    if (weights && pattern === 0) context.fillRect(x(xs[at]) - 2, y(value) - 1.5, 4, 3);
    else paintPoint(pen, x(xs[at]), y(value), pattern);
  }
}

/** The bars of several traces stand side by side, in this `slot` of `slotCount`. */
function paintBars(
  { context, x, y }: Pen,
  { xs, ys }: Trace,
  base: number,
  room: number,
  slot: number,
  slotCount: number,
): void {
  const width = room / slotCount;
  for (const [at, value] of ys.entries())
    if (value !== null)
      context.fillRect(x(xs[at]) - room / 2 + slot * width, base, Math.max(1, width - 1), y(value) - base);
}

/** No bin is too low or too narrow to be seen: a single outlier is what a histogram is looked at for. */
function paintBins({ context, x, y, box }: Pen, { xs, ys, ends = [] }: Trace, isAlone: boolean): void {
  const strongest = context.globalAlpha;
  const outline = new Path2D();
  for (const [at, count] of ys.entries()) {
    const [left, right] = [x(xs[at]), Math.max(x(ends[at]), x(xs[at]) + 2)];
    const top = Math.min(y(count as number), box.bottom - 2);
    context.globalAlpha = strongest * (isAlone ? 0.85 : 0.14);
    context.fillRect(left, top, right - left - (isAlone && right - left > 4 ? 1 : 0), box.bottom - top);
    if (xs[at] !== ends[at - 1]) outline.moveTo(left, box.bottom);
    outline.lineTo(left, top);
    outline.lineTo(right, top);
    if (ends[at] !== xs[at + 1]) outline.lineTo(right, box.bottom);
  }
  context.globalAlpha = strongest;
  if (!isAlone) context.stroke(outline);
}

/** From the last value before each run of empty cells to the first after it. */
function gapsOf({ xs, ys }: Trace): [from: number, to: number][] {
  const gaps: [number, number][] = [];
  for (const [at, value] of ys.entries()) {
    if (value !== null) continue;
    if (ys[at - 1] !== null) gaps.push([xs[at - 1] ?? xs[at], xs[at]]);
    gaps[gaps.length - 1][1] = xs[at + 1] ?? xs[at];
  }
  return gaps;
}

/** A gap of a pixel or less would otherwise not be seen. */
function shadeGaps({ context, x, box }: Pen, trace: Trace): void {
  const gaps = gapsOf(trace);
  if (gaps.length > MOST_SHADED_GAPS || trace.ys.every((value) => value === null)) return;
  const strongest = context.globalAlpha;
  for (const [from, to] of gaps) {
    const width = Math.max(NARROWEST_GAP, x(to) - x(from));
    context.globalAlpha = strongest * (width > 2 * NARROWEST_GAP ? 0.07 : 0.25);
    context.fillRect((x(from) + x(to) - width) / 2, box.top, width, box.bottom - box.top);
  }
  context.globalAlpha = strongest;
}

/** `taken` has the right end of the last label on each line, so that labels of close marks stand below each other. */
function paintMark({ context, x, y, box }: Pen, { axis, at, label, isLimit }: Mark, taken: number[]): void {
  const color = cssColor(isLimit ? "var(--bad)" : "var(--muted)");
  const [left, top] = axis === "x" ? [x(at), box.top] : [box.left, y(at)];
  context.globalAlpha = 1;
  context.strokeStyle = color;
  context.setLineDash(isLimit ? [] : [4, 4]);
  context.beginPath();
  context.moveTo(left, top);
  context.lineTo(axis === "x" ? left : box.right, axis === "x" ? box.bottom : top);
  context.stroke();
  const { width } = context.measureText(label);
  const start = left + width + 8 > box.right ? left - width - 5 : left + 5;
  const free = taken.findIndex((end) => end < start - 4);
  const line = free < 0 ? taken.length : free;
  taken[line] = start + width;
  const baseline = axis === "x" ? top + 10 + 14 * line : Math.max(top - 5, box.top + 10);
  context.fillStyle = cssColor("var(--surface)");
  context.fillRect(start - 2, baseline - 10, width + 4, 13);
  context.fillStyle = color;
  context.fillText(label, start, baseline);
}

/** The room that each x has for its bars. */
function barRoom({ traces }: Scene, x: Mapping, box: Pen["box"]): number {
  const places = [...new Set(traces.flatMap(({ xs }) => xs))].sort((a, b) => a - b).map(x);
  return (
    0.8 *
    places.reduce((least, place, at) => Math.min(least, place - places[at - 1] || least), (box.right - box.left) / 4)
  );
}

/** With `focus`, the traces of the legend's other entries are dimmed. */
export function paint(plot: uPlot, scene: Scene, focus?: number): void {
  const { traces, style, legend } = scene;
  const [context, box, x] = [plot.ctx, boxOf(plot), mappingOf(plot)];
  const pens = scene.ys.map((_, axis): Pen => ({ context, box, x, y: mappingOf(plot, axis) }));
  const colors = legend.map(({ color }) => cssColor(color));
  const heaviest = traces.reduce((most, { weights = [] }) => weights.reduce((a, b) => Math.max(a, b), most), 1);
  const room = style === "bars" ? barRoom(scene, x, box) : 0;
  const isCrowded = traces.length > MANY_TRACES && !scene.isOneCurve;
  const sizes = legend.map(() => 0);
  for (const { entry } of traces) sizes[entry]++;
  // The few curves of one colour, such as the units that failed, are drawn last, and are not hidden by the many.
  const ordered = [...traces.entries()].sort(([, a], [, b]) => sizes[b.entry] - sizes[a.entry]);
  const crowdOf = ({ entry }: Trace): number => (legend.length > MANY_TRACES ? traces.length : sizes[entry]);
  const strengthOf = (trace: Trace): number =>
    isCrowded && style === "lines" ? Math.max(FAINTEST_LINE, Math.min(1, Math.sqrt(MANY_TRACES / crowdOf(trace)))) : 1;
  context.save();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.beginPath();
  context.rect(box.left - 3, box.top - 3, box.right - box.left + 6, box.bottom - box.top + 6);
  context.clip();
  Object.assign(context, { lineWidth: LINE_WIDTH, lineJoin: "bevel", lineCap: "round", textAlign: "left" });
  Object.assign(context, { textBaseline: "alphabetic", font: `11px ${getComputedStyle(document.body).fontFamily}` });
  context.setLineDash([]);
  for (const [position, trace] of ordered) {
    const strength = strengthOf(trace);
    const pen = pens[trace.axis];
    context.strokeStyle = colors[trace.entry];
    context.fillStyle = colors[trace.entry];
    context.globalAlpha = focus === undefined ? strength : focus === trace.entry ? 1 : strength * DIMMED;
    if (style === "bins") paintBins(pen, trace, traces.length === 1);
    else if (style === "points") paintCloud(pen, trace, heaviest);
    else if (style === "bars") {
      paintBars(pen, trace, scene.ys[trace.axis].isLog ? box.bottom : pen.y(0), room, position, traces.length);
    } else {
      if (!isCrowded) shadeGaps(pen, trace);
      paintLine(pen, trace, !isCrowded);
    }
  }
  const taken: number[] = [];
  for (const mark of scene.marks.toSorted((a, b) => a.at - b.at)) paintMark(pens[0], mark, taken);
  context.restore();
}
