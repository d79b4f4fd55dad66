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

function rangeIn(params: URLSearchParams): Range | undefined {
  const [from, to] = params.getAll("zoom").map(Number);
  return from < to ? [from, to] : undefined;
}

function PinButton({ table, plot }: { table: Table; plot: Plot }): VNode {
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
          <p class="muted">The panel keeps these columns, filters and zoom. Everyone who opens the page sees it.</p>
        </Dialog>
      )}
    </>
  );
}

function DrawnPlot({ table, filters, suggested }: Props & { suggested: Axes }): VNode {
  const { params } = route.use();
  const range = rangeIn(params);
  const x = params.get("x") ?? suggested.x;
  const xColumn = table.columns.find(({ name }) => name === x);
  // Rows come by ascending x, so a line through any x but a clock or a sweep is a scribble.
  const isOrdered = x === suggested.x || xColumn?.columnType === "INDEX" || xColumn?.dataType === "TIMESTAMP";
  const plot: Plot = {
    x,
    y: params.has("y") ? params.getAll("y") : suggested.y,
    filters: [...filters, ...(range && xColumn ? rangeFilters(xColumn, range) : [])],
    method: DECIMATION_METHODS.find((method) => method === params.get("method")) ?? "MAX_MIN",
    intervals: Number(params.get("intervals")) || DEFAULT_INTERVALS,
    style: (params.get("style") ?? (isOrdered ? "lines" : "points")) === "points" ? "points" : "lines",
  };
  const loading = usePlotData(table, plot);
  return (
    <>
      <div class="toolbar">
        <PlotControls columns={table.columns} plot={plot} />
        <span class="muted push" role="status">
          {loading.isPending ? "Drawing…" : loading.data && describeRows(loading.data)}
        </span>
        <PinButton table={table} plot={plot} />
      </div>
      <Loaded from={loading}>
        {({ columns, frame }) => (
          <Chart
            columns={columns}
            frame={frame}
            style={plot.style}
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
