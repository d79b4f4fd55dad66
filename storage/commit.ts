import { Gate } from "../runtime/gate.ts";
import type { Catalog } from "./catalog/catalog.ts";
import { syncFolder } from "./disk/sync-folder.ts";
import type { Staging } from "./processes/presence.ts";

/** Each redo means that another write got through, so this is reached only under a fault. */
const MOST_REDOS = 1_000;
/** Under load, commits rest this many times as long as they take, so that each covers many writes. */
const REST_FACTOR = 3;
const LONGEST_REST_MS = 15;

/** Thrown by a write whose assumptions no longer hold. Nothing of it is kept; plan it again. */
export class Stale extends Error {
  override message = "The table changed while a write to it was prepared.";
}

/** A write that may have to read or rewrite segments before it can be applied. */
export interface PlannedWrite<Result> {
  plan(staging: Staging, signal?: AbortSignal): Promise<void>;
  /** Runs inside the commit. It throws `Stale` if it lacks a plan that it needs, or its plan is out of date. */
  apply(): Result;
}

/**
 * Commits a write. Most need no plan, so it is first tried without. `prepare` makes it up from the catalog as that is,
 * for each try. Plans that share a `gate` wait for each other.
 */
export async function commitPlanned<Result>(
  store: { commit<Each>(apply: () => Each): Promise<Each> },
  prepare: () => PlannedWrite<Result>,
  { staging, gate = new Gate(1), signal }: { staging: Staging; gate?: Gate; signal?: AbortSignal },
): Promise<Result> {
  const attempt = async (isPlanned: boolean): Promise<Result> => {
    const write = prepare();
    if (isPlanned) await write.plan(staging, signal);
    return store.commit(() => write.apply());
  };
  for (let redos = 0; ; redos++) {
    try {
      return await (redos === 0 ? attempt(false) : gate.pass(() => attempt(true), signal));
    } catch (error) {
      if (redos > 0) staging.abandon();
      if (!(error instanceof Stale) || redos === MOST_REDOS) throw error;
    }
  }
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
