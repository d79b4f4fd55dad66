import type { ComponentChildren, VNode } from "preact";
import type { Panel } from "../../api/page/types.ts";
import type { PlotSource } from "../../table/plot.ts";
import { useLiveDataset } from "../datasets/live-dataset.ts";
import { useTicks } from "../kit/age.tsx";
import { Empty, Loaded } from "../kit/states.tsx";
import { datasetIn } from "../plot/plottable.ts";
import { useLiveTable } from "../tables/live-table.ts";

/** What a SELECT reads is not known, so it is simply run again. */
const RERUN_MS = 30_000;

export interface Live {
  name: string;
  /** Another one whenever the rows may have changed. */
  version: unknown;
}

type Children = { children: (live: Live) => ComponentChildren };

function LiveTable({ id, children }: { id: string } & Children): VNode {
  return (
    <Loaded from={useLiveTable(id)} missing={<Empty icon="table" title="This panel's table has been deleted" />}>
      {(table) => children({ name: table.name, version: table })}
    </Loaded>
  );
}

function LiveDataset({ id, children }: { id: string } & Children): VNode {
  return (
    <Loaded from={useLiveDataset(id)} missing={<Empty icon="dataset" title="This panel's dataset has no files now" />}>
      {(dataset) => children({ name: dataset.name, version: dataset })}
    </Loaded>
  );
}

function LiveQuery({ children }: Children): VNode {
  return <>{children({ name: "SQL", version: useTicks(RERUN_MS) })}</>;
}

export function sourceOf(panel: Panel): PlotSource {
  return panel.sql === undefined ? { tableId: panel.tableId } : { sql: panel.sql };
}

/** Follows what a panel draws. */
export function LiveSource({ panel, children }: { panel: Panel } & Children): VNode {
  const dataset = datasetIn(panel);
  if (panel.sql !== undefined) return <LiveQuery>{children}</LiveQuery>;
  if (dataset !== undefined)
    return (
      <LiveDataset key={dataset} id={dataset}>
        {children}
      </LiveDataset>
    );
  return <LiveTable id={panel.tableId}>{children}</LiveTable>;
}
