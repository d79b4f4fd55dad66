import type { JobResult } from "../../jobs/job.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { releaseFile } from "../../storage/catalog/files.ts";
import { retire } from "../../storage/catalog/garbage.ts";
import { finishRun, pruneRuns, type RunOutcome, type RunRow, settleFailures } from "../../storage/catalog/runs.ts";
import type { Fault } from "../../table/errors.ts";
import type { Landing } from "../events.ts";

/** A run that has ended. */
export interface Published {
  run: RunRow;
  landings: Landing[];
  /** What to tell `onFailure`: why the run failed, or the first bad line of a log. Absent if that has been told before. */
  alarm?: Fault;
  /** The runs in which it had its table's files read again. */
  rereads?: Published[];
}

/** Ends a run, and lets go of what earlier versions of its file left behind. */
export function closeRun(catalog: Catalog, run: RunRow, outcome: RunOutcome): RunRow {
  settleFailures(catalog, run.source_id, "superseded");
  const ended = finishRun(catalog, run, outcome);
  releaseFile(catalog, run.file_id);
  if (run.version > 1 || "fault" in outcome) pruneRuns(catalog, run.source_id);
  return ended;
}

/** Ends a run that has nothing to store, and no fault either. */
export function passOver(catalog: Catalog, run: RunRow, message: string, unused?: JobResult): Published {
  for (const { name } of unused?.tables.flatMap(({ segments }) => segments) ?? []) retire(catalog, "segments", name);
  return {
    run: closeRun(catalog, run, { tableIds: [], rowCount: 0, findings: [{ message }], rejects: [] }),
    landings: [],
  };
}
