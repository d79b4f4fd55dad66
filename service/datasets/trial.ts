// What a user looks at while correcting how a file is read: its own lines, and what they would become.

import type { Routine } from "../../config/config.ts";
import type { JobResult } from "../../jobs/job.ts";
import type { ReadOptions } from "../../jobs/options.ts";
import type { Excerpt, WantedLines } from "../../jobs/run/excerpt.ts";
import { type Fault, UserError } from "../../table/errors.ts";
import { type PreviewOptions, withScratchRunner } from "../runs/preview.ts";
import type { Service } from "../service.ts";
import { draft, keepUserError, type LessonSummary, previewDraft, summaryOf, type Teaching } from "./teach.ts";

export type { Excerpt };

/** The stored run lists all the rows that it has rejected. */
const MOST_REJECTS = 200;

export interface Trial extends Pick<JobResult, "tables" | "findings" | "rejects" | "lines"> {
  /** Why the file would fail. If bad rows are the cause, `tables` are what the others would give. */
  fault?: Fault;
  rejectCount: number;
  /** The earlier lessons that hold for the file, and their options together. */
  lessons: LessonSummary[];
  taught: ReadOptions;
  /** The options that the routine sets, which no lesson can change. */
  fixed: string[];
  /** The file's datasets, as they are now. */
  datasets: string[];
}

function rejecting(routine: Routine): Routine {
  return { ...routine, recipe: { ...routine.recipe, read: { ...routine.recipe.read, onBadRow: "reject" } } };
}

/** What the run's file would become with these options, also if it would fail. Nothing is stored. */
export async function tryLesson(service: Service, teaching: Teaching, options: PreviewOptions = {}): Promise<Trial> {
  const drafted = await draft(service, teaching);
  const first = await previewDraft(service, drafted, options).catch(keepUserError);
  const fault = first instanceof UserError ? first.fault : undefined;
  const hasBadRows = fault?.text !== undefined;
  const shown = hasBadRows
    ? await previewDraft(service, { ...drafted, routine: rejecting(drafted.routine) }, options).catch(keepUserError)
    : first;
  const { tables = [], findings = [], rejects = [], lines } = shown instanceof UserError ? {} : shown;
  return {
    tables,
    findings,
    lines,
    fault,
    rejects: rejects.slice(0, MOST_REJECTS),
    rejectCount: rejects.length,
    lessons: drafted.earlier.map(summaryOf),
    taught: drafted.taughtEarlier,
    fixed: drafted.fixed,
    datasets: drafted.datasets,
  };
}

/** Some lines of the run's file. The options matter only for its encoding. */
export async function excerptOf(
  service: Service,
  teaching: Teaching,
  wanted: WantedLines,
  signal?: AbortSignal,
): Promise<Excerpt> {
  const { routine, file, threads } = await draft(service, teaching);
  return withScratchRunner(threads ?? 1, (runner, scratchDirectory) => {
    const request = { file, recipe: routine.recipe, output: { kind: "preview", rows: 0 } as const, scratchDirectory };
    return runner.excerpt(request, wanted, signal);
  });
}
