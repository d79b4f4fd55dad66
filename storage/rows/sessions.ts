// The DuckDB sessions in which stored rows are compared, merged and rewritten.
import { mkdirSync, rmSync } from "node:fs";
import type { Staging } from "../processes/presence.ts";
import type { Database, Session } from "../query/database.ts";
import type { Store } from "../store.ts";

/** A DuckDB remembers the footer of every short-lived segment that it reads, so none serves for long. */
const SHARED_FOR_MS = 5_000;

type Work<Result> = (session: Session) => Promise<Result>;

/** A DuckDB and its scratch folder. It closes once it is retired and no work is left in it. */
class Engine {
  readonly #opening: Promise<Database>;
  readonly #staging: Staging;
  /** Its running pieces of work, and one more until it is retired. */
  #holds = 1;

  constructor(store: Store) {
    this.#staging = store.staging();
    const { scratchDirectory } = this.#staging;
    mkdirSync(scratchDirectory);
    this.#opening = import("../query/database.ts").then(({ Database }) =>
      Database.open({ scratchDirectory, directories: [store.directory] }),
    );
  }

  async run<Result>(signal: AbortSignal | undefined, work: Work<Result>): Promise<Result> {
    this.#holds++;
    try {
      using session = await (await this.#opening).session(signal);
      return await work(session);
    } finally {
      await this.letGo();
    }
  }

  async letGo(): Promise<void> {
    if (--this.#holds > 0) return;
    (await this.#opening.catch(() => undefined))?.close();
    this.#staging.release();
    rmSync(this.#staging.scratchDirectory, { recursive: true, force: true });
  }
}

/** Runs work in a DuckDB of its own. */
export function withSession<Result>(
  store: Store,
  signal: AbortSignal | undefined,
  work: Work<Result>,
): Promise<Result> {
  const engine = new Engine(store);
  const running = engine.run(signal, work);
  void engine.letGo();
  return running;
}

const sharedEngines = new WeakMap<Store, Engine>();

/** For small work that comes often, which would take less time than opening a DuckDB. */
export function withSharedSession<Result>(
  store: Store,
  signal: AbortSignal | undefined,
  work: Work<Result>,
): Promise<Result> {
  const known = sharedEngines.get(store);
  if (known) return known.run(signal, work);
  const engine = new Engine(store);
  sharedEngines.set(store, engine);
  setTimeout(() => {
    sharedEngines.delete(store);
    // What cannot be removed now goes with the process's folder.
    engine.letGo().catch(() => {});
  }, SHARED_FOR_MS).unref();
  return engine.run(signal, work);
}
