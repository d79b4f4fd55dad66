// The least that any reader in TypeScript must do for Tabledrop's promises. It shows which speeds are out of reach.
import { once } from "node:events";
import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { digestFile } from "../storage/disk/digest.ts";
import { DurableFile } from "../storage/disk/durable-file.ts";
import type { FloorTask, Stretch } from "./floor-thread.ts";

/** Hashes the files, and copies them end to end into one, which is synced once. */
async function keepCopies(files: readonly string[], path: string): Promise<void> {
  const file = new DurableFile(path, "w");
  file.bypassCache(path);
  let start = 0;
  const copy = {
    writeNow: (bytes: Uint8Array): void => file.writeNow(bytes, start),
    write: (bytes: Uint8Array, position: number): Promise<void> => file.write(bytes, start + position),
  };
  for (const original of files) {
    const { size } = statSync(original);
    await digestFile(original, size, { copy });
    start += size;
  }
  await file.finish();
}

/** One thread's part of the work: a stretch of the only file, or some of many. */
function stretchesOf(files: readonly string[], at: number, count: number): Stretch[] {
  const whole = files.map((path) => ({ path, start: 0, end: statSync(path).size }));
  if (whole.length > 1) return whole.filter((_, number) => number % count === at);
  const [{ path, end }] = whole;
  return [{ path, start: Math.floor((end * at) / count), end: Math.floor((end * (at + 1)) / count) }];
}

export class Floor {
  readonly #threads = Array.from(
    { length: availableParallelism() },
    () => new Worker(new URL("floor-thread.js", import.meta.url)),
  );

  /**
   * The seconds that it takes to keep copies of the files while `storedBytes` of nothing are written and synced. With
   * `scans`, every core also passes over its share of the files' bytes.
   */
  async time(files: readonly string[], storedBytes: number, scans: boolean, folder: string): Promise<number> {
    const { length } = this.#threads;
    const tasks = this.#threads.map(
      (_, at): FloorTask => ({
        stretches: stretchesOf(files, at, length),
        scans,
        out: join(folder, `segment-${at}`),
        outBytes: storedBytes / length,
      }),
    );
    const start = performance.now();
    for (const [at, thread] of this.#threads.entries()) thread.postMessage(tasks[at]);
    const answers = this.#threads.map((thread) => once(thread, "message"));
    await Promise.all([keepCopies(files, join(folder, "copies")), ...answers]);
    return (performance.now() - start) / 1000;
  }

  async close(): Promise<void> {
    await Promise.all(this.#threads.map((thread) => thread.terminate()));
  }
}
