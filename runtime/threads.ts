import { createRequire } from "node:module";
import { setImmediate } from "node:timers/promises";
import { Piscina } from "piscina";
import { onAbort } from "./aborting.ts";
import { type Outcome, type RestoreError, resultOf } from "./outcome.ts";

const ORDERS_IN_GROUP = 20;

// Piscina first tries to `require` a thread's module, and Node 20 aborts the whole process if the thread is ended
// while that is under way. Without `require` of ES modules, Piscina uses `import`.
const EXEC_ARGV = ["--no-experimental-require-module"];

/** For requests: more threads than cores, so that a quick one need not wait for slow ones to end. */
const ON_DEMAND = { minThreads: 0, maxThreads: 6, idleTimeout: 30_000 };

const STANDING = {
  // A task that waits for the disk leaves its thread to the others.
  concurrentTasksPerWorker: 8,
  // Waiting in Atomics would stop the thread's own event loop, which its other tasks need.
  atomics: "disabled",
  // Half of V8's default, which is no faster here and costs each thread 16 MB more.
  resourceLimits: { maxYoungGenerationSizeMb: 24 },
} as const;

export interface Order<Task> {
  task: Task;
  /** Shared with the caller, who sets its one byte to stop the task. */
  cancelled?: Uint8Array;
}

/**
 * Worker threads that run one module. By default they start at need, and a cancelled task must stop by itself.
 * With `threads`, that many stand ready, and cancelling a task replaces them all; their other tasks start again.
 */
export class ThreadPool<Task, Result> {
  readonly #start: () => Piscina<Order<Task>[], Outcome<Result>[]>;
  readonly #restoreError: RestoreError;
  readonly #stopsByForce: boolean;
  /** The running tasks that stop by themselves, each with the way to ask it. */
  readonly #running = new Map<Promise<unknown>, () => void>();
  #pool: Piscina<Order<Task>[], Outcome<Result>[]>;
  #replacing: Promise<void> | undefined;
  #group: { orders: Order<Task>[]; outcomes: Promise<Outcome<Result>[]> } | undefined;
  #isClosed = false;

  /** `entry` is a name from the `imports` of package.json. Its default export comes from `answering`. */
  constructor(entry: string, restoreError: RestoreError, threads?: number) {
    const filename = createRequire(import.meta.url).resolve(entry);
    const sizes = threads === undefined ? ON_DEMAND : { minThreads: threads, maxThreads: threads, ...STANDING };
    // A thread that dies fails its tasks, and Piscina starts another.
    this.#start = () =>
      new Piscina({ filename, execArgv: EXEC_ARGV, recordTiming: false, ...sizes }).on("error", () => {});
    this.#restoreError = restoreError;
    this.#stopsByForce = threads !== undefined;
    this.#pool = this.#start();
  }

  /** Short tasks that come together go in one message, since waking a thread would cost as much as each of them. */
  async run(task: Task, signal?: AbortSignal, isShort = false): Promise<Result> {
    const outcome = this.#stopsByForce ? this.#runReplaceable(task, signal, isShort) : this.#runAsking(task, signal);
    return resultOf(await outcome, this.#restoreError);
  }

  /** A thread must not be ended while it is in native code, so tasks that stop by themselves are waited for. */
  async close(): Promise<void> {
    this.#isClosed = true;
    for (const cancel of this.#running.values()) cancel();
    await Promise.allSettled(this.#running.keys());
    await (this.#replacing ?? this.#pool.destroy());
  }

  async #runAsking(task: Task, signal: AbortSignal | undefined): Promise<Outcome<Result>> {
    signal?.throwIfAborted();
    const cancelled = new Uint8Array(new SharedArrayBuffer(1));
    const cancel = (): void => void Atomics.store(cancelled, 0, 1);
    using _listener = onAbort(signal, cancel);
    const running = this.#pool.run([{ task, cancelled }]);
    this.#running.set(running, cancel);
    const [outcome] = await running.finally(() => this.#running.delete(running));
    signal?.throwIfAborted();
    return outcome;
  }

  async #runReplaceable(task: Task, signal: AbortSignal | undefined, isShort: boolean): Promise<Outcome<Result>> {
    for (;;) {
      if (this.#replacing) await this.#replacing;
      signal?.throwIfAborted();
      const pool = this.#pool;
      using _listener = onAbort(signal, () => this.#replace());
      try {
        return isShort ? await this.#runInGroup({ task }) : (await pool.run([{ task }]))[0];
      } catch (error) {
        if (this.#isClosed || (pool === this.#pool && !this.#replacing)) throw error;
      }
    }
  }

  async #runInGroup(order: Order<Task>): Promise<Outcome<Result>> {
    if (!this.#group || this.#group.orders.length >= ORDERS_IN_GROUP) {
      const pool = this.#pool;
      const orders: Order<Task>[] = [];
      const outcomes = setImmediate().then(() => {
        if (this.#group?.orders === orders) this.#group = undefined;
        return pool.run(orders);
      });
      this.#group = { orders, outcomes };
    }
    const at = this.#group.orders.push(order) - 1;
    return (await this.#group.outcomes)[at];
  }

  #replace(): void {
    if (this.#isClosed) return;
    this.#replacing ??= this.#pool.destroy().then(() => {
      if (!this.#isClosed) this.#pool = this.#start();
      this.#replacing = undefined;
    });
  }
}
