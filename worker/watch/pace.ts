import type { BigIntStats } from "node:fs";
import { identityOf, modifiedMsOf, stampOf } from "../capture/sighting.ts";
import type { Stillness } from "../intake/arrival.ts";
import type { Timing } from "./timing.ts";

/** A writer that pauses for longer than this is not taken for a logger that will write again. */
const LONGEST_STEADY_PAUSE_MS = 20_000;

/** How one file has been changing, and so when it is due to be read. Times are on the monotonic clock. */
export class Pace {
  /** Undefined while no file is there. */
  stamp: string | undefined;
  identity: string | null = null;
  size = 0;
  changedAt = performance.now();
  /** Whether it has been seen with two contents. Being empty at first does not count. */
  hasChanged: boolean;
  readonly #timing: Timing;
  readonly #knownStamp: string | undefined;
  /** When it first changed, or was last recorded. */
  #unreadSince = this.changedAt;
  /** The longest that its writer has been seen to pause. */
  #pause = 0;

  /** `knownStamp` is the file's stamp when it was last recorded. */
  constructor(timing: Timing, knownStamp: string | undefined) {
    this.#timing = timing;
    this.#knownStamp = knownStamp;
    this.hasChanged = Boolean(knownStamp);
  }

  /** Takes in a look at the file. A change is `afresh` if what the file held before cannot be in it any more. */
  see(stats: BigIntStats | undefined): "changed" | "afresh" | undefined {
    const stamp = stats && stampOf(stats);
    if (stamp === this.stamp) return undefined;
    const [size, identity] = stats ? [Number(stats.size), identityOf(stats)] : [0, null];
    const isAfresh =
      stats !== undefined && this.stamp !== undefined && (size < this.size || identity !== this.identity);
    const now = performance.now();
    const isFirstLook = this.stamp === undefined && stamp !== undefined && this.#knownStamp;
    const pause = isFirstLook ? modifiedMsOf(stamp) - modifiedMsOf(this.#knownStamp) : now - this.changedAt;
    if (pause < LONGEST_STEADY_PAUSE_MS) this.#pause = Math.max(this.#pause, pause);
    // A change after a rest starts anew. Only a file that never rests is read before it has settled.
    if (now - this.changedAt >= this.#timing.settle * 2) this.#unreadSince = now;
    this.hasChanged ||= this.size > 0;
    Object.assign(this, { stamp, size, identity, changedAt: now });
    return isAfresh ? "afresh" : "changed";
  }

  noteRecorded(): void {
    this.#unreadSince = performance.now();
  }

  get isGone(): boolean {
    return this.stamp === undefined;
  }

  get quiet(): number {
    return performance.now() - this.changedAt;
  }

  get dueAt(): number {
    return Math.min(this.changedAt + this.#timing.settle, this.#unreadSince + this.#timing.writing);
  }

  /** Whether it has been changing for so long that it is read without settling. */
  get isOverdue(): boolean {
    return performance.now() >= this.#unreadSince + this.#timing.writing;
  }

  get untilStopped(): number {
    const { final, stopped } = this.#timing;
    return Math.min(final, Math.max(stopped, this.#pause * 2)) - this.quiet;
  }

  get stillness(): Stillness {
    if (this.quiet < this.#timing.settle) return "writing";
    if (this.quiet >= this.#timing.final) return "final";
    return this.untilStopped <= 0 ? "stopped" : "paused";
  }

  wasWrittenWithin(milliseconds: number): boolean {
    return this.stamp !== undefined && Date.now() - modifiedMsOf(this.stamp) < milliseconds;
  }
}
