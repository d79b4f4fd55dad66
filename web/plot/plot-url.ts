// A plot as the parameters of a URL, and back.
import { type Limits, PLOT_KINDS, PLOT_STYLES, type Plot, type PlotSource, STATISTICS } from "../../table/plot.ts";
import { DECIMATION_METHODS } from "../../table/query.ts";
import type { Column } from "../../table/schema.ts";
import { href, type Params } from "../kit/route.ts";
import { filterParams, filtersIn } from "../tables/filters.tsx";
import { datasetIn } from "./plottable.ts";
import { isTime } from "./terms.ts";

const DEFAULT_INTERVALS = 1000;

/** A number, with a point or a comma, or else a column's name. */
function limitOf(text: string | null): Limits["low"] {
  if (!text?.trim()) return undefined;
  const value = Number(text.replace(/^([^.,]*),(?!\d{3}$)/, "$1."));
  return Number.isFinite(value) ? value : text;
}

/** `params` must name x and y. */
export function plotIn(params: URLSearchParams, columns: readonly Column[]): Plot {
  const oneOf = <Value>(values: readonly Value[], name: string): Value | undefined =>
    values.find((value) => value === params.get(name));
  const x = params.get("x") ?? "";
  const [from, to] = params.getAll("zoom").map(Number);
  const [low, high] = [limitOf(params.get("low")), limitOf(params.get("high"))];
  return {
    kind: oneOf(PLOT_KINDS, "kind"),
    x,
    y: params.getAll("y"),
    filters: filtersIn(params),
    search: params.get("search") ?? undefined,
    files: params.has("file") ? params.getAll("file") : undefined,
    split: params.get("split") ?? undefined,
    method: oneOf(DECIMATION_METHODS, "method") ?? "MAX_MIN",
    intervals: Number(params.get("intervals")) || DEFAULT_INTERVALS,
    style: oneOf(PLOT_STYLES, "style") ?? "lines",
    log: (["x", "y"] as const).filter((axis) => params.getAll("log").includes(axis)),
    lastMs: (isTime(columns.find(({ name }) => name === x)) && Number(params.get("last"))) || undefined,
    zoom: from < to ? [from, to] : undefined,
    isAligned: params.has("align") || undefined,
    statistic: oneOf(STATISTICS, "statistic"),
    limits: low === undefined && high === undefined ? undefined : { low, high },
    bins: Number(params.get("bins")) || undefined,
  };
}

function paramsOf({ filters, files, intervals, lastMs, zoom, isAligned, limits, bins, ...texts }: Plot): Params {
  return {
    ...texts,
    ...filterParams(filters),
    file: files,
    intervals: String(intervals),
    last: lastMs?.toString(),
    zoom: zoom?.map(String),
    align: isAligned ? "1" : undefined,
    low: limits?.low?.toString(),
    high: limits?.high?.toString(),
    bins: bins?.toString(),
  };
}

/** The plot in its source's view, where it can be zoomed and changed. */
export function plotUrl(source: PlotSource, plot: Plot, others: Params = {}): string {
  const params = { ...paramsOf(plot), ...others };
  if (source.sql !== undefined) return href(["sql"], { q: source.sql, view: "plot", ...params });
  const dataset = datasetIn(source);
  return href(dataset === undefined ? ["tables", source.tableId, "plot"] : ["datasets", dataset], params);
}
