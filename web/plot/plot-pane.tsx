import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Plot } from "../../api/page/types.ts";
import { clip } from "../../table/errors.ts";
import { DECIMATION_METHODS, type Filter } from "../../table/query.ts";
import type { Table } from "../../table/stored.ts";
import { pinPanel } from "../http/panels.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { useLoad } from "../kit/load.ts";
import { go, href, route, setParams } from "../kit/route.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { Chart } from "./chart.tsx";
import { PlotControls } from "./controls.tsx";
import { describeRows, usePlotData } from "./plot-data.ts";
import { isNumeric, type Range, rangeFilters } from "./query.ts";
import { type Axes, suggestAxes } from "./suggest.ts";

const DEFAULT_INTERVALS = 1000;
const LONGEST_TITLE = 200;

const NOTHING_TO_PLOT = (
  <Empty icon="plot" title="Nothing to plot">
    <p>Beside its INDEX, this table has no column of numbers.</p>
  </Empty>
);

interface Props {
  table: Table;
  filters: Filter[];
}

function PinButton({ table, plot, isZoomed }: { table: Table; plot: Plot; isZoomed: boolean }): VNode {
  const [title, setTitle] = useState<string>();
  async function pin(): Promise<void> {
    await pinPanel({ tableId: table.id, title: title ?? "", plot });
    go(href(["dashboard"]));
  }
  return (
    <>
      <Button icon="pin" onClick={() => setTitle(clip(`${table.name}: ${plot.y.join(", ")}`, LONGEST_TITLE))}>
        Pin to dashboard
      </Button>
      {title !== undefined && (
        <Dialog title="Pin to the dashboard" verb="Pin" onSubmit={pin} onClose={() => setTitle(undefined)}>
          <label class="field">
            Title
            <input required maxLength={LONGEST_TITLE} value={title} onInput={(e) => setTitle(e.currentTarget.value)} />
          </label>
          <p class="muted">
            {isZoomed
              ? "The panel stays on this zoom. Reset it first if the panel is to follow new rows."
              : "The panel keeps these columns and filters, and follows new rows."}{" "}
            Everyone who opens the page sees it.
          </p>
        </Dialog>
      )}
    </>
  );
}

/** The plot and the zoom that a URL asks for. */
function plotIn(params: URLSearchParams, { table, filters }: Props, suggested: Axes): { plot: Plot; range?: Range } {
  const x = params.get("x") ?? suggested.x;
  const xColumn = table.columns.find(({ name }) => name === x);
  const isTime = xColumn?.dataType === "TIMESTAMP";
  const log = (["x", "y"] as const).filter((axis) => params.getAll("log").includes(axis) && !(axis === "x" && isTime));
  const [from, to] = params.getAll("zoom").map(Number);
  const range: Range | undefined = from < to ? [from, to] : undefined;
  // Rows come by ascending x, so a line through any x but a clock or a sweep is a scribble.
  const isOrdered = x === suggested.x || xColumn?.columnType === "INDEX" || isTime;
  const plot: Plot = {
    x,
    y: params.has("y") ? params.getAll("y") : suggested.y,
    filters: [...filters, ...(range && xColumn ? rangeFilters(xColumn, range) : [])],
    method: DECIMATION_METHODS.find((method) => method === params.get("method")) ?? "MAX_MIN",
    intervals: Number(params.get("intervals")) || DEFAULT_INTERVALS,
    style: (params.get("style") ?? (isOrdered ? "lines" : "points")) === "points" ? "points" : "lines",
    log,
    lastMs: (isTime && !range && Number(params.get("last"))) || undefined,
  };
  return { plot, range };
}

function DrawnPlot({ table, filters, suggested }: Props & { suggested: Axes }): VNode {
  const { plot, range } = plotIn(route.use().params, { table, filters }, suggested);
  const loading = usePlotData(table, plot);
  return (
    <>
      <div class="toolbar">
        <PlotControls columns={table.columns} plot={plot} />
        <span class="muted push" role="status">
          {loading.isPending ? "Drawing…" : loading.data && describeRows(loading.data)}
        </span>
        <PinButton table={table} plot={plot} isZoomed={range !== undefined} />
      </div>
      <Loaded from={loading}>
        {({ columns, frame, plot: drawn }) => (
          <Chart
            columns={columns}
            frame={frame}
            appearance={drawn}
            range={range}
            onZoom={(zoom) => setParams({ zoom: zoom?.map(String) })}
          />
        )}
      </Loaded>
    </>
  );
}

export function hasPlot({ columns }: Table): boolean {
  return columns.some((column) => isNumeric(column) && column.columnType !== "INDEX");
}

export function PlotPane({ table, filters }: Props): VNode {
  const suggestion = useLoad((signal) => suggestAxes(table, signal), [table.id, table.columns.length]);
  return (
    <section class="card pane plot" aria-label="Plot">
      <Loaded from={suggestion}>
        {(axes) =>
          axes.y.length > 0 ? <DrawnPlot table={table} filters={filters} suggested={axes} /> : NOTHING_TO_PLOT
        }
      </Loaded>
    </section>
  );
}
