import { randomUUID } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { type Batch, batchBytes } from "../../table/batch.ts";
import type { StepContext } from "./step.ts";

const MOST_HELD_BYTES = 32_000_000;
const MOST_CACHED_BYTES = 16_000_000;

function bytesOf(batch: Batch): number {
  return batchBytes(batch) + (batch.lines?.byteLength ?? 0);
}

/** Batches kept for later, by number: in memory while they are few, otherwise in the job's scratch files. */
export class Spool {
  readonly #context: StepContext;
  readonly #id = randomUUID();
  readonly #held = new Map<number, Batch>();
  /** What was read back lately, the oldest first. */
  readonly #cached = new Map<number, Batch>();
  #heldBytes = 0;
  #cachedBytes = 0;
  #released = 0;
  length = 0;

  constructor(context: StepContext) {
    this.#context = context;
  }

  add(batch: Batch): void {
    const number = this.length++;
    if (this.#heldBytes < MOST_HELD_BYTES) {
      this.#held.set(number, batch);
      this.#heldBytes += bytesOf(batch);
    } else {
      writeFileSync(this.#path(number), serialize(batch));
    }
  }

  get(number: number): Batch {
    const known = this.#held.get(number) ?? this.#cached.get(number);
    if (known) return known;
    for (const old of this.#cached.keys()) if (this.#cachedBytes > MOST_CACHED_BYTES) this.#uncache(old);
    const batch: Batch = deserialize(readFileSync(this.#path(number)));
    this.#cached.set(number, batch);
    this.#cachedBytes += bytesOf(batch);
    return batch;
  }

  /** Forgets the batches before `end`. */
  release(end: number = this.length): void {
    for (; this.#released < end; this.#released++) {
      const held = this.#held.get(this.#released);
      if (held) this.#heldBytes -= bytesOf(held);
      else rmSync(this.#path(this.#released), { force: true });
      this.#held.delete(this.#released);
      this.#uncache(this.#released);
    }
  }

  [Symbol.dispose](): void {
    this.release();
  }

  #uncache(number: number): void {
    const batch = this.#cached.get(number);
    if (batch) this.#cachedBytes -= bytesOf(batch);
    this.#cached.delete(number);
  }

  #path(number: number): string {
    return join(this.#context.scratchDirectory(), `spool-${this.#id}-${number}`);
  }
}
