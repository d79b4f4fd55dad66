import { createRequire } from "node:module";
import { Piscina } from "piscina";
import { type Outcome, resultOf } from "./outcome.ts";

/** More than the cores, so that a quick request need not wait for slow ones to end. */
const MOST_THREADS = 6;
const IDLE_MS = 30_000;

export interface Order<Task> {
  task: Task;
  /** Shared with the caller, who sets its one byte to stop the task. */
  cancelled: Uint8Array;
}

/** Threads for the heavy part of a request. They start at need, and a task stops by itself when it is cancelled. */
export class RequestThreads<Task, Result> {
  readonly #pool: Piscina<Order<Task>, Outcome<Result>>;
  readonly #running = new Map<Promise<unknown>, () => void>();

  /** `entry` is a name from the `imports` of package.json. Its default export comes from `answering`. */
  constructor(entry: string) {
    const filename = createRequire(import.meta.url).resolve(entry);
    this.#pool = new Piscina({
      filename,
      minThreads: 0,
      maxThreads: MOST_THREADS,
      idleTimeout: IDLE_MS,
      recordTiming: false,
    });
    // A thread that dies fails its task, and the pool starts another.
    this.#pool.on("error", () => {});
  }

  async run(task: Task, signal?: AbortSignal): Promise<Result> {
    signal?.throwIfAborted();
    const cancelled = new Uint8Array(new SharedArrayBuffer(1));
    const cancel = (): void => void Atomics.store(cancelled, 0, 1);
    signal?.addEventListener("abort", cancel);
    const running = this.#pool.run({ task, cancelled });
    this.#running.set(running, cancel);
    const outcome = await running.finally(() => {
      this.#running.delete(running);
      signal?.removeEventListener("abort", cancel);
    });
    signal?.throwIfAborted();
    return resultOf(outcome);
  }

  /** A thread must not be ended while it is in native code, so the tasks are waited for. */
  async close(): Promise<void> {
    for (const cancel of this.#running.values()) cancel();
    await Promise.allSettled(this.#running.keys());
    await this.#pool.destroy();
  }
}
