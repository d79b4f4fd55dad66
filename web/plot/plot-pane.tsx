import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Column } from "../../table/schema.ts";
import { useLoad } from "../kit/load.ts";
import { type Params, route, setParams, withParams } from "../kit/route.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { Chart } from "./chart.tsx";
import { PlotControls } from "./controls.tsx";
import { PinButtons } from "./pin.tsx";
import { describeRows, usePlotData } from "./plot-data.ts";
import { plotIn } from "./plot-url.ts";
import type { Plottable } from "./plottable.ts";
import { type Suggestion, suggest } from "./suggest.ts";
import { isNumeric } from "./terms.ts";

const NOTHING_TO_PLOT = (
  <Empty icon="plot" title="Nothing to plot">
    <p>No column holds numbers, the INDEX aside.</p>
  </Empty>
);

/** What a URL leaves open about its plot. A table's column that is gone is an error; a SELECT's has been edited away. */
function completion(params: URLSearchParams, { source, columns }: Plottable, suggestion: Suggestion): Params {
  const isStale = (name: string): boolean =>
    source.sql !== undefined && params.getAll(name).some((wanted) => !columns.some((column) => column.name === wanted));
  const isAnother = isStale("x") || isStale("y");
  const lacks = (name: string): boolean => !params.has(name) || isAnother;
  const { x, y, style, split, isAligned, ordered } = suggestion;
  return {
    ...(isStale("split") && { split: undefined }),
    ...(!params.has("style") && { style: ordered.includes(params.get("x") ?? "") ? "lines" : "points" }),
    ...(lacks("x") && { x, style, align: isAligned ? "1" : undefined, ...(!params.has("split") && { split }) }),
    ...(lacks("y") && { y }),
    ...(isAnother && { zoom: undefined, low: undefined, high: undefined }),
  };
}

function DrawnPlot({ plottable, suggestion }: { plottable: Plottable; suggestion: Suggestion }): VNode {
  const { params } = route.use();
  const missing = completion(params, plottable, suggestion);
  // Another sample may suggest other columns, so a link must name those that its sender saw.
  useLayoutEffect(() => {
    if (Object.keys(missing).length > 0) setParams(missing, "replace");
  });
  const plot = plotIn(withParams(params, missing), plottable.columns);
  const loading = usePlotData(plottable.source, plot, plottable.version);
  return (
    <>
      <div class="toolbar">
        <PlotControls plottable={plottable} plot={plot} suggestion={suggestion} />
        <div class="toolbar push">
          <PinButtons plottable={plottable} plot={plot} />
        </div>
      </div>
      <Loaded from={loading}>
        {(data) => (
          <Chart data={data} zoom={plot.zoom} onZoom={(zoom) => setParams({ zoom: zoom?.map(String) })}>
            <span class="muted" role="status">
              {loading.isPending ? "Drawing…" : describeRows(data)}
            </span>
          </Chart>
        )}
      </Loaded>
    </>
  );
}

export function hasPlot(columns: readonly Column[]): boolean {
  return columns.some((column) => isNumeric(column) && column.columnType !== "INDEX");
}

export function PlotPane({ plottable }: { plottable: Plottable }): VNode {
  const { source, columns, rowCount } = plottable;
  const loading = useLoad((signal) => suggest(plottable, signal), [source, columns.length, rowCount === 0]);
  return (
    <section class="card pane plot" aria-label="Plot">
      <Loaded from={loading}>
        {(suggestion) =>
          suggestion.y.length > 0 ? <DrawnPlot plottable={plottable} suggestion={suggestion} /> : NOTHING_TO_PLOT
        }
      </Loaded>
    </section>
  );
}
