import { createRequire } from "node:module";
import { Piscina } from "piscina";
import type { Call, Reply } from "./calls.ts";

/** A task that waits for the disk leaves its thread to the others. */
const TASKS_PER_THREAD = 8;

/** Worker threads that answer calls. */
export class ThreadPool {
  private readonly threads: number;
  private pool: Piscina<Call, Reply>;
  private replacing: Promise<void> | undefined;
  private isClosed = false;

  constructor(threads: number) {
    this.threads = threads;
    this.pool = this.start();
  }

  /** A task can be stopped only with its thread, so an abort replaces the threads, and the other tasks start again. */
  async send(call: Call, signal: AbortSignal | undefined): Promise<Reply> {
    const stop = (): void => this.replace();
    for (;;) {
      if (this.replacing) await this.replacing;
      signal?.throwIfAborted();
      const { pool } = this;
      signal?.addEventListener("abort", stop);
      try {
        return await pool.run(call);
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

  private start(): Piscina<Call, Reply> {
    const pool = new Piscina<Call, Reply>({
      filename: createRequire(import.meta.url).resolve("#job-thread"),
      minThreads: this.threads,
      maxThreads: this.threads,
      concurrentTasksPerWorker: TASKS_PER_THREAD,
      // Waiting in Atomics would stop the thread's own event loop, which its other tasks need.
      atomics: "disabled",
      recordTiming: false,
    });
    // A thread that dies fails its tasks, and the pool starts another.
    pool.on("error", () => {});
    return pool;
  }
}
