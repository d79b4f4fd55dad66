// Finds damage in segments that nobody reads, while their stored copies and the backups are still at hand.
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../../runtime/system-error.ts";
import { eachSegment, rebuildingRun, spansOf, tablesIn } from "../../storage/catalog/inventory.ts";
import { segmentFault } from "../../storage/upkeep/damage.ts";
import type { DamagedSegment } from "../../storage/upkeep/segment-checks.ts";
import { describeFault, describeProblem } from "../../table/errors.ts";
import type { Report } from "../../worker/events.ts";
import { repeat } from "../../worker/repeat.ts";
import { queueRetry } from "../runs/retry.ts";
import type { Service } from "../service.ts";

const MEND_EVERY_MS = 1_000;
/** The start of `serve` has more urgent work. */
const FIRST_PASS_AFTER_MS = 5_000;
/** A pass works this long at a time, and then pauses for `PAUSE_FACTOR` times as long as it worked. */
const WORK_MS = 10;
const PAUSE_FACTOR = 99;
/** The rest after a pass is this many times its work, so that a large store is not read all day. */
const REST_FACTOR = 10_000;
const SHORTEST_REST_MS = 60_000;
const LONGEST_REST_MS = 86_400_000;

/** Checks every segment again and again, and has the damage mended that it or a query has found. */
export class Scrubber {
  readonly #service: Service;
  readonly #report: Report;
  /** The damaged segments that have been reported, so that a rebuild which fails is not tried for ever. */
  #reported = new Set<string>();

  constructor(service: Service, report: Report) {
    this.#service = service;
    this.#report = report;
  }

  /** Works until `signal` aborts. It never rejects. */
  async keepUp(signal: AbortSignal): Promise<void> {
    const restAfter = (workMs = 0): number => Math.min(LONGEST_REST_MS, SHORTEST_REST_MS + workMs * REST_FACTOR);
    await Promise.all([
      repeat(() => this.#attempt(this.pass(signal), signal).then(restAfter), FIRST_PASS_AFTER_MS, signal),
      repeat(() => this.#attempt(this.mend(signal), signal).then(() => MEND_EVERY_MS), MEND_EVERY_MS, signal),
    ]);
  }

  /** Checks each segment once, and gives the milliseconds of work that this took. */
  async pass(signal?: AbortSignal): Promise<number> {
    const { catalog, checks } = this.#service.store;
    let workMs = 0;
    let resumedAt = performance.now();
    // It needs no lease: a segment that is deleted meanwhile has left the catalog, and so is not listed as damaged.
    for (const segment of eachSegment(catalog)) {
      await this.#attempt(checks.check(segment, { afresh: true, signal }), signal);
      signal?.throwIfAborted();
      const elapsed = performance.now() - resumedAt;
      if (elapsed < WORK_MS) continue;
      workMs += elapsed;
      await delay(elapsed * PAUSE_FACTOR, undefined, { signal });
      resumedAt = performance.now();
    }
    return workMs + performance.now() - resumedAt;
  }

  /** Reports each damaged segment once, and queues its rebuilding where that is safe. */
  async mend(signal?: AbortSignal): Promise<void> {
    const { damaged } = this.#service.store.checks;
    const unreported = damaged.filter(({ segment }) => !this.#reported.has(segment.name));
    this.#reported = new Set(damaged.map(({ segment }) => segment.name));
    const retried = new Set<number>();
    for (const each of unreported) await this.#attempt(this.#mendOne(each, retried), signal);
  }

  async #mendOne({ segment, damage }: DamagedSegment, retried: Set<number>): Promise<void> {
    const { store, config } = this.#service;
    const fault = segmentFault(store.catalog, segment.name, damage);
    const run = rebuildingRun(store.catalog, segment.name);
    // The rows of a table's several files come back one file at a time, and queries would miss some meanwhile without
    // a sign. So that is left to the user.
    const hasWholeTables = spansOf(store.catalog, segment.name).length === tablesIn(store.catalog, segment.name).length;
    if (!run || !hasWholeTables || !config.routines.some(({ name }) => name === run.routine)) {
      return this.#report({ kind: "trouble", message: describeFault(fault) });
    }
    this.#report({ kind: "trouble", message: `${describeProblem(fault)} It is being rebuilt from the stored copy.` });
    if (retried.has(run.source_id)) return;
    retried.add(run.source_id);
    await queueRetry(this.#service, String(run.id));
  }

  #attempt<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result | undefined> {
    return work.catch((error) => {
      if (!signal?.aborted) this.#report({ kind: "trouble", message: `Checking segments failed: ${messageOf(error)}` });
      return undefined;
    });
  }
}
