import { createRequire } from "node:module";
import { join } from "node:path";
import { Piscina } from "piscina";
import type { ScanTask } from "./scan-thread.ts";

const MOST_THREADS = 4;
const IDLE_MS = 60_000;

/** Runs SELECTs that a user's filter shapes. They may read the whole catalog, so they run beside the main thread. */
export class CatalogScanner {
  readonly #path: string;
  readonly #pool = new Piscina<ScanTask, unknown[]>({
    filename: createRequire(import.meta.url).resolve("#scan-thread"),
    minThreads: 0,
    maxThreads: MOST_THREADS,
    idleTimeout: IDLE_MS,
    recordTiming: false,
  }).on("error", () => {});
  readonly #running = new Set<Promise<unknown>>();

  constructor(storeDirectory: string) {
    this.#path = join(storeDirectory, "catalog.sqlite");
  }

  /** `values` are bound by name. A statement that begins its WHERE with `wanted() AND` stops when `signal` fires. */
  async all<Row>(sql: string, values: Record<string, unknown>, signal?: AbortSignal): Promise<Row[]> {
    signal?.throwIfAborted();
    const cancelled = new Uint8Array(new SharedArrayBuffer(1));
    const cancel = (): void => void Atomics.store(cancelled, 0, 1);
    signal?.addEventListener("abort", cancel);
    const rows = this.#pool.run({ path: this.#path, sql, values, cancelled });
    this.#running.add(rows);
    try {
      return (await rows) as Row[];
    } finally {
      this.#running.delete(rows);
      signal?.removeEventListener("abort", cancel);
      signal?.throwIfAborted();
    }
  }

  /** A thread must not be ended while it is inside SQLite. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#running);
    await this.#pool.destroy();
  }
}
