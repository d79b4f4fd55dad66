import type { Routine } from "../../config/config.ts";
import { adoptRuns, openSourceOf } from "../../storage/catalog/queue.ts";
import { latestRunOf, type Run, runOf } from "../../storage/catalog/runs.ts";
import type { Report } from "../../worker/events.ts";
import { openPipeline, type Pipeline } from "../../worker/pipeline.ts";
import { localDispatcher } from "../../worker/runs/dispatcher.ts";
import { Upkeep } from "../../worker/upkeep.ts";
import type { Service } from "../service.ts";

/** How often to look at a run that another process has. */
const POLL_MS = 50;
/** Starting threads takes longer than reading less than this. */
const LEAST_THREADED_BYTES = 2 << 20;

export interface WorkOptions {
  report?: Report;
  /** Called once, with the number of files that there are to do. */
  onFound?(count: number): void;
  /** Stops the work. Runs that have not ended stay queued, and nothing is half stored. */
  signal?: AbortSignal;
  /** Default: one for each core, or none for light work. */
  threads?: number;
}

/** Runs that a caller waits for. They are done in this process, with its config, whether or not a `serve` is running. */
export interface Foreground extends Pipeline {
  /** The latest run of each source, once it has ended. */
  finish(sourceIds: readonly number[]): Promise<Run[]>;
}

/** 0 for work that is light enough for this thread. Undefined for the default, which is one for each core. */
export function threadsFor(bytes: number, routines: readonly Routine[]): 0 | undefined {
  // A step may run for any time, and only a thread or a process can be stopped.
  return bytes < LEAST_THREADED_BYTES && routines.every(({ recipe }) => !recipe.steps?.length) ? 0 : undefined;
}

/** `bytes` is about how much there is to read. */
export async function inForeground<Result>(
  { store, config }: Service,
  bytes: number,
  { report = () => {}, signal, threads }: WorkOptions,
  work: (foreground: Foreground) => Promise<Result>,
): Promise<Result> {
  const { catalog, presence } = store;
  let wake = (): void => {};
  const listen: Report = (event) => {
    report(event);
    if (event.kind === "finished") wake();
  };
  const upkeep = new Upkeep(store, report, false, config.keepFilesDays);
  const dispatcher = localDispatcher(threads ?? threadsFor(bytes, config.routines));
  const pipeline = openPipeline(store, config, dispatcher, presence.id, listen);

  const ended = async (sourceId: number): Promise<Run[]> => {
    for (let isIdle = true; ; ) {
      const run = latestRunOf(catalog, sourceId);
      if (!run) return [];
      if (run.finished_at !== null && !pipeline.scheduler.isExecuting(run.id)) return [runOf(run)];
      signal?.throwIfAborted();
      // A process that died may have left this run, or one before it, to nobody.
      if (isIdle && run.status === "queued") {
        adoptRuns(catalog, sourceId, presence.id);
        pipeline.scheduler.dispatch();
      }
      isIdle = await new Promise<boolean>((resolve) => {
        const timer = setTimeout(resolve, POLL_MS, true);
        wake = () => {
          clearTimeout(timer);
          resolve(false);
        };
      });
    }
  };
  const finish = async (sourceIds: readonly number[]): Promise<Run[]> => {
    pipeline.scheduler.resume();
    const runs: Run[] = [];
    for (const id of new Set(sourceIds)) runs.push(...(await ended(id)));
    // Replacing rows sets off the files that had skipped them as duplicates.
    for (let last: number | undefined; ; ) {
      const id = openSourceOf(catalog, presence.id);
      if (!id || id === last) break;
      await ended(id);
      last = id;
    }
    await pipeline.scheduler.notified();
    return runs;
  };

  try {
    return await work({ ...pipeline, finish });
  } finally {
    await pipeline.close();
    await upkeep.once(signal);
  }
}
