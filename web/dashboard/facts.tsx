import type { VNode } from "preact";
import { counted, quote } from "../../table/errors.ts";
import type { Plot } from "../../table/plot.ts";
import { Age, useAge } from "../kit/age.tsx";
import { unitOf } from "../kit/columns.ts";
import { Icon } from "../kit/icon.tsx";
import type { PlotData } from "../plot/plot-data.ts";
import { WINDOW_TITLES } from "../plot/terms.ts";
import { describeFilter } from "../tables/filters.tsx";

/** A window is stale once nothing has arrived for this part of it. */
const STALE_SHARE = 1 / 4;

/** Which of its source's rows a panel draws, unless it draws them all. */
export function Selection({ plot: { lastMs = 0, filters, search, files, zoom } }: { plot: Plot }): VNode | null {
  const limits = [
    WINDOW_TITLES.get(lastMs),
    zoom && "Zoomed",
    files && `${counted(files.length, "chosen file")}`,
    search && !files && `Files with ${quote(search)}`,
    ...filters.map(describeFilter),
  ].filter(Boolean);
  return limits.length > 0 ? <span>{limits.join(", ")}</span> : null;
}

function Arrival({ time, lastMs = Number.POSITIVE_INFINITY }: { time: string; lastMs?: number }): VNode {
  const isStale = useAge(time) > lastMs * STALE_SHARE;
  return (
    <span class={isStale ? "stale" : ""}>
      {isStale && <Icon name="warning" />} Last rows <Age time={time} />
    </span>
  );
}

/**
 * How long ago rows last arrived, and for a window the newest row's own time. That is not counted from now, because a
 * file's times may be of any zone.
 */
export function Freshness({ data }: { data: PlotData }): VNode {
  const { arrivedAt, extent, plot } = data;
  const newest = plot.lastMs !== undefined && data.kind === "curves" && data.axis === "time" ? extent?.[1] : undefined;
  return (
    <>
      {newest !== undefined && (
        <span>
          Up to {new Date(newest).toISOString().slice(0, 19).replace("T", " ")} {unitOf(data.columns[0])}
        </span>
      )}
      {arrivedAt && <Arrival time={arrivedAt} lastMs={plot.lastMs} />}
    </>
  );
}
