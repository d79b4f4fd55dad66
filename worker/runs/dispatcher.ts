import { statSync } from "node:fs";
import type { Routine } from "../../config/config.ts";
import type { JobControl, JobRequest, JobResult } from "../../jobs/job.ts";
import { createJobRunner, MOST_SHORT_BYTES } from "../../jobs/run/runner.ts";
import { warmUp } from "../../jobs/run/warm-up.ts";
import { onAbort } from "../../runtime/aborting.ts";
import { BrokenBatch } from "../../runtime/batches.ts";
import { Gate } from "../../runtime/gate.ts";
import type { Inflow } from "../../runtime/inflow.ts";
import { QuickRoutines } from "./quick-routines.ts";
import { Setback } from "./setback.ts";

/** Jobs on small files, jobs on large ones, and jobs that wait for a program or a query each have room of their own. */
export const POOLS = ["small", "large", "slow"] as const;
export type Pool = (typeof POOLS)[number];
export type Capacity = Record<Pool, number>;

/** Whether its jobs can take any time, however small their files are. */
export function isSlow({ run, recipe }: Routine): boolean {
  return Boolean(run ?? recipe.command ?? recipe.steps?.some((step) => "sql" in step));
}

export function poolOf(routine: Routine | undefined, isLarge: boolean): Pool {
  return routine && isSlow(routine) ? "slow" : isLarge ? "large" : "small";
}

/**
 * Carries jobs to where they run, and their results back. It remembers nothing: the catalog's open runs are the queue,
 * and the scheduler sends a job again whenever this rejects with anything but a `UserError`.
 */
export interface Dispatcher {
  /** How many jobs of each pool it should be given at a time. It may change, and may be 0. */
  readonly capacity: Capacity;
  /** Whether its jobs run in this process, and so can read files outside the store. */
  readonly isLocal?: boolean;
  /** How many small files of a slow routine it wants at a time, apart from the pools, to run them in batches. Or 0. */
  batchRoom?(routine: Routine): number;
  run(routine: Routine, request: JobRequest, control?: JobControl): Promise<JobResult>;
  close(): Promise<void>;
}

/** Enough to keep a thread busy while its files wait for the disk and this thread commits. */
const SMALL_JOBS_PER_THREAD = 40;
/** One large file can use every core. The second keeps a slow one from holding up the rest. */
const LARGE_JOBS = 2;
/** A small file's runaway query is stopped in minutes, and a huge file needs to be read at only 1 MB/s. */
const LEAST_TIME_LIMIT_MS = 300_000;
const BYTES_PER_FURTHER_MS = 1_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const IDLE_MS_BEFORE_WARMING = 2_000;

function timeLimitOf({ timeoutMs }: Routine, { file, recipe }: JobRequest, inflow: Inflow | undefined): number {
  const own = timeoutMs ?? LEAST_TIME_LIMIT_MS + (inflow?.mostBytes ?? statSync(file.path).size) / BYTES_PER_FURTHER_MS;
  return Math.min(LONGEST_TIMER_MS, own + (recipe.command?.timeoutMs ?? 0));
}

/**
 * Runs jobs on this process's threads, one for each core by default. With 0, they run in the calling thread.
 * A service's threads are warmed up in their first pause.
 */
export function localDispatcher(threads?: number, { isService = false } = {}): Dispatcher {
  const runner = createJobRunner({ threads });
  const gates = new Map<string, Gate>();
  const quick = new QuickRoutines();
  // Node 20 makes three hidden classes for each new signal, so those that never aborted are used again.
  const spareStops: AbortController[] = [];
  let running = 0;
  let warming: Promise<void> | undefined;
  const idle = setTimeout(() => {
    // It only saves time, so its failure is nobody's concern.
    if (isService && running === 0 && runner.threads > 0) warming ??= warmUp(runner, runner.threads).catch(() => {});
  }, IDLE_MS_BEFORE_WARMING).unref();

  async function runInTime(routine: Routine, request: JobRequest, control: JobControl): Promise<JobResult> {
    const { signal, inBatch, inflow, onProgress } = control;
    signal?.throwIfAborted();
    const limit = timeLimitOf(routine, request, inflow);
    const stop = spareStops.pop() ?? new AbortController();
    using _listener = onAbort(signal, () => stop.abort(signal?.reason));
    const timer = setTimeout(() => {
      stop.abort(new Setback("timed-out", `The job did not finish in ${Math.round(limit / 100) / 10} s`));
    }, limit);
    running++;
    try {
      return await runner.run(request, { inBatch, inflow, onProgress, signal: stop.signal });
    } finally {
      if (--running === 0 && !warming) idle.refresh();
      clearTimeout(timer);
      if (!stop.signal.aborted) spareStops.push(stop);
    }
  }

  async function runSlow(routine: Routine, request: JobRequest, control: JobControl): Promise<JobResult> {
    const isShort = (statSync(request.file.path, { throwIfNoEntry: false })?.size ?? Infinity) < MOST_SHORT_BYTES;
    if (isShort && quick.has(routine)) {
      try {
        return await runInTime(routine, request, { inBatch: true, ...control });
      } catch (error) {
        if (!(error instanceof BrokenBatch)) throw error;
        quick.pause(routine);
      }
    }
    const gate = gates.get(routine.name) ?? new Gate(runner.processes);
    gates.set(routine.name, gate);
    // A job waits for its process here, so that its time does not run out behind one that hangs.
    return gate.pass(async () => {
      const start = performance.now();
      const result = await runInTime(routine, request, control);
      if (isShort) quick.timed(routine, performance.now() - start);
      return result;
    }, control.signal);
  }

  const small = Math.max(1, runner.threads) * SMALL_JOBS_PER_THREAD;
  return {
    capacity: { small, large: LARGE_JOBS, slow: runner.processes },
    isLocal: true,
    batchRoom: (routine) => (quick.has(routine) ? small : 0),
    run: (routine, request, control = {}) => (isSlow(routine) ? runSlow : runInTime)(routine, request, control),
    async close() {
      clearTimeout(idle);
      await warming;
      await runner.close();
    },
  };
}
