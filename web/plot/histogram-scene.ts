import { counted } from "../../table/errors.ts";
import type { HistogramDrawing } from "../../table/plot.ts";
import { labelOf, shownText } from "../kit/columns.ts";
import { grouped } from "../kit/text.tsx";
import type { PlotData } from "./plot-data.ts";
import { colorOf, type Mark, rangeOf, type Scene, type Trace } from "./scene.ts";

type Data = PlotData<HistogramDrawing>;

/** On a logarithmic axis, bars start here, so that a count of 1 has some height. */
const LOG_FLOOR = Math.log10(0.5);

export function groupNames({ groups, columns, column }: Data): string[] {
  return groups.map(({ value }) =>
    value === undefined ? labelOf(column) : value === null ? "null" : shownText(value, columns[3]),
  );
}

function marksOf({ all: { low, high, mean } }: Data): Mark[] {
  const marks = [
    { at: low, label: `Lower ${low}`, isLimit: true },
    { at: high, label: `Upper ${high}`, isLimit: true },
    { at: mean, label: "Mean", isLimit: false },
  ];
  return marks.flatMap(({ at, ...rest }) => (at === null ? [] : { axis: "x", at, ...rest }));
}

function notesOf({ all, leftOut, groups, isByFile }: Data): string[] {
  return [
    all.emptyCount > 0 && `${counted(all.emptyCount, isByFile ? "file" : "row")} without a value`,
    all.doLimitsVary && "The limits differ from row to row",
    leftOut.curves > 0 &&
      `Only ${counted(groups.length, "group")} are drawn, and ${counted(leftOut.curves, "other")} left out`,
  ].filter((note) => note !== false);
}

export function histogramScene(data: Data): Scene {
  const { frame, groups, column, extent, plot, isByFile } = data;
  const isLog = plot.log?.includes("y") === true;
  const legend = groupNames(data).map((label, at) => ({ label, color: colorOf(at, groups.length) }));
  let end = 0;
  const traces = groups.map(({ rowCount }, entry): Trace => {
    const firstRow = end;
    end += rowCount;
    const [xs, ends, counts] = [0, 1, 2].map((at) => frame.data.slice(firstRow, end).map((row) => Number(row[at])));
    const ys = isLog ? counts.map(Math.log10) : counts;
    return { xs, ends, ys, firstRow, axis: 0, entry, pattern: 0, longestStep: 0 };
  });
  const counting = isByFile ? "files" : "rows";
  const margin = extent ? (extent[1] - extent[0]) / 50 : 0;
  return {
    title: `Histogram of ${labelOf(column)}`,
    x: { label: labelOf(column), isLog: false, range: extent && [extent[0] - margin, extent[1] + margin] },
    ys: [
      {
        label: counting,
        isLog,
        isWhole: true,
        range: rangeOf([[isLog ? LOG_FLOOR : 0], ...traces.map(({ ys }) => ys)]),
      },
    ],
    style: "bins",
    traces,
    legend,
    marks: marksOf(data),
    notes: notesOf(data),
    isOneCurve: true,
    read(row) {
      const [from, to] = frame.data[row];
      const lines = traces.flatMap(({ xs, firstRow, entry }) => {
        const at = xs.indexOf(Number(from));
        const { label, color } = legend[entry];
        return at < 0 ? [] : { name: label, color, text: grouped(Number(frame.data[firstRow + at][2])) };
      });
      return { title: `From ${from}, below ${to}`, lines };
    },
  };
}
