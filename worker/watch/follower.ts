import type { BigIntStats } from "node:fs";
import { setImmediate as breathe } from "node:timers/promises";
import type { Gate } from "../../runtime/gate.ts";
import type { Remote } from "../../runtime/remote.ts";
import { codeOf, messageOf } from "../../runtime/system-error.ts";
import { SMALL_FILE_BYTES } from "../../storage/catalog/queue.ts";
import type { Sighting } from "../../storage/catalog/sources.ts";
import type { FileCopy } from "../../storage/stored-files.ts";
import { continues } from "../capture/bytes.ts";
import { type Capture, notStored, withOriginal } from "../capture/capture.ts";
import { statsAt } from "../capture/sighting.ts";
import { named, type Obstacle, type Stillness } from "../intake/arrival.ts";
import type { Match } from "../match.ts";
import { type CaptureContext, Captures } from "./captures.ts";
import { Pace } from "./pace.ts";
import type { Recorder } from "./recorder.ts";
import type { Timing } from "./timing.ts";

/** Saving one file may take a quarter of the time, and a writer that never pauses does not make this thread spin. */
const SAVE_PAUSE_FACTOR = 3;
const LEAST_SAVE_PAUSE_MS = 10;
const LONGEST_SMALL_SAVE_PAUSE_MS = 25;
/** A capture that has left its path waits this long, for its successor to fill up or its new name to show. */
const DEPARTURE_MS = 25;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 10_000;
/** Every new file is empty for a moment, and that is not worth a line in the log. */
const WAIT_SHOWN_AFTER_MS = 500;
/** At a stop, a file that was written since then is recorded, because it may be overwritten before the next start. */
const RECENT_MS = 60_000;

export interface FollowContext extends CaptureContext {
  recorder: Remote<Recorder>;
  /** Files that were found together fall due together. They go a few at a time, with the changing ones between. */
  foundTogether: Gate;
  /** The captures that other followers have of one file, under its earlier or later names. */
  capturesElsewhere(follower: Follower, identity: string | null): Capture[];
  /** The followers that hold captures which are no longer on the disk. */
  departing: Set<Follower>;
  /** Whether another follower has yet to record what may be an earlier version of this one's file. */
  isBehind(follower: Follower): boolean;
  /** Called after each try to record the file. `sighting` is given if the catalog now has the file as it is. */
  onJudged(follower: Follower, sighting?: Sighting): void;
  /** Called when it has nothing left to do. */
  onDone(follower: Follower): void;
}

export interface Followed {
  path: string;
  matches: Match[];
  timing: Timing;
  /** Its stamp when it was last recorded. */
  knownStamp?: string;
  /** It was seen with other content while it waited in a backlog. */
  hasMissed: boolean;
  isMoved: boolean;
}

