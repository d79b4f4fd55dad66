import type { BigIntStats } from "node:fs";
import { basename } from "node:path";
import type { Routine } from "../../config/config.ts";
import { Gate } from "../../runtime/gate.ts";
import type { Remote } from "../../runtime/remote.ts";
import { SMALL_FILE_BYTES } from "../../storage/catalog/queue.ts";
import type { Sighting } from "../../storage/catalog/sources.ts";
import type { Store } from "../../storage/store.ts";
import type { Capture } from "../capture/capture.ts";
import { identityOf, stampOf, statsAt } from "../capture/sighting.ts";
import { type Match, watchersOf } from "../match.ts";
import { type FollowContext, Follower } from "./follower.ts";
import type { Recorder } from "./recorder.ts";
import type { Timing, TimingRule } from "./timing.ts";

/** Each costs kilobytes, so the rest of a flood is left in its folder until there is room. */
const MOST_FRESH_FILES = 2_000;
/** A file that has just been written may be overwritten next, so there is more room for such files. */
const JUST_WRITTEN_MS = 2_000;
const MOST_FRESH_FILES_IF_JUST_WRITTEN = 10_000;
/** Copying a file that is not in the page cache can take 3 ms, and one that is changing must not wait long. */
const ADMITTED_AT_ONCE = 8;
/** Files that have changed lately are looked at often, because events get lost in a flood and a share gives none. */
const MOST_POLLED_FILES = 100;
const POLLED_FOR_MS = 60_000;
const POLL_MS = 25;
const POLL_PAUSE_FACTOR = 5;

/** A file that the catalog has as it is. Its `stamp` is empty if some routine has yet to look at it. */
export interface Known extends Sighting {
  /** When it got that stamp, on the monotonic clock. */
  since: number;
}

/** Gives each changed file a `Follower`, and keeps what they need to know of each other. */
export class Tracker implements FollowContext {
  readonly store: Store;
  readonly recorder: Remote<Recorder>;
  readonly signal: AbortSignal;
  readonly largeFiles = new Gate(1);
  readonly foundTogether = new Gate(ADMITTED_AT_ONCE);
  readonly departing = new Set<Follower>();
  readonly known = new Map<string, Known>();
  /** The files that `after` has moved and whose writers may yet go on, with the matches of their old places. */
  readonly moved = new Map<string, Match[]>();
  readonly #followers = new Map<string, Follower>();
  /** The followers that have seen each file. There are several when it has been renamed. */
  readonly #byIdentity = new Map<string | null, Follower[]>();
  /** The small files that have yet to be judged. One that waits for long, or is large, must not hold up a scan. */
  readonly #fresh = new Set<Follower>();
  /** The new files that there was no room for yet, with their sizes. */
  readonly #backlog = new Map<string, number>();
  #admitting: NodeJS.Immediate | undefined;
  /** The least recently changed first. */
  readonly #polled = new Map<string, { matches: Match[]; until: number }>();
  readonly #routines: readonly Routine[];
  readonly #timing: TimingRule;
  #poll: NodeJS.Timeout | undefined;

  constructor(
    store: Store,
    routines: readonly Routine[],
    recorder: Remote<Recorder>,
    timing: TimingRule,
    signal: AbortSignal,
  ) {
    this.#routines = routines;
    this.#timing = timing;
    this.store = store;
    this.recorder = recorder;
    this.signal = signal;
  }

  get hasBacklog(): boolean {
    return this.#backlog.size > 0;
  }

  isFollowed(path: string): boolean {
    return this.#followers.has(path);
  }

  /** Whether a file with this identity has yet to be recorded. It may be a known one under a new name. */
  isArriving(identity: string | null): boolean {
    return identity !== null && this.#byIdentity.has(identity);
  }

  /** A file that several routines watch waits for the most patient. */
  timingOf(matches: readonly Match[]): Timing {
    return this.#timing(Math.max(...matches.map(({ routine }) => routine.settleMs)));
  }

  /** Takes in a look at a path. `stats` is undefined if no file is there. */
  observe(path: string, stats: BigIntStats | undefined, matches: Match[], wasHinted: boolean): void {
    if (this.signal.aborted) return;
    const follower = this.#followers.get(path) ?? (stats && this.#start(path, stats, matches, wasHinted));
    if (!follower) return;
    const { changedAt } = follower.pace;
    if (stats) this.#index(follower, identityOf(stats));
    follower.notice(stats, wasHinted);
    if (follower.pace.hasChanged && follower.pace.changedAt !== changedAt) this.#keepPolling(path, matches);
  }

