import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { roughDuration } from "../../table/rough-duration.ts";
import { listArrivals } from "../http/runs.ts";
import { Button } from "../kit/button.tsx";
import { RoutineFact } from "../kit/facts.tsx";
import { Icon } from "../kit/icon.tsx";
import { useLive } from "../kit/load.ts";
import { grouped } from "../kit/text.tsx";

const SHOWN_AT_FIRST = 3;
const OVERDUE_AT_FIRST = 10;

/** The files and datasets that come regularly, those that are overdue first. */
export function Arrivals(): VNode | null {
  const [showsAll, setShowsAll] = useState(false);
  const all = useLive(listArrivals, null).data?.arrivals ?? [];
  // A logger's dataset would only say the same as its file.
  const fileTimes = new Set(all.flatMap(({ kind, lastArrivalAt }) => (kind === "source" ? lastArrivalAt : [])));
  const regular = all
    .filter((each) => each.overdueAfterSeconds && (each.kind === "source" || !fileTimes.has(each.lastArrivalAt)))
    .sort((a, b) => Number(b.isOverdue) - Number(a.isOverdue) || a.name.localeCompare(b.name));
  if (regular.length === 0) return null;
  const shown = regular.filter(({ isOverdue }, at) => showsAll || at < (isOverdue ? OVERDUE_AT_FIRST : SHOWN_AT_FIRST));
  return (
    <ul class="card" aria-label="Regular arrivals">
      {shown.map(({ kind, routine, name, lastArrivalAt, ageSeconds, usualGapSeconds, isOverdue }) => (
        <li key={`${kind} ${routine} ${name}`} class={isOverdue ? "entry warn" : "entry"}>
          <Icon name={isOverdue ? "warning" : "activity"} />
          <div class="entry-text">
            <strong>{kind === "dataset" ? `datasets.${name}` : name}</strong>
            <p class="facts">
              <span title={lastArrivalAt}>Last came {roughDuration(ageSeconds)} ago</span>
              {usualGapSeconds && <span>Usually every {roughDuration(usualGapSeconds)}</span>}
              <RoutineFact name={routine} />
            </p>
          </div>
          {isOverdue && <span class="badge">Overdue</span>}
        </li>
      ))}
      {shown.length < regular.length && (
        <li class="entry">
          <Button kind="quiet" onClick={() => setShowsAll(true)}>
            Show all {grouped(regular.length)}
          </Button>
        </li>
      )}
    </ul>
  );
}
