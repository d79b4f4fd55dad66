import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Panel } from "../../api/page/types.ts";
import { counted } from "../../table/errors.ts";
import type { Table } from "../../table/stored.ts";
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
import { decimatedQuery, METHOD_TITLES } from "../plot/query.ts";
import { useLiveTable } from "../tables/live-table.ts";
import { plotUrl, Selection, TABLE_IS_GONE } from "./panel.tsx";

function PanelRows({ data: { columns, frame } }: { data: PlotData }): VNode {
  const distinct = useMemo(() => [...new Set(columns)], [columns]);
  const cells = useMemo(() => cellsOf(frame), [frame]);
  return <Grid columns={distinct} cells={cells} />;
}

function Inspection({ panel, table }: { panel: Panel; table: Table }): VNode {
  const { title, plot } = panel;
  const loading = usePlotData(table, plot);
  const action = useAction();
  const intervals = counted(plot.intervals, "interval");
  const name = `${title} (decimated, ${plot.method}, ${plot.intervals} intervals)`;
  const source = { table: table.id, ...decimatedQuery(loading.data?.plot ?? plot) };
  const about = (
    <>
      {loading.data && <span>{describeRows(loading.data)}</span>}
      <span>{`${METHOD_TITLES[plot.method]}, ${intervals}`}</span>
      <Selection plot={plot} />
      <span>
        Every row is in <a href={plotUrl(panel)}>{table.name}</a>
      </span>
    </>
  );
  return (
    <>
      <Heading title={title} parent={{ title: "Dashboard", path: ["dashboard"] }} about={about}>
        <Button
          icon="download"
          disabled={!loading.data}
          isBusy={action.isBusy}
          onClick={() => action.run((signal) => download({ name, format: "csv", source }, signal))}
        >
          Download CSV (decimated)
        </Button>
      </Heading>
      <Failure error={action.error} />
      <Loaded from={loading}>
        {(data) => (
          <>
            <section class="card pane">
              <Chart columns={data.columns} frame={data.frame} appearance={plot} />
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

function FoundPanel({ panel }: { panel: Panel }): VNode {
  return (
    <Loaded from={useLiveTable(panel.tableId)} missing={TABLE_IS_GONE}>
      {(table) => <Inspection panel={panel} table={table} />}
    </Loaded>
  );
}

export function Inspect({ id }: { id: string }): VNode {
  return (
    <div class="view filling">
      <Loaded from={useLoad(listPanels, null)}>
        {(panels) => {
          const panel = panels.find((one) => one.id === id);
          return panel ? <FoundPanel panel={panel} /> : <Empty icon="dashboard" title="There is no such panel" />;
        }}
      </Loaded>
    </div>
  );
}
