import { messageOf } from "../runtime/system-error.ts";
import { expireFiles, releaseDeletedFiles } from "../storage/catalog/files.ts";
import { appendedSince } from "../storage/catalog/tables.ts";
import { drawingOnReserve, keepReserve } from "../storage/disk/reserve.ts";
import { mergeTable } from "../storage/rows/merge.ts";
import type { Store } from "../storage/store.ts";
import { sweepGarbage, sweepOrphans } from "../storage/upkeep/sweep.ts";
import { Compactor } from "./compactor.ts";
import type { Report } from "./events.ts";
import { repeat } from "./repeat.ts";

const EVERY_MS = 1_000;
/** A commit reads the clock before it is visible. */
const COMMIT_LAG_MS = 5_000;
/** Listing the store's folders may take this fraction of the time. */
const ORPHAN_TIME_FRACTION = 0.01;
const ORPHANS_AT_LEAST_EVERY_MS = 3_600_000;
/** Listing a large store would slow the first scan down. */
const ORPHANS_AFTER_START_MS = 5_000;
const DAY_MS = 86_400_000;
const EXPIRED_AT_ONCE = 2_000;
/** Looking for old files may take this fraction of the time. */
const EXPIRY_TIME_FRACTION = 0.002;

/** Merges small segments and frees disk space. */
export class Upkeep {
  keepFilesDays: number | undefined;
  readonly #store: Store;
  readonly #report: Report;
  readonly #isWholeStore: boolean;
  readonly #compactor: Compactor;
  #expiryDue = 0;
  #mergedUpTo: number;
  #abandoned = 0;
  #orphansNotBefore = 0;
  #orphansDue: number;
  #lastTrouble = "";

  /** With `wholeStore`, it also sees to what earlier processes left. Otherwise only to what happens from now on. */
  constructor(store: Store, report: Report, wholeStore: boolean, keepFilesDays?: number) {
    this.#isWholeStore = wholeStore;
    this.keepFilesDays = keepFilesDays;
    this.#store = store;
    this.#compactor = new Compactor(store);
    this.#report = report;
    this.#mergedUpTo = wholeStore ? 0 : Date.now();
    this.#orphansDue = wholeStore ? 0 : Number.POSITIVE_INFINITY;
  }

  /** Never rejects. Each task goes ahead even if another fails: on a full disk, sweeping is what lets merging work. */
  async once(signal?: AbortSignal): Promise<void> {
    const attempt = (what: string, task: Promise<void>): Promise<void> =>
      task.catch((error) => {
        const message = `${what} failed: ${messageOf(error)}`;
        if (!signal?.aborted && message !== this.#lastTrouble) this.#report({ kind: "trouble", message });
        this.#lastTrouble = message;
      });
    await attempt("Merging segments", this.#merge(signal));
    await attempt("Letting old files go", this.#expire());
    await attempt("Joining small files", this.#compactor[this.#isWholeStore ? "whenQuiet" : "now"](signal));
    await attempt("Freeing disk space", this.#sweep(signal));
  }

  keepUp(signal: AbortSignal): Promise<void> {
    this.#orphansNotBefore = performance.now() + ORPHANS_AFTER_START_MS;
    return repeat(() => this.once(signal).then(() => EVERY_MS), EVERY_MS, signal);
  }

  async #merge(signal?: AbortSignal): Promise<void> {
    const tableIds = appendedSince(this.#store.catalog, this.#mergedUpTo);
    this.#mergedUpTo = Date.now() - COMMIT_LAG_MS;
    const failures: unknown[] = [];
    for (const id of tableIds) {
      if (!signal?.aborted) await mergeTable(this.#store, id, signal).catch((error) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }

  async #expire(): Promise<void> {
    const started = performance.now();
    if (this.keepFilesDays === undefined || started < this.#expiryDue) return;
    const { catalog, directory } = this.#store;
    const before = Date.now() - this.keepFilesDays * DAY_MS;
    const count = drawingOnReserve(directory, () => expireFiles(catalog, before, EXPIRED_AT_ONCE));
    if (count === 0) this.#expiryDue = started + (performance.now() - started) / EXPIRY_TIME_FRACTION;
  }

  async #sweep(signal?: AbortSignal): Promise<void> {
    const { presence } = this.#store;
    releaseDeletedFiles(this.#store.catalog);
    await sweepGarbage(this.#store);
    if (this.#isWholeStore) keepReserve(this.#store.directory);
    const started = performance.now();
    if (presence.clearDead() || presence.abandoned > this.#abandoned) this.#orphansDue = 0;
    if (started < Math.max(this.#orphansDue, this.#orphansNotBefore)) return;
    this.#abandoned = presence.abandoned;
    await sweepOrphans(this.#store, signal);
    this.#orphansNotBefore = started + (performance.now() - started) / ORPHAN_TIME_FRACTION;
    this.#orphansDue = started + ORPHANS_AT_LEAST_EVERY_MS;
  }
}
