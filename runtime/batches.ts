import { setImmediate } from "node:timers/promises";
import type { Outcome } from "./outcome.ts";

const MOST_IN_BATCH = 16;
const LONGEST_BATCH_MS = 5000;

/** The task was given up, through nobody's known fault. Run it by itself. */
export class BrokenBatch extends Error {
  override message = "A batch of tasks crashed, was stopped or took too long.";
}

interface Waiting<Task, Result> {
  task: Task;
  signal?: AbortSignal;
  resolve(outcome: Outcome<Result>): void;
  reject(error: unknown): void;
}

/** Sends tasks that are expected to be short many at a time, since waking a process costs as much as each of them. */
export class Batches<Task, Result> {
  readonly #send: (tasks: Task[], signal: AbortSignal) => Promise<Outcome<Result>[]>;
  readonly #waiting: Waiting<Task, Result>[] = [];
  #free: number;

  /** Up to `width` calls of `send` are under way. It must have stopped its tasks by the time that it rejects. */
  constructor(send: (tasks: Task[], signal: AbortSignal) => Promise<Outcome<Result>[]>, width: number) {
    this.#send = send;
    this.#free = width;
  }

  run(task: Task, signal?: AbortSignal): Promise<Outcome<Result>> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ task, signal, resolve, reject });
      if (this.#free > 0) void this.#work();
    });
  }

  async #work(): Promise<void> {
    this.#free--;
    // Tasks come in bursts, and the rest of one joins its first.
    await setImmediate();
    while (this.#waiting.length > 0) await this.#runBatch(this.#waiting.splice(0, MOST_IN_BATCH));
    this.#free++;
  }

  async #runBatch(batch: Waiting<Task, Result>[]): Promise<void> {
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const signals = new Set(batch.flatMap(({ signal }) => signal ?? []));
    const timer = setTimeout(abort, LONGEST_BATCH_MS);
    for (const signal of signals) signal.aborted ? abort() : signal.addEventListener("abort", abort);
    try {
      const outcomes = await this.#send(
        batch.map(({ task }) => task),
        stop.signal,
      );
      for (const [at, { resolve }] of batch.entries()) resolve(outcomes[at]);
    } catch {
      // Those that wait are likely to be as slow, and would hold up everyone else's tasks.
      for (const { signal, reject } of [...batch, ...this.#waiting.splice(0)]) {
        reject(signal?.aborted ? signal.reason : new BrokenBatch());
      }
    } finally {
      clearTimeout(timer);
      for (const signal of signals) signal.removeEventListener("abort", abort);
    }
  }
}
