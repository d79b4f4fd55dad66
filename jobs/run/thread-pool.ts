import { createRequire } from "node:module";
import { setImmediate } from "node:timers/promises";
import { Piscina } from "piscina";
import type { Outcome } from "../../runtime/outcome.ts";
import type { Call } from "./calls.ts";

/** A task that waits for the disk leaves its thread to the others. */
const TASKS_PER_THREAD = 8;
const CALLS_IN_GROUP = 20;
/** Half of V8's default, which is no faster here and costs each thread 16 MB more. */
const YOUNG_HEAP_MB = 24;

type Pool = Piscina<Call[], Outcome[]>;

/** Worker threads that answer calls. */
export class ThreadPool {
  private readonly threads: number;
  private pool: Pool;
  private replacing: Promise<void> | undefined;
  private group: { calls: Call[]; replies: Promise<Outcome[]> } | undefined;
  private isClosed = false;

  constructor(threads: number) {
    this.threads = threads;
    this.pool = this.start();
  }

  async send(call: Call, signal: AbortSignal | undefined): Promise<Outcome> {
    return this.stoppable(signal, async (pool) => (await pool.run([call]))[0]);
  }

  /** For a short call. Those that come together travel together, since waking a thread costs as much as a small file. */
  sendShort(call: Call, signal: AbortSignal | undefined): Promise<Outcome> {
    return this.stoppable(signal, async (pool) => {
      if (!this.group || this.group.calls.length >= CALLS_IN_GROUP) {
        const calls: Call[] = [];
        const replies = setImmediate().then(() => {
          if (this.group?.calls === calls) this.group = undefined;
          return pool.run(calls);
        });
        this.group = { calls, replies };
      }
      const at = this.group.calls.push(call) - 1;
      return (await this.group.replies)[at];
    });
  }

  /** A task can be stopped only with its thread, so an abort replaces the threads, and the other tasks start again. */
  private async stoppable(signal: AbortSignal | undefined, run: (pool: Pool) => Promise<Outcome>): Promise<Outcome> {
    const stop = (): void => this.replace();
    for (;;) {
      if (this.replacing) await this.replacing;
      signal?.throwIfAborted();
      const { pool } = this;
      signal?.addEventListener("abort", stop);
      try {
        return await run(pool);
      } catch (error) {
        if (this.isClosed || (pool === this.pool && !this.replacing)) throw error;
      } finally {
        signal?.removeEventListener("abort", stop);
      }
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await (this.replacing ?? this.pool.destroy());
  }

  private replace(): void {
    if (this.isClosed) return;
    this.replacing ??= this.pool.destroy().then(() => {
      if (!this.isClosed) this.pool = this.start();
      this.replacing = undefined;
    });
  }

  private start(): Pool {
    const pool = new Piscina<Call[], Outcome[]>({
      filename: createRequire(import.meta.url).resolve("#job-thread"),
      minThreads: this.threads,
      maxThreads: this.threads,
      concurrentTasksPerWorker: TASKS_PER_THREAD,
      // Waiting in Atomics would stop the thread's own event loop, which its other tasks need.
      atomics: "disabled",
      recordTiming: false,
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    });
    // A thread that dies fails its tasks, and the pool starts another.
    pool.on("error", () => {});
    return pool;
  }
}
