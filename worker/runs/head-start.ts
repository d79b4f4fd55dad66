import type { Routine } from "../../config/config.ts";
import type { JobFile } from "../../jobs/job.ts";
import type { Attempt, Executor, Original } from "./execute.ts";

/** A job that runs while its file's copy is being written or synced. Its run is recorded only after that. */
export class HeadStart {
  readonly attempt: Attempt;
  readonly stop = new AbortController();
  readonly #routine: Routine;
  readonly #file: JobFile;
  readonly #isLocal: boolean;
  readonly #succeeds: Promise<boolean>;
  #isOpen = true;

  /** With `original`, the copy at `file.path` is not yet written. */
  constructor(executor: Executor, routine: Routine, file: JobFile, original?: Original) {
    this.#isLocal = executor.isLocal;
    this.#routine = routine;
    this.#file = file;
    const read = { ...file, path: original?.path ?? file.path };
    this.attempt = { original, ...executor.attempt(routine, read, this.stop.signal) };
    this.#succeeds = this.attempt.result.then(
      () => true,
      () => false,
    );
  }

  /** Until it is claimed or dropped. */
  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Hands the job to a run, if it is that run's. */
  claim(routineName: string, storedPath: string): boolean {
    if (!this.#isOpen || routineName !== this.#routine.name || storedPath !== this.#file.path) return false;
    this.#isOpen = false;
    return true;
  }

  /** Whether the job has succeeded on the whole file. False at once where that may take much longer than the reading. */
  async hasReadAll(): Promise<boolean> {
    if (!this.#isLocal || this.#file.growing || this.#routine.recipe.steps?.length) return false;
    return (await this.#succeeds) && (this.attempt.original?.isUnchanged() ?? true);
  }

  dropUnlessClaimed(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.stop.abort();
    const { abandon, release } = this.attempt.staging;
    void this.#succeeds.then(abandon).then(release);
  }
}
