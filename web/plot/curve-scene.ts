import { counted } from "../../table/errors.ts";
import type { CurveDrawing } from "../../table/plot.ts";
import { type Column, isRowNumber } from "../../table/schema.ts";
import { labelOf, shownText, unitBesideName, unitOf } from "../kit/columns.ts";
import { toLog } from "./log-axis.ts";
import type { PlotData } from "./plot-data.ts";
import { type Axis, colorOf, type Mark, numberText, rangeOf, type Scene, type Trace } from "./scene.ts";
import { coordinateOf, isTime } from "./terms.ts";
import { shareAxes } from "./y-axes.ts";

type Data = PlotData<CurveDrawing>;

/** A step in time is a pause if it is this many times as long as nine in ten of the others. */
const PAUSE = 10;
const FEWEST_STEPS = 20;
const PATTERN_NAMES = { lines: ["solid", "dashed", "dotted", "dash-dot"], others: ["●", "■", "▲", "◆"] };

/** Each curve's first row, and the one after its last. */
function boundsOf({ curves }: Data): [start: number, end: number][] {
  let end = 0;
  return curves.map(({ rowCount }) => {
    end += rowCount;
    return [end - rowCount, end];
  });
}

/** Whether each file begins where another has ended, as a logger's do. They are then one curve to the eye. */
function followEachOther(data: Data): boolean {
  const spans = boundsOf(data).map(([start, end]) => [data.places[start], data.places[end - 1]]);
  const sorted = spans.sort(([a], [b]) => a - b);
  return !data.plot.files?.length && sorted.every(([start], at) => at === 0 || start > sorted[at - 1][1]);
}

/** For each curve, the name of those that share its colour. None if the colours are the columns'. */
function groupsOf(data: Data): string[] | undefined {
  const { curves, plot, columns } = data;
  const split = columns[1 + plot.y.length];
  if (plot.split !== undefined) return curves.map(({ value }) => (value == null ? "null" : shownText(value, split)));
  const areFiles = curves.length > 0 && curves[0].file !== undefined;
  const isOne = followEachOther(data) || (curves.length === 1 && plot.y.length > 1);
  return areFiles && !isOne ? curves.map(({ file }) => file as string) : undefined;
}

/** Decimation may keep rows from the far ends of two neighbouring intervals, which is no pause. */
function longestStepOf(places: readonly number[], intervalWidth = 0): number {
  const steps = places.flatMap((place, at) => (at > 0 && place > places[at - 1] ? place - places[at - 1] : []));
  if (steps.length < FEWEST_STEPS) return Number.POSITIVE_INFINITY;
  return Math.max(2 * intervalWidth, PAUSE * steps.sort((a, b) => a - b)[Math.floor(steps.length * 0.9)]);
}

function xAxisOf({ axis, columns: [x], plot, extent, places, frame, isByFile }: Data): Scene["x"] {
  const isLog = axis === "number" && plot.log?.includes("x") === true;
  if (axis === "category") {
    const categories = new Map(places.map((place, row) => [place, frame.data[row][0] ?? "null"]));
    return { label: x.name, isLog, range: extent && [extent[0] - 0.5, extent[1] + 0.5], isWhole: true, categories };
  }
  const unit = isTime(x) ? " (s)" : unitBesideName(x) ? ` (${unitOf(x)})` : "";
  const aligned = isRowNumber(x) ? "rows from the start" : `${x.name} from the start${unit}`;
  return {
    label: plot.isAligned && !isByFile ? aligned : labelOf(x),
    isLog,
    isTime: axis === "time",
    isWhole: x.dataType.startsWith("INT"),
    range: extent && isLog ? [Math.log10(extent[0]), Math.log10(extent[1])] : extent,
  };
}

function marksOf({ plot: { limits = {}, log } }: Data): Mark[] {
  return Object.entries(limits).flatMap(([name, limit]) => {
    const at = typeof limit !== "number" ? null : log?.includes("y") ? toLog(limit) : limit;
    return at === null ? [] : { axis: "y", at, label: `${name === "low" ? "Lower" : "Upper"} ${limit}`, isLimit: true };
  });
}

