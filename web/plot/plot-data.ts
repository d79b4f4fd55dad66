import type { Plot } from "../../api/page/types.ts";
import { counted } from "../../table/errors.ts";
import type { Filter } from "../../table/query.ts";
import { type Column, positionOf } from "../../table/schema.ts";
import type { Frame, Table } from "../../table/stored.ts";
import { readDecimated, readRows } from "../http/tables.ts";
import { type Loading, useLoad, useOnChange } from "../kit/load.ts";
import { grouped } from "../kit/text.tsx";
import { decimatedQuery } from "./query.ts";

export interface PlotData {
  /** The plot that these rows answer, with filters for the stretch of x that it shows. */
  plot: Plot;
  /** x, and then each y. */
  columns: Column[];
  frame: Frame;
  /** How many rows the frame's were chosen from. */
  totalRowCount: number;
  /** With no more rows than intervals, only those with nothing to draw are left out. */
  isDecimated: boolean;
}

/** The filters that a logarithmic x, or a window on the newest rows, stands for. */
async function stretchOf(table: Table, { x, filters, log, lastMs }: Plot, signal: AbortSignal): Promise<Filter[]> {
  if (log?.includes("x")) return [{ column: x, operation: "GREATER_THAN", value: "0" }];
  if (lastMs === undefined) return [];
  const query = { columns: [x], filters, orderBy: [{ column: x, descending: true }], take: 1 };
  const newest = (await readRows(table.id, query, signal)).frame.data[0]?.[0];
  if (!newest) return [];
  return [{ column: x, operation: "GREATER_THAN_EQUALS", value: new Date(Date.parse(newest) - lastMs).toISOString() }];
}

async function readPlot(table: Table, asked: Plot, signal: AbortSignal): Promise<PlotData> {
  const plot = { ...asked, filters: [...asked.filters, ...(await stretchOf(table, asked, signal))] };
  const { x, y, filters } = plot;
  const columns = [x, ...y].map((name) => table.columns[positionOf(table.columns, name)]);
  const [frame, { totalRowCount }] = await Promise.all([
    readDecimated(table.id, decimatedQuery(plot), signal),
    filters.length > 0
      ? readRows(table.id, { columns: [x], filters, take: 0 }, signal)
      : { totalRowCount: table.rowCount },
  ]);
  return { plot, columns, frame, totalRowCount, isDecimated: totalRowCount > plot.intervals };
}

/** A plot's rows, read again when the table's change. */
export function usePlotData(table: Table, plot: Plot): Loading<PlotData> {
  const loading = useLoad((signal) => readPlot(table, plot, signal), [table.id, plot]);
  useOnChange(table, loading.refresh);
  return loading;
}

export function describeRows({ frame: { data }, totalRowCount, isDecimated }: PlotData): string {
  const total = counted(Math.max(totalRowCount, data.length), "row");
  if (data.length >= totalRowCount) return totalRowCount > 1 ? `All ${total} drawn` : total;
  const portion = `${grouped(data.length)} of ${total}`;
  return isDecimated ? `Decimated to ${portion}` : `Values in ${portion}`;
}
