import type { BigIntStats } from "node:fs";
import { messageOf } from "../../runtime/system-error.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { SMALL_FILE_BYTES } from "../../storage/catalog/queue.ts";
import { clearWaiting, noteWaiting } from "../../storage/catalog/waiting.ts";
import { identityOf, look, modifiedMsOf, stampOf } from "../capture/sighting.ts";
import type { Report } from "../events.ts";
import type { Outcome, Stillness } from "../intake/arrival.ts";
import type { Intake } from "../intake/intake.ts";
import type { Match } from "../match.ts";
import { settleOf, type Timing, type TimingRule } from "./timing.ts";

/** A writer that pauses for longer than this is not taken for a logger that will write again. */
const LONGEST_STEADY_PAUSE_MS = 20_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 10_000;
/** Every new file is empty for a moment, and that is not worth a line in the log. */
const WAIT_SHOWN_AFTER_MS = 500;
/** Each costs kilobytes, so the rest of a flood is left in its folder until there is room. */
const MOST_FRESH_FILES = 5_000;

/** A file that the catalog has as it is. Times are on the monotonic clock. */
export interface Known {
  /** Empty if some routine has yet to look at it. */
  stamp: string;
  identity: string | null;
  place: string | null;
  since: number;
}

/** A file that has changed since it was last taken. */
interface Pending {
  path: string;
  matches: Match[];
  timing: Timing;
  stamp: string;
  identity: string | null;
  size: number;
  changedAt: number;
  /** When it first changed, or was last taken. */
  untakenSince: number;
  /** The longest that its writer has been seen to pause. */
  pause: number;
  suspect: boolean;
  failures: number;
  /** Why it is held back, once that has been shown. */
  waiting?: string;
  /** Absent while intake has it. */
  timer?: NodeJS.Timeout;
}

/** Follows each changed file until it is still, and hands it to intake. */
export class Tracker {
  readonly known = new Map<string, Known>();
  readonly #pending = new Map<string, Pending>();
  /** The small files that intake has yet to judge. One that waits for long, or is large, must not hold up a scan. */
  readonly #fresh = new Set<Pending>();
  readonly #catalog: Catalog;
  readonly #intake: Intake;
  readonly #timing: TimingRule;
  readonly #report: Report;
  #isClosed = false;

  constructor(catalog: Catalog, intake: Intake, timing: TimingRule, report: Report) {
    this.#catalog = catalog;
    this.#intake = intake;
    this.#timing = timing;
    this.#report = report;
  }

  get isFull(): boolean {
    return this.#fresh.size >= MOST_FRESH_FILES && !this.#isClosed;
  }

  isPending(path: string): boolean {
    return this.#pending.has(path);
  }

  /** The identities of the files that have yet to be taken, any of which may be a known one under a new name. */
  pendingIdentities(): Set<string | null> {
    return new Set(Array.from(this.#pending.values(), ({ identity }) => identity));
  }

  /** `wasHinted`: the system said that the file changed, which counts even if its stamp does not show it. */
  observe(path: string, stats: BigIntStats, matches: Match[], wasHinted: boolean): void {
    const stamp = stampOf(stats);
    const suspect = wasHinted && stats.size <= SMALL_FILE_BYTES;
    const pending = this.#pending.get(path);
    if (pending) {
      pending.suspect ||= suspect;
      if (this.#update(pending, stats) && pending.timer) this.#checkIn(pending, this.#untilDue(pending));
      return;
    }
    const known = this.known.get(path);
    if (this.#isClosed || (known?.stamp === stamp && !suspect)) return;
    const now = performance.now();
    const timing = this.#timing(settleOf(matches));
    const pause = known?.stamp ? modifiedMsOf(stamp) - modifiedMsOf(known.stamp) : 0;
    const started: Pending = {
      path,
      matches,
      timing,
      stamp,
      identity: identityOf(stats),
      size: Number(stats.size),
      suspect,
      failures: 0,
      changedAt: now,
      untakenSince: now,
      pause: pause < LONGEST_STEADY_PAUSE_MS ? pause : 0,
    };
    this.#pending.set(path, started);
    if (started.size <= SMALL_FILE_BYTES) this.#fresh.add(started);
    // With no time to settle, the look that was just taken will do.
    if (timing.settle === 0) this.#hand(started, "paused");
    else this.#checkIn(started, timing.settle);
  }

  /** Says whether the file has changed. */
  #update(pending: Pending, stats: BigIntStats): boolean {
    const stamp = stampOf(stats);
    if (stamp === pending.stamp) return false;
    const now = performance.now();
    const pause = now - pending.changedAt;
    if (pause < LONGEST_STEADY_PAUSE_MS) pending.pause = Math.max(pending.pause, pause);
    // A change after a rest starts afresh. Only a file that never rests is taken before it has settled.
    if (pause >= pending.timing.settle * 2) pending.untakenSince = now;
    Object.assign(pending, { stamp, identity: identityOf(stats), size: Number(stats.size), changedAt: now });
    return true;
  }

  #untilDue({ timing, changedAt, untakenSince }: Pending): number {
    return Math.min(changedAt + timing.settle, untakenSince + timing.writing) - performance.now();
  }

  #stoppedAfter({ timing, pause }: Pending): number {
    return Math.min(timing.final, Math.max(timing.stopped, pause * 2));
  }

  #checkIn(pending: Pending, milliseconds: number): void {
    clearTimeout(pending.timer);
    if (!this.#isClosed) pending.timer = setTimeout(() => this.#check(pending), Math.ceil(Math.max(0, milliseconds)));
  }

  #check(pending: Pending): void {
    pending.timer = undefined;
    const obstacle = this.#lookAgain(pending);
    if (obstacle) this.#follow(pending, obstacle);
    else if (this.#untilDue(pending) > 0) this.#checkIn(pending, this.#untilDue(pending));
    else this.#hand(pending, this.#stillnessOf(pending));
  }

  #lookAgain(pending: Pending): Outcome | undefined {
    try {
      const stats = look(pending.path);
      if (!stats?.isFile()) return { kind: "missing" };
      this.#update(pending, stats);
      return undefined;
    } catch (error) {
      return { kind: "trouble", reason: `it cannot be looked at (${messageOf(error)})` };
    }
  }