function notesOf({ emptyCounts, hidesValues, leftOut, columns, curves, isByFile }: Data): string[] {
  const empties = emptyCounts.flatMap((count, at) =>
    count === 0 ? [] : `${counted(count, isByFile ? "file" : "row")} without ${columns[at + 1].name}`,
  );
  const more = leftOut.curves + leftOut.files;
  const kept = curves[0]?.file === undefined ? "first" : "last";
  return [
    ...(empties.length > 2 ? [`${empties.length} columns have empty cells`] : empties),
    ...(hidesValues ? ["Values of 0 or less are not drawn"] : []),
    ...(more > 0
      ? [`Only the ${kept} ${counted(curves.length, "curve")} are drawn, and ${counted(more, "other")} left out`]
      : []),
  ];
}

export function curveScene(data: Data): Scene {
  const { columns, frame, plot, places, weights } = data;
  const ys = columns.slice(1, 1 + plot.y.length);
  const x = xAxisOf(data);
  const isLog = plot.log?.includes("y") === true;
  const plain = ys.map((column, at) => frame.data.map((row) => coordinateOf(row[at + 1], column)));
  const values = isLog ? plain.map((list) => list.map(toLog)) : plain;
  const axes = shareAxes(ys.map((column, at) => ({ unit: unitOf(column), range: rangeOf([plain[at]]) })));

  const groups = groupsOf(data);
  const labels = groups ? [...new Set(groups)] : ys.map(labelOf);
  const legend = labels.map((label, at) => ({ label, color: colorOf(at, labels.length) }));
  const hasPatterns = groups !== undefined && ys.length > 1;
  const patterns = plot.style === "lines" ? PATTERN_NAMES.lines : PATTERN_NAMES.others;
  const traces = boundsOf(data).flatMap(([start, end], curve) => {
    const xs = x.isLog ? places.slice(start, end).map(Math.log10) : places.slice(start, end);
    const hasPauses = isTime(columns[0]) && !data.isByFile && !x.isLog;
    const longestStep = hasPauses ? longestStepOf(xs, data.intervalWidth) : Number.POSITIVE_INFINITY;
    return ys.map(
      (_, at): Trace => ({
        xs,
        ys: values[at].slice(start, end),
        weights: weights?.[at].slice(start, end),
        firstRow: start,
        axis: axes.findIndex((members) => members.includes(at)),
        entry: groups ? labels.indexOf(groups[curve]) : at,
        pattern: hasPatterns ? at % patterns.length : 0,
        longestStep,
      }),
    );
  });

  const marks = marksOf(data);
  function axisOf(members: number[], position: number): Axis {
    const reaches = [...(position === 0 ? marks.map(({ at }) => at) : []), plot.style === "bars" && !isLog ? 0 : null];
    const names = members.map((at) => labelOf(ys[at])).join(", ");
    return {
      label: members.length === 1 ? names : (unitOf(ys[members[0]]) ?? (axes.length > 1 ? names : "")),
      isLog,
      range: rangeOf([...members.map((at) => values[at]), reaches]),
      color: !groups && axes.length > 1 && members.length === 1 ? legend[members[0]].color : undefined,
    };
  }
  const textOf = (column: Column, cell: string | null): string =>
    cell === null ? "null" : `${shownText(cell, column)} ${unitOf(column) ?? ""}`;
  const key = hasPatterns ? ys.map((column, at) => `${column.name}: ${patterns[at % patterns.length]}`) : [];
  return {
    title: `${ys.map(labelOf).join(", ")} against ${x.label}`,
    x,
    ys: axes.map(axisOf),
    style: plot.style,
    traces,
    legend,
    marks,
    notes: [...key, ...notesOf(data)],
    isOneCurve: plot.style === "lines" && (data.curves.length === 1 || !groups),
    read(row) {
      const [title, ...texts] = columns.map((column, at) => textOf(column, frame.data[row][at]));
      const lines = texts.map((text, at) => ({
        name: columns[at + 1].name,
        text,
        color: groups ? undefined : legend[at]?.color,
      }));
      const isAligned = plot.isAligned && !data.isByFile && !x.categories;
      return { title, lines: isAligned ? [{ name: x.label, text: numberText(places[row]) }, ...lines] : lines };
    },
  };
}
