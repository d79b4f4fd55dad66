import { join } from "node:path";
import * as runs from "../../storage/catalog/runs.ts";
import { listWaiting, type WaitingFile } from "../../storage/catalog/waiting.ts";
import { isLocked } from "../../storage/processes/lock.ts";
import { SERVE_LOCK } from "../../storage/store.ts";
import type { Reject } from "../../table/errors.ts";
import type { Service } from "../service.ts";

export { RUN_STATUSES, type Run, type RunFilter, SETTLEMENTS } from "../../storage/catalog/runs.ts";

/** Oldest first. */
export function listRuns({ store }: Service, filter: runs.RunFilter = {}): runs.Run[] {
  return runs.listRuns(store.catalog, filter);
}

export function getRun({ store }: Service, id: string): runs.Run {
  return runs.runOf(runs.findRun(store.catalog, id));
}

/** The rows that `onBadRow: reject` set aside in a run. */
export function listRejects({ store }: Service, runId: string, { skip = 0, take = -1 } = {}): Reject[] {
  return runs.rejectsOf(store.catalog, runs.findRun(store.catalog, runId).id, skip, take);
}

/** The files that a running `serve` has seen but not taken, and why. */
export function listWaitingFiles({ store }: Service): WaitingFile[] {
  return isLocked(join(store.directory, SERVE_LOCK)) ? listWaiting(store.catalog) : [];
}
