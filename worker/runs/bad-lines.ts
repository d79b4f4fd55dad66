// One bad line fails a file, but must not stop a log. So a log's bad lines are set aside, whatever the default is.
import type { Routine } from "../../config/config.ts";
import type { JobResult } from "../../jobs/job.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { endedRunsOf, isRereading, type RunRow } from "../../storage/catalog/runs.ts";
import { getSource } from "../../storage/catalog/sources.ts";
import type { Staging } from "../../storage/processes/presence.ts";
import { type Fault, UserError } from "../../table/errors.ts";
import { type Attempt, discard } from "./attempts.ts";

/** The terms on which a file's bad lines may be set aside. */
export interface Tolerance {
  /** A run has done so before, and said so. */
  isKnown: boolean;
  /** With fewer rows than these left, more is wrong than a new line. */
  leastRows: number;
}

/** `logId` is the source that has the log's history: the run's own, or the one that it continues. */
export function toleranceFor(catalog: Catalog, routine: Routine, run: RunRow, logId: number): Tolerance | undefined {
  if (routine.recipe.read?.onBadRow !== undefined || (run.version === 1 && logId === run.source_id)) return undefined;
  const { last, lastSuccess } = endedRunsOf(catalog, logId);
  if (!last || getSource(catalog, logId)?.path === null) return undefined;
  const isKnown = Boolean(lastSuccess?.reject_count);
  const hasSteps = Boolean(routine.recipe.steps?.length);
  // The same bytes that fail now fail by a change in the config, unless it shows that no stored row would be lost.
  if (!isKnown && (!lastSuccess || hasSteps) && isRereading(catalog, run)) return undefined;
  return { isKnown, leastRows: hasSteps ? 0 : (lastSuccess?.row_count ?? 0) };
}

function isWithin({ leastRows }: Tolerance, { tables, rejects }: JobResult): boolean {
  const rowCount = tables.reduce((sum, table) => sum + table.rowCount, 0);
  return rejects.length === 0 || (rowCount > 0 && rowCount >= leastRows);
}

export interface Read {
  staging: Staging;
  result: JobResult;
  /** The first bad line of a log that had none before. */
  firstBadLine?: Fault;
}

/** Reads a file as the routine says or, failing that, with its bad lines set aside. `start` begins one attempt. */
export async function readWithin(
  tolerance: Tolerance | undefined,
  start: (setsAside: boolean) => Attempt,
): Promise<Read> {
  let failure: UserError | undefined;
  for (const setsAside of !tolerance ? [false] : tolerance.isKnown ? [true, false] : [false, true]) {
    const attempt = start(setsAside);
    try {
      const result = await attempt.result;
      if (!setsAside || isWithin(tolerance as Tolerance, result)) {
        return { staging: attempt.staging, result, firstBadLine: failure?.fault };
      }
      await discard(attempt);
    } catch (error) {
      await discard(attempt);
      if (!(error instanceof UserError)) throw error;
      if (!setsAside) failure = error;
    }
  }
  throw failure;
}
