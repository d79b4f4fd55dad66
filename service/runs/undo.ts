import { findRun, type Run, runOf } from "../../storage/catalog/runs.ts";
import { sweepGarbage } from "../../storage/upkeep/sweep.ts";
import { UserError } from "../../table/errors.ts";
import { withdraw } from "../../worker/commit/undo.ts";
import type { Service } from "../service.ts";
import { servingOf } from "../serving/state.ts";
import type { WorkOptions } from "./foreground.ts";
import { lossOfUndo, refuseLoss } from "./losses.ts";
import { servedRuns } from "./served.ts";

export interface Undone {
  run: Run;
  rowCount: number;
  /** The tables that the rows were in. One that held only this file is gone. */
  tableIds: string[];
  /** Runs of other files, which had skipped some of these rows as duplicates and have now brought their own. */
  reruns: Run[];
}

/** Takes back the rows of a run's file, all at once. They stay out until the run is retried or the file overwritten. */
export async function undoRun(
  service: Service,
  id: string,
  options: WorkOptions & { force?: boolean } = {},
): Promise<Undone> {
  if (!options.force) refuseLoss(await lossOfUndo(service, id));
  const { store } = service;
  const { status, undone_at } = findRun(store.catalog, id);
  store.presence.enter();
  const isServing = servingOf(service) !== undefined;
  const owner = isServing ? null : store.presence.id;
  const withdrawal = await withdraw(store, () => findRun(store.catalog, id).source_id, owner);
  if (!withdrawal) {
    const ended = undone_at === null ? "its tables have been deleted, or it made none" : "it has been undone already";
    const why =
      status === "succeeded"
        ? ended
        : status === "queued" || status === "running"
          ? `it is still ${status}`
          : "it failed";
    throw new UserError({ kind: "conflict", problem: `Run ${id} has no rows to take back: ${why}` });
  }
  const { rowCount, tableIds, rerunIds } = withdrawal;
  const run = runOf(findRun(store.catalog, id));
  await sweepGarbage(store);
  if (rerunIds.length === 0) return { run, rowCount, tableIds, reruns: [] };
  if (isServing) return { run, rowCount, tableIds, reruns: await servedRuns(service, rerunIds, options.signal) };
  const { inForeground } = await import("./foreground.ts");
  const reruns = await inForeground(service, Number.POSITIVE_INFINITY, options, ({ finish }) => finish(rerunIds));
  return { run, rowCount, tableIds, reruns };
}
