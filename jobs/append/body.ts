import { closeSync, openSync, readSync } from "node:fs";
import type { Batch } from "../../table/batch.ts";

const WINDOW_BYTES = 1 << 20;

/** Some rows of a request, with the names that it gives their columns. */
export interface NamedBatch {
  columns: readonly { name: string }[];
  batch: Batch;
}

/** A request's body, in memory or in a file, read from front to back through a window. */
export class Body {
  /** What has been read and not dropped. */
  bytes: Uint8Array;
  /** Where in `bytes` reading goes on. */
  at = 0;
  #dropped = 0;
  readonly #descriptor: number | undefined;

  constructor(source: Uint8Array | string) {
    this.bytes = typeof source === "string" ? new Uint8Array(0) : source;
    this.#descriptor = typeof source === "string" ? openSync(source, "r") : undefined;
  }

  get position(): number {
    return this.#dropped + this.at;
  }

  /** Drops what is before `at`, and reads on. It replaces `bytes`, and says whether there was more. */
  more(least = 0): boolean {
    if (this.#descriptor === undefined) return false;
    const kept = this.bytes.subarray(this.at);
    // At least doubling keeps the cost of a very long token linear.
    const window = new Uint8Array(kept.length + Math.max(least, kept.length, WINDOW_BYTES));
    const count = readSync(this.#descriptor, window, kept.length, window.length - kept.length, null);
    if (count === 0) return false;
    window.set(kept);
    this.bytes = window.subarray(0, kept.length + count);
    this.#dropped += this.at;
    this.at = 0;
    return true;
  }

  /** The next `count` bytes, or all that are left, without moving on. */
  peek(count: number): Uint8Array {
    while (this.bytes.length - this.at < count && this.more(count - this.bytes.length + this.at));
    return this.bytes.subarray(this.at, this.at + count);
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
  }
}
