import type { Routine } from "../../config/config.ts";

const LONGEST_QUICK_MS = 50;
const PAUSE_MS = 60_000;
/** A job may wait a few seconds in a batch that hangs, which must not use up its own time. */
const LEAST_TIME_LIMIT_MS = 30_000;

/** Knows which routines with a `sql` step have shown that their small files are quick, and so may go in batches. */
export class QuickRoutines {
  readonly #quick = new WeakSet<Routine>();
  readonly #pausedUntil = new WeakMap<Routine, number>();

  has(routine: Routine): boolean {
    return this.#quick.has(routine);
  }

  /** Hears how long a small file took by itself. */
  timed(routine: Routine, milliseconds: number): void {
    const { run, recipe, timeoutMs = Infinity } = routine;
    const mayBatch = !run && !recipe.command && timeoutMs >= LEAST_TIME_LIMIT_MS;
    const isPaused = performance.now() < (this.#pausedUntil.get(routine) ?? 0);
    if (mayBatch && !isPaused && milliseconds <= LONGEST_QUICK_MS) this.#quick.add(routine);
  }

  /** Its files go one by one for a while, since a broken batch costs a process. */
  pause(routine: Routine): void {
    this.#quick.delete(routine);
    this.#pausedUntil.set(routine, performance.now() + PAUSE_MS);
  }
}
