import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Panel } from "../../api/page/types.ts";
import type { Table } from "../../table/stored.ts";
import { removePanel } from "../http/panels.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { href } from "../kit/route.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { Chart } from "../plot/chart.tsx";
import { describeRows, usePlotData } from "../plot/plot-data.ts";
import { WINDOW_TITLES } from "../plot/query.ts";
import { describeFilter, filterParams } from "../tables/filters.tsx";
import { useLiveTable } from "../tables/live-table.ts";

export const TABLE_IS_GONE = <Empty icon="table" title="This panel's table has been deleted" />;

/** The panel's plot in its table's view, where it can be zoomed and changed. */
export function plotUrl({ tableId, plot: { filters, intervals, lastMs, ...plot } }: Panel): string {
  return href(["tables", tableId, "plot"], {
    ...plot,
    intervals: String(intervals),
    last: lastMs?.toString(),
    ...filterParams(filters),
  });
}

/** Which of its table's rows a panel draws, unless it draws them all. */
export function Selection({ plot: { lastMs = 0, filters } }: Pick<Panel, "plot">): VNode | null {
  const limits = [WINDOW_TITLES.get(lastMs), ...filters.map(describeFilter)].filter(Boolean);
  return limits.length > 0 ? <span>{limits.join(", ")}</span> : null;
}

function PanelChart({ panel, table }: { panel: Panel; table: Table }): VNode {
  const { plot } = panel;
  return (
    <Loaded from={usePlotData(table, plot)}>
      {(data) => (
        <>
          <Chart columns={data.columns} frame={data.frame} appearance={plot} />
          <p class="facts">
            <span>
              <a href={plotUrl(panel)}>{table.name}</a>
            </span>
            <span>{describeRows(data)}</span>
            <Selection plot={plot} />
          </p>
        </>
      )}
    </Loaded>
  );
}

export function PanelCard({ panel, onRemoved }: { panel: Panel; onRemoved: () => void }): VNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <section class="card panel" aria-label={panel.title}>
      <header class="card-heading">
        <h2 class="clipped">{panel.title}</h2>
        <a class="button quiet" href={href(["dashboard", panel.id])}>
          Inspect
        </a>
        <Button kind="quiet" icon="trash" label="Remove the panel" onClick={() => setAsking(true)} />
      </header>
      <Loaded from={useLiveTable(panel.tableId)} missing={TABLE_IS_GONE}>
        {(table) => <PanelChart panel={panel} table={table} />}
      </Loaded>
      {isAsking && (
        <Dialog
          title={`Remove ${panel.title}?`}
          verb="Remove"
          isDestructive
          onSubmit={() => removePanel(panel.id).then(onRemoved)}
          onClose={() => setAsking(false)}
        >
          <p>The panel goes from everyone's dashboard. Its table stays.</p>
        </Dialog>
      )}
    </section>
  );
}
