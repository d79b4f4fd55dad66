// Watching runs in a thread of its own, so that no commit, sync or backlog here can keep it from capturing a file that
// is about to be overwritten. That thread only reads the catalog, and has this side write to it.
import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { Routine } from "../../config/config.ts";
import { connect, type Remote } from "../../runtime/remote.ts";
import type { Store } from "../../storage/store.ts";
import type { Report } from "../events.ts";
import type { Pipeline } from "../pipeline.ts";
import { Recorder } from "./recorder.ts";
import type { Scanner } from "./scanner.ts";
import type { TimingRule, WatchSetup } from "./timing.ts";

/** Its objects are small and many, and a larger heap for them is only more memory. */
const YOUNG_HEAP_MB = 8;

/** The thread's `Scanner`. `ready` resolves when the thread has loaded, and `start` would begin at once. */
type WatchThread = Pick<Scanner, "start" | "close"> & { ready(): void };

/** Whether a watcher of the one would do just what a watcher of the other does. */
export function watchAlike(one: readonly Routine[], other: readonly Routine[]): boolean {
  const [a, b] = [one, other].map((routines) =>
    routines.flatMap(({ name, watch, files, settleMs, after }) =>
      watch ? { name, watch, files, settleMs, after } : [],
    ),
  );
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Watches the routines' folders. An error in its thread ends the process, as one in this thread would. */
export class Watcher {
  readonly scanner: Remote<WatchThread>;
  readonly #thread: Worker;
  readonly #recorder: Recorder;

  constructor(store: Store, routines: readonly Routine[], pipeline: Pipeline, timing: TimingRule, report: Report) {
    const settles = [0, ...routines.map(({ settleMs }) => settleMs)];
    const timings = Object.fromEntries(settles.map((settle) => [settle, timing(settle)]));
    this.#thread = new Worker(createRequire(import.meta.url).resolve("#watch-thread"), {
      workerData: { dataDir: store.directory, routines, timings } satisfies WatchSetup,
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    });
    this.#recorder = new Recorder(store, pipeline, report);
    this.scanner = connect<WatchThread>(this.#thread, this.#recorder);
  }

  /** Whether every watched folder was there at the last scan. */
  get hasAllFolders(): boolean {
    return this.#recorder.hasAllFolders;
  }

  /** Records the captures that may not be made again, so call it before the pipeline closes. */
  async close(): Promise<void> {
    await Promise.race([this.scanner.close(), once(this.#thread, "exit")]);
    await this.#thread.terminate();
  }
}