  #start(path: string, stats: BigIntStats, matches: Match[], wasHinted: boolean): Follower | undefined {
    const knownStamp = this.known.get(path)?.stamp;
    const isSmall = stats.size <= SMALL_FILE_BYTES;
    if (knownStamp === stampOf(stats) && !(wasHinted && isSmall)) return undefined;
    const room =
      Date.now() - Number(stats.mtimeMs) < JUST_WRITTEN_MS ? MOST_FRESH_FILES_IF_JUST_WRITTEN : MOST_FRESH_FILES;
    const hasMissed = stats.size < (this.#backlog.get(path) ?? 0);
    if (!knownStamp && isSmall && !hasMissed && this.#fresh.size >= room) {
      this.#backlog.set(path, Number(stats.size));
      return undefined;
    }
    this.#backlog.delete(path);
    const followed = {
      path,
      matches,
      knownStamp,
      hasMissed,
      timing: this.timingOf(matches),
      isMoved: this.moved.has(path),
    };
    const follower = new Follower(followed, this);
    this.#followers.set(path, follower);
    if (isSmall) this.#fresh.add(follower);
    return follower;
  }

  #admitSoon(): void {
    if (this.#backlog.size === 0 || this.#fresh.size > MOST_FRESH_FILES - ADMITTED_AT_ONCE) return;
    this.#admitting ??= setImmediate(() => {
      this.#admitting = undefined;
      let count = 0;
      for (const path of this.#backlog.keys()) {
        if (count++ === ADMITTED_AT_ONCE) break;
        this.#backlog.delete(path);
        this.#look(path, watchersOf(this.#routines, path));
      }
      this.#admitSoon();
    });
  }

  #look(path: string, matches: Match[]): void {
    try {
      const stats = statsAt(path);
      this.observe(path, stats?.isFile() ? stats : undefined, matches, false);
    } catch {
      // The next scan reports it.
    }
  }

  #index(follower: Follower, identity: string | null): void {
    if (identity === null || follower.identities.has(identity)) return;
    follower.identities.add(identity);
    this.#byIdentity.set(identity, [...(this.#byIdentity.get(identity) ?? []), follower]);
  }

  #keepPolling(path: string, matches: Match[]): void {
    this.#polled.delete(path);
    this.#polled.set(path, { matches, until: performance.now() + POLLED_FOR_MS });
    if (this.#polled.size > MOST_POLLED_FILES) this.#polled.delete(this.#polled.keys().next().value as string);
    this.#poll ??= setTimeout(() => this.#pollAll(), POLL_MS);
  }

  #pollAll(): void {
    const startedAt = performance.now();
    for (const [path, { matches, until }] of [...this.#polled]) {
      if (startedAt > until) this.#polled.delete(path);
      this.#look(path, matches);
    }
    const pause = Math.max(POLL_MS, (performance.now() - startedAt) * POLL_PAUSE_FACTOR);
    this.#poll = this.#polled.size > 0 ? setTimeout(() => this.#pollAll(), pause) : undefined;
  }

  capturesElsewhere(follower: Follower, identity: string | null): Capture[] {
    const others = this.#byIdentity.get(identity)?.filter((each) => each !== follower) ?? [];
    return others.flatMap(({ captures }) => captures.list.filter(({ sighting }) => sighting.identity === identity));
  }

  /** The versions of a log must be recorded in their order, also when it has been renamed, copied or packed. */
  isBehind(follower: Follower): boolean {
    const [own] = follower.captures.list;
    if (!own) return false;
    const name = basename(follower.path);
    const rotated = [...this.departing].filter(({ path }) => {
      const other = basename(path);
      return other !== name && name.startsWith(other.split(".")[0]);
    });
    const others = [
      ...this.capturesElsewhere(follower, own.sighting.identity),
      ...rotated.map(({ captures }) => captures.list[0]),
    ];
    return others.some((other) => other?.madeAt < own.madeAt);
  }

  onJudged(follower: Follower, sighting?: Sighting): void {
    this.#fresh.delete(follower);
    this.#admitSoon();
    if (!sighting) return;
    const { stamp, identity, place } = sighting;
    const known = this.known.get(follower.path);
    this.known.set(follower.path, {
      stamp,
      identity,
      place,
      since: known?.stamp === stamp ? known.since : performance.now(),
    });
  }

  onDone(follower: Follower): void {
    this.onJudged(follower);
    this.#followers.delete(follower.path);
    for (const identity of follower.identities) {
      const others = this.#byIdentity.get(identity)?.filter((each) => each !== follower) ?? [];
      if (others.length > 0) this.#byIdentity.set(identity, others);
      else this.#byIdentity.delete(identity);
    }
  }

  /** Call it after the signal has aborted. */
  async close(): Promise<void> {
    clearTimeout(this.#poll);
    this.#backlog.clear();
    const followers = [...this.#followers.values()];
    await Promise.all(followers.map((follower) => follower.stop()));
    const flush = (follower: Follower): Promise<void> => follower.flushOldest().catch(() => {});
    // The oldest capture of all is behind none, so each round records at least one.
    for (let left = followers; left.length > 0; left = left.filter(({ captures }) => captures.list.length > 0)) {
      await Promise.all(
        left.filter((follower) => follower.captures.list.length > 0 && !this.isBehind(follower)).map(flush),
      );
    }
  }
}
