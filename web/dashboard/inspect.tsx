import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Panel } from "../../api/page/types.ts";
import { counted } from "../../table/errors.ts";
import type { Plot } from "../../table/plot.ts";
import { cellsOf } from "../grid/cells.ts";
import { Grid } from "../grid/grid.tsx";
import { download } from "../http/downloads.ts";
import { listPanels } from "../http/panels.ts";
import { Button } from "../kit/button.tsx";
import { useAction, useLoad } from "../kit/load.ts";
import { Heading } from "../kit/page.tsx";
import { Empty, Failure, Loaded } from "../kit/states.tsx";
import { Chart } from "../plot/chart.tsx";
import { describeRows, type PlotData, usePlotData } from "../plot/plot-data.ts";
import { plotUrl } from "../plot/plot-url.ts";
import { METHOD_TITLES } from "../plot/terms.ts";
import { Freshness, Selection } from "./facts.tsx";
import { type Live, LiveSource, sourceOf } from "./live-source.tsx";

function PanelRows({ data: { columns, frame } }: { data: PlotData }): VNode {
  const named = useMemo(() => columns.map((column, at) => ({ ...column, name: frame.columns[at] })), [frame]);
  return <Grid columns={named} cells={useMemo(() => cellsOf(frame), [frame])} />;
}

/** What a panel's rows are, so that nobody takes their file for the measurements themselves. */
function natureOf({ kind = "curves", style, method, intervals }: Plot): { word: string; details?: string } {
  if (kind !== "curves") return { word: kind };
  return { word: "decimated", details: style === "points" ? undefined : `${method}, ${intervals} intervals` };
}

function Inspection({ panel, live }: { panel: Panel; live: Live }): VNode {
  const { title, plot } = panel;
  const loading = usePlotData(sourceOf(panel), plot, live.version);
  const action = useAction();
  const { word, details } = natureOf(plot);
  const name = `${title} (${details ? `${word}, ${details}` : word})`;
  const about = (
    <>
      {loading.data && <span>{describeRows(loading.data)}</span>}
      {details && <span>{`${METHOD_TITLES[plot.method]}, ${counted(plot.intervals, "interval")}`}</span>}
      <Selection plot={plot} />
      {loading.data && <Freshness data={loading.data} />}
      <span>
        Every row is in <a href={plotUrl(panel, plot)}>{live.name}</a>
      </span>
    </>
  );
  const source = { ...sourceOf(panel), plot };
  return (
    <>
      <Heading title={title} parent={{ title: "Dashboard", path: ["dashboard"] }} about={about}>
        <Button
          icon="download"
          disabled={!loading.data}
          isBusy={action.isBusy}
          onClick={() => action.run((signal) => download({ name, format: "csv", source }, signal))}
        >
          Download CSV ({word})
        </Button>
      </Heading>
      <Failure error={action.error} />
      <Loaded from={loading}>
        {(data) => (
          <>
            <section class="card pane">
              <Chart data={data} zoom={plot.zoom} />
            </section>
            <section class="card pane">
              <PanelRows data={data} />
            </section>
          </>
        )}
      </Loaded>
    </>
  );
}

export function Inspect({ id }: { id: string }): VNode {
  return (
    <div class="view filling">
      <Loaded from={useLoad(listPanels, null)}>
        {(panels) => {
          const panel = panels.find((one) => one.id === id);
          if (!panel) return <Empty icon="dashboard" title="There is no such panel" />;
          return <LiveSource panel={panel}>{(live) => <Inspection panel={panel} live={live} />}</LiveSource>;
        }}
      </Loaded>
    </div>
  );
}
