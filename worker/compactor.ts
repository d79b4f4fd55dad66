// Lets small files share storage: their tables' segments go into bundles, and their copies into the catalog.
import { changeMark } from "../storage/catalog/changes.ts";
import { packableFiles } from "../storage/catalog/packed-copies.ts";
import { MOST_PACKED_BYTES, packCopies } from "../storage/packing.ts";
import { LEAST_FILES, planBundles, writeBundle } from "../storage/rows/bundle.ts";
import type { Store } from "../storage/store.ts";

/** The watcher compares a file that is being rewritten with its last copy, which must stay a file meanwhile. */
const YOUNGEST_COPY_MS = 60_000;
const COPIES_AT_ONCE = 250;
/** `serve` waits for a pause in the arrivals, but no longer than this. */
const LONGEST_WAIT_MS = 30_000;
/** Looking for work may take this fraction of the time. */
const LOOKING_TIME_FRACTION = 0.02;

export class Compactor {
  readonly #store: Store;
  /** The catalog's last change, as of the last call and as of the last time that no bundle was left to write. */
  #seenMark = -1;
  #bundledMark = -1;
  #notBefore = 0;
  #overdueAt = performance.now() + LONGEST_WAIT_MS;

  constructor(store: Store) {
    this.#store = store;
  }

  /** For a command that ends: does all that there is. */
  async now(signal?: AbortSignal, least: number = LEAST_FILES): Promise<void> {
    await this.#compact(least, this.#store.presence.id, () => signal?.aborted === true, signal);
  }

  /** For `serve`, which calls it every second. It gives way to files that arrive. */
  async whenQuiet(signal?: AbortSignal): Promise<void> {
    const { catalog } = this.#store;
    const [mark, seen] = [changeMark(catalog), this.#seenMark];
    this.#seenMark = mark;
    const isOverdue = performance.now() > this.#overdueAt;
    if (performance.now() < this.#notBefore || (mark !== seen && !isOverdue)) return;
    const mustStop = (): boolean => signal?.aborted === true || (!isOverdue && changeMark(catalog) !== mark);
    try {
      await this.#compact(LEAST_FILES, undefined, mustStop, signal);
    } catch (error) {
      // A full disk, say, would otherwise be filled again every second.
      this.#notBefore = performance.now() + LONGEST_WAIT_MS;
      throw error;
    }
    if (!mustStop()) this.#overdueAt = performance.now() + LONGEST_WAIT_MS;
  }

  async #compact(
    least: number,
    owner: string | undefined,
    mustStop: () => boolean,
    signal?: AbortSignal,
  ): Promise<void> {
    const store = this.#store;
    const started = performance.now();
    const mark = changeMark(store.catalog);
    const plans = mark === this.#bundledMark ? [] : planBundles(store, least);
    const before = Date.now() - YOUNGEST_COPY_MS;
    const copies = packableFiles(store.catalog, { mostBytes: MOST_PACKED_BYTES, before, owner });
    if (plans.length === 0) {
      this.#bundledMark = mark;
      this.#notBefore = started + (performance.now() - started) / LOOKING_TIME_FRACTION;
    }
    for (const plan of plans) if (!mustStop()) await writeBundle(store, plan, signal);
    for (let at = 0; copies.length >= least && at < copies.length && !mustStop(); at += COPIES_AT_ONCE)
      await packCopies(store, copies.slice(at, at + COPIES_AT_ONCE));
  }
}