  #stillnessOf(pending: Pending): Stillness {
    const quiet = performance.now() - pending.changedAt;
    if (quiet < pending.timing.settle) return "writing";
    if (quiet >= pending.timing.final) return "final";
    return quiet >= this.#stoppedAfter(pending) ? "stopped" : "paused";
  }

  #hand(pending: Pending, stillness: Stillness): void {
    const { path, matches, stamp, suspect, size } = pending;
    pending.suspect = false;
    void this.#intake.take({ path, matches, stamp, suspect, stillness }, size).then((outcome) => {
      if (this.#isClosed) return;
      if (outcome.kind !== "taken") pending.suspect ||= suspect;
      // What was seen while intake had the file has not been judged yet.
      const hasMovedOn = outcome.kind === "unfinished" && pending.stamp !== stamp;
      this.#follow(pending, hasMovedOn ? { kind: "changed" } : outcome);
    });
  }

  #follow(pending: Pending, outcome: Outcome): void {
    const { path, timing } = pending;
    const now = performance.now();
    const quiet = now - pending.changedAt;
    this.#fresh.delete(pending);
    const untilStopped = this.#stoppedAfter(pending) - quiet;
    if (outcome.kind === "missing") {
      this.#pending.delete(path);
      this.#show(pending, undefined);
    } else if (outcome.kind === "taken") {
      const { stamp, identity, place, growing } = outcome;
      const since = this.known.get(path)?.stamp === stamp ? (this.known.get(path) as Known).since : now;
      this.known.set(path, { stamp, identity, place, since });
      this.#show(pending, undefined);
      Object.assign(pending, { untakenSince: now, failures: 0 });
      if (pending.stamp !== stamp || pending.suspect) this.#checkIn(pending, this.#untilDue(pending));
      else if (growing) this.#checkIn(pending, untilStopped);
      else this.#pending.delete(path);
    } else if (outcome.kind === "changed") {
      this.#checkIn(pending, this.#untilDue(pending));
    } else if (outcome.kind === "deferred") {
      this.#checkIn(pending, Math.min(outcome.forMs, untilStopped));
    } else if (outcome.kind === "unfinished") {
      pending.untakenSince = now;
      const untilShown = Math.min(WAIT_SHOWN_AFTER_MS, timing.stopped) - quiet;
      if (untilShown <= 0) this.#show(pending, outcome.reason);
      this.#checkIn(pending, untilShown > 0 ? untilShown : timing.final - quiet);
    } else {
      this.#show(pending, outcome.reason);
      this.#checkIn(pending, Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** pending.failures++));
    }
  }

  #show(pending: Pending, reason: string | undefined): void {
    if (pending.waiting === reason) return;
    pending.waiting = reason;
    const file = pending.matches[0].name;
    if (reason !== undefined) this.#report({ kind: "waiting", file, reason });
    try {
      if (reason === undefined) clearWaiting(this.#catalog, pending.path);
      else noteWaiting(this.#catalog, pending.path, file, reason);
    } catch {
      // The reason may be a full disk, and the log has it.
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const { timer } of this.#pending.values()) clearTimeout(timer);
  }
}
