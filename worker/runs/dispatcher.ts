import type { Routine } from "../../config/config.ts";
import type { JobControl, JobRequest, JobResult } from "../../jobs/job.ts";
import { createJobRunner } from "../../jobs/runner.ts";
import { Gate } from "../../storage/query/gate.ts";

/**
 * Carries jobs to where they run, and their results back. It remembers nothing: the catalog's open runs are the queue,
 * and the scheduler sends a job again whenever this rejects with anything but a `UserError`.
 */
export interface Dispatcher {
  /** How many jobs on small files, and on large ones, it should be given at a time. */
  readonly capacity: { small: number; large: number };
  /** Whether its jobs can read files outside the store. */
  readonly isLocal?: boolean;
  run(routine: Routine, request: JobRequest, control?: JobControl): Promise<JobResult>;
  close(): Promise<void>;
}

/** Enough to keep a thread busy while its files wait for the disk and this thread commits. */
const SMALL_JOBS_PER_THREAD = 24;
/** One large file can use every core. The second keeps a slow one from holding up the rest. */
const LARGE_JOBS = 2;

/** Runs jobs on this process's threads, one for each core by default. With 0, they run in the calling thread. */
export function localDispatcher(threads?: number): Dispatcher {
  const runner = createJobRunner({ threads });
  const width = Math.max(1, runner.threads);
  const programs = new Gate(width);
  return {
    capacity: { small: width * SMALL_JOBS_PER_THREAD, large: LARGE_JOBS },
    isLocal: true,
    run: (_, request, control) =>
      request.recipe.command
        ? programs.pass(() => runner.run(request, control), control?.signal)
        : runner.run(request, control),
    close: () => runner.close(),
  };
}