/** Follows one path from a change until the catalog has it: saves each version at once, and records it when it is due. */
export class Follower {
  readonly path: string;
  readonly pace: Pace;
  readonly captures: Captures;
  /** Those of the files that it has seen. */
  readonly identities = new Set<string>();
  readonly #file: Followed;
  readonly #context: FollowContext;
  #isSaved = false;
  #isSuspect = false;
  #hasMissed: boolean;
  #saving: Promise<void> | undefined;
  #recording: Promise<void> | undefined;
  #saveNotBefore = 0;
  /** Holds back the file as it is on the disk, until it changes. */
  #holdUntil = 0;
  #retryAt = 0;
  #failures = 0;
  /** Why it is held back, once that has been shown. */
  #waiting: string | undefined;
  #headStart: string | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(file: Followed, context: FollowContext) {
    this.path = file.path;
    this.#file = file;
    this.#hasMissed = file.hasMissed;
    this.#context = context;
    this.pace = new Pace(file.timing, file.knownStamp);
    this.captures = new Captures(context, file.matches);
  }

  /** `stats` is undefined if no file is there. `wasHinted`: the system said so, which counts even with the same stamp. */
  notice(stats: BigIntStats | undefined, wasHinted: boolean): void {
    const isSuspect = wasHinted && stats !== undefined && stats.size <= SMALL_FILE_BYTES;
    if (!this.#see(stats) && !isSuspect) return;
    this.#isSuspect ||= isSuspect;
    this.#isSaved = false;
    this.#step();
  }

  /** Says whether the file has changed. */
  #see(stats: BigIntStats | undefined): boolean {
    const wasUnsaved = !this.#isSaved && this.pace.size > 0;
    const change = this.pace.see(stats?.isFile() ? stats : undefined);
    if (!change) return false;
    this.#hasMissed ||= wasUnsaved && change === "afresh";
    this.#isSaved = false;
    this.#holdUntil = 0;
    return true;
  }

  get #hasDeparted(): boolean {
    return this.captures.list.length > 1;
  }

  #noteDeparting(): void {
    if (this.captures.list.length > (this.pace.isGone ? 0 : 1)) this.#context.departing.add(this);
    else this.#context.departing.delete(this);
  }

  #step(): void {
    clearTimeout(this.#timer);
    this.#noteDeparting();
    if (this.#isClosed || this.#saving) return;
    const now = performance.now();
    const needsSave = !this.#isSaved && !this.pace.isGone;
    const saveAt = needsSave ? this.#saveNotBefore : Number.POSITIVE_INFINITY;
    const recordAt = this.#recording ? Number.POSITIVE_INFINITY : Math.max(this.#recordAt(), this.#retryAt);
    if (recordAt <= now) {
      this.#recording = this.#recordNext()
        .catch((error) => this.#stumble(notStored(error)))
        .finally(() => {
          this.#recording = undefined;
          this.#step();
        });
    }
    if (saveAt <= now) void this.#save(false);
    const nextAt = Math.min(...[saveAt, recordAt].filter((time) => time > now));
    if (Number.isFinite(nextAt)) this.#timer = setTimeout(() => this.#step(), Math.ceil(nextAt - now));
  }

  #recordAt(): number {
    if (this.#hasDeparted) return this.captures.list[1].madeAt + DEPARTURE_MS;
    if (this.pace.isGone) return this.pace.changedAt + DEPARTURE_MS;
    return Math.max(this.pace.dueAt, this.#holdUntil);
  }

  async #save(isDue: boolean): Promise<void> {
    while (this.#saving) {
      if (!isDue) return;
      await this.#saving;
    }
    const { path, matches, timing } = this.#file;
    const options = { isDue, isSuspect: this.#isSuspect, onCopy: timing.settle === 0 ? this.#offer : undefined };
    const startedAt = performance.now();
    this.#isSuspect = false;
    this.#isSaved = true;
    this.#saving = withOriginal(path, matches[0].routine.watch, (original) =>
      this.captures.save(original, options),
    ).then((saved) => {
      const now = performance.now();
      const longest = this.pace.size > SMALL_FILE_BYTES ? Number.POSITIVE_INFINITY : LONGEST_SMALL_SAVE_PAUSE_MS;
      this.#saveNotBefore =
        now + Math.min(longest, Math.max(LEAST_SAVE_PAUSE_MS, (now - startedAt) * SAVE_PAUSE_FACTOR));
      this.#saving = undefined;
      if (saved !== true) {
        this.#isSaved = false;
        this.#isSuspect ||= options.isSuspect;
        this.#stumble(saved || { kind: "changed" });
        this.#saveNotBefore = Math.max(this.#saveNotBefore, this.#retryAt);
      }
      this.#step();
    });
    await this.#saving;
  }

  /** With no time to settle in, the copy is what the user waits for, so the job reads the original meanwhile. */
  readonly #offer = async (copy: FileCopy): Promise<void> => {
    const [match] = named(this.#file.matches);
    const original = { path: this.path, stamp: this.pace.stamp ?? "" };
    if (!(await this.#context.recorder.headStart(match, { path: copy.path, name: match.name, original }))) return;
    this.#headStart = copy.path;
    copy.file.bypassCache(copy.path);
  };

  #lookAgain(): void {
    try {
      this.#see(statsAt(this.path));
    } catch (error) {
      this.#stumble({ kind: "trouble", reason: `it cannot be looked at (${messageOf(error)})` });
    }
  }

  #stumble(obstacle: Obstacle): void {
    this.#context.onJudged(this);
    if (obstacle.kind === "missing") this.#see(undefined);
    else if (obstacle.kind === "changed") this.#retryAt = performance.now() + LEAST_SAVE_PAUSE_MS;
    else {
      this.#show(obstacle.reason);
      this.#retryAt = performance.now() + Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#failures++);
    }
  }

  async #recordNext(): Promise<void> {
    try {
      if (!this.pace.hasChanged) await this.#context.foundTogether.pass(breathe);
      if (!this.#hasDeparted) this.#lookAgain();
      if (this.#context.isBehind(this)) this.#retryAt = performance.now() + DEPARTURE_MS;
      else if (this.#hasDeparted || this.pace.isGone) await this.#recordDeparted();
      else if (this.#recordAt() <= performance.now()) await this.#recordPresent();
    } finally {
      this.captures.frozen = undefined;
      if (this.#headStart) void this.#context.recorder.dropHeadStart(this.#headStart);
      this.#headStart = undefined;
    }
  }

  async #recordDeparted(): Promise<void> {
    const { captures } = this;
    while (this.#saving && !this.#hasDeparted) await this.#saving;
    if (!this.#hasDeparted && !this.pace.isGone) return;
    const [capture, next] = captures.list;
    if (!capture) return this.#finish();
    captures.frozen = capture;
    const isLost = await capture.complete().then(
      () => false,
      (error) => codeOf(error) === "ENOENT" || Promise.reject(error),
    );
    this.#hasMissed ||= isLost;
    if (isLost || (await captures.isRedundant(capture)) || (await this.#wasScratch(capture))) {
      return captures.drop(capture);
    }
    await this.#take(capture, capture.sighting, next ? "overwritten" : "gone");
  }

  /** A file that is written under a new name and then renamed is recorded under the second alone. */
  async #wasScratch(capture: Capture): Promise<boolean> {
    const later = this.#context.capturesElsewhere(this, capture.sighting.identity).at(-1);
    if (!later || later.lacksStart || this.captures.sources().some(Boolean)) return false;
    return continues(capture, later).catch(() => false);
  }

  async #recordPresent(): Promise<void> {
    const { captures, pace } = this;
    const mayRest = pace.hasChanged && (pace.stillness === "writing" || pace.stillness === "paused");
    const restMs = mayRest ? captures.restLeft(pace.size) : 0;
    if (restMs > 0) return this.#hold(Math.min(restMs, pace.untilStopped));
    if (this.#saving || !this.#isSaved || !captures.list[0]?.isWhole) await this.#save(true);
    const capture: Capture | undefined = captures.list[0];
    const sighting = capture?.sighting ?? captures.knownAs;
    if (!sighting || this.#hasDeparted || capture?.isWhole === false || this.#retryAt > performance.now()) return;
    captures.frozen = capture;
    // A capture that is not of the file as it was last seen is of a file that is being written.
    const stillness = sighting.stamp === pace.stamp || this.#file.timing.settle === 0 ? pace.stillness : "writing";
    if (stillness === "writing" && !pace.isOverdue) return this.#lookAgain();
    const reason = capture && (await captures.whyWait(capture, stillness === "final"));
    if (reason !== undefined) return this.#wait(reason, sighting);
    const growing = await this.#take(capture, sighting, stillness);
    if (growing === undefined) return;
    pace.noteRecorded();
    this.#context.onJudged(this, sighting);
    this.#lookAgain();
    if (!this.#isSaved || captures.list.length > 0 || this.#saving) return;
    if (growing) this.#hold(pace.untilStopped);
    else this.#finish();
  }

  async #wait(reason: string, { stamp }: Sighting): Promise<void> {
    const { pace } = this;
    const { timing, matches } = this.#file;
    this.#context.onJudged(this);
    pace.noteRecorded();
    // What was seen during the check has not been judged yet.
    if (stamp !== pace.stamp) return;
    const untilShown = Math.min(WAIT_SHOWN_AFTER_MS, timing.stopped) - pace.quiet;
    if (untilShown > 0) return this.#hold(untilShown);
    this.#show(reason);
    this.#hold(pace.quiet < timing.final ? timing.final - pace.quiet : Number.POSITIVE_INFINITY);
    if (pace.size === 0) await this.#context.recorder.endSources(named(matches), true);
  }

  #hold(milliseconds: number): void {
    this.#holdUntil = performance.now() + milliseconds;
  }

  /** Has the version recorded. Gives whether its last record was left for later, or undefined if it was not recorded. */
  async #take(capture: Capture | undefined, sighting: Sighting, stillness: Stillness): Promise<boolean | undefined> {
    const { path, matches, isMoved } = this.#file;
    const content = capture?.content();
    const details = { isUrgent: this.pace.hasChanged, followsMissed: this.#hasMissed, isMoved };
    const arrival = { path, matches: named(matches), sighting, content, stillness, ...details };
    const outcome = await this.#context.recorder.take(arrival);
    if (outcome.kind !== "taken" && outcome.kind !== "missing") {
      this.#isSaved &&= capture !== undefined;
      this.#stumble(outcome);
      return undefined;
    }
    if (details.followsMissed) this.#hasMissed = false;
    this.#failures = 0;
    this.#show(undefined);
    if (capture) await this.captures.drop(capture, outcome.kind === "taken" && outcome.keepsCopy);
    return outcome.kind === "taken" && outcome.growing;
  }

  #show(reason: string | undefined): void {
    if (this.#waiting === reason) return;
    this.#waiting = reason;
    void this.#context.recorder.noteWaiting(this.path, this.#file.matches[0].name, reason);
  }

  #finish(): void {
    if (this.#saving) return;
    this.#show(undefined);
    this.#isClosed = true;
    this.#context.onDone(this);
  }

  async stop(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    await Promise.all([this.#recording, this.#saving]);
  }

  /** After `stop`, makes one try at recording its oldest capture, if that could not be made again at the next start. */
  async flushOldest(): Promise<void> {
    const { captures, pace } = this;
    const [capture] = captures.list;
    try {
      if (this.#context.departing.has(this)) return await this.#recordDeparted();
      if (capture.size > SMALL_FILE_BYTES || !pace.wasWrittenWithin(RECENT_MS)) return;
      await capture.complete();
      if (await captures.whyWait(capture, false)) return;
      const { ending } = capture.content();
      await this.#take(capture, capture.sighting, ending === "open-line" ? "writing" : "paused");
    } finally {
      if (captures.list[0] === capture) await captures.drop(capture);
      this.#noteDeparting();
    }
  }
}
