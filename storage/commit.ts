import type { Catalog } from "./catalog/catalog.ts";
import { syncFolder } from "./disk/sync-folder.ts";

/** Under load, commits rest this many times as long as they take, so that each covers many writes. */
const REST_FACTOR = 3;
const LONGEST_REST_MS = 15;

/** Thrown by a write whose assumptions no longer hold. Nothing of it is kept; plan it again. */
export class Stale extends Error {
  override message = "The table changed while a write to it was prepared.";
}

interface Write {
  apply(): unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** Gathers the writes that come at about the same time into one sync of the segments folder and one transaction. */
export class GroupCommit {
  readonly #catalog: Catalog;
  readonly #segmentsDirectory: string;
  #waiting: Write[] = [];
  #restUntil = 0;

  constructor(catalog: Catalog, segmentsDirectory: string) {
    this.#catalog = catalog;
    this.#segmentsDirectory = segmentsDirectory;
  }

  add<Result>(apply: () => Result): Promise<Result> {
    return new Promise<unknown>((resolve, reject) => {
      if (this.#waiting.push({ apply, resolve, reject }) > 1) return;
      const rest = this.#restUntil - performance.now();
      if (rest >= 1) setTimeout(() => this.#flush(), rest);
      else setImmediate(() => this.#flush());
    }) as Promise<Result>;
  }

  #flush(): void {
    const writes = this.#waiting;
    this.#waiting = [];
    const started = performance.now();
    try {
      syncFolder(this.#segmentsDirectory);
      const answers = this.#catalog.write(() => writes.map((write) => this.#attempt(write)));
      for (const answer of answers) answer();
    } catch (error) {
      for (const write of writes) write.reject(error);
    }
    const ended = performance.now();
    this.#restUntil = ended + Math.min(LONGEST_REST_MS, (ended - started) * REST_FACTOR);
  }

  /** Applies one write in a savepoint. Its caller hears of it only when the whole group is durable. */
  #attempt({ apply, resolve, reject }: Write): () => void {
    try {
      const result = this.#catalog.write(apply);
      return () => resolve(result);
    } catch (error) {
      // After a full disk or an I/O error SQLite may have rolled back the whole group.
      if (!this.#catalog.inTransaction) throw error;
      return () => reject(error);
    }
  }
}
