import { counted } from "../../table/errors.ts";
import type { Drawing, Plot, PlotSource } from "../../table/plot.ts";
import type { Frame } from "../../table/stored.ts";
import { readDrawing } from "../http/plots.ts";
import { type Loading, useLoad, useOnChange } from "../kit/load.ts";
import { grouped } from "../kit/text.tsx";

/** A drawing, with the plot that it answers. */
export type PlotData<Kind = Drawing> = Kind & { plot: Plot; frame: Frame };

/** Read again whenever `version` is another object. */
export function usePlotData(source: PlotSource, plot: Plot, version: unknown): Loading<PlotData> {
  const loading = useLoad(async (signal) => ({ ...(await readDrawing(source, plot, signal)), plot }), [source, plot]);
  useOnChange(version, loading.refresh);
  return loading;
}

export function describeRows(data: PlotData): string {
  const { frame, totalCount, isByFile, leftOut, plot } = data;
  const total = counted(totalCount, !isByFile ? "row" : plot.split === undefined ? "file" : "value");
  const isAll = leftOut.curves + leftOut.files === 0;
  if (data.kind === "histogram") return `${total} counted`;
  if (frame.data.length >= totalCount) return totalCount > 1 ? `${isAll ? "All " : ""}${total} drawn` : total;
  return data.weights ? `The density of ${total}` : `Decimated to ${grouped(frame.data.length)} of ${total}`;
}
