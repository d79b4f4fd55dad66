import { CHUNK_BYTES, returnChunk, takeChunk } from "../disk/direct-writes.ts";
import { DurableFile } from "../disk/durable-file.ts";

const MOST_PENDING_WRITES = 3;

/** Takes a segment's bytes in order. Those that bypass the cache go to the disk while the next are encoded. */
export class Outflow {
  /** How many bytes it has been given. */
  length = 0;
  readonly #file: DurableFile;
  readonly #path: string;
  readonly #writes: Promise<void>[] = [];
  /** The offset from which bytes bypass the system's cache. */
  readonly #directFrom: number;
  #chunk: Buffer | undefined;

  constructor(path: string, bypassesCache: boolean) {
    this.#file = new DurableFile(path, "w");
    this.#path = path;
    this.#directFrom = bypassesCache ? CHUNK_BYTES : Number.POSITIVE_INFINITY;
  }

  /** Keeps no reference to `bytes`. */
  add(bytes: Uint8Array): void {
    let from = Math.max(0, Math.min(bytes.length, this.#directFrom - this.length));
    this.#file.writeNow(bytes.subarray(0, from), this.length);
    this.length += from;
    while (from < bytes.length) {
      const filled = this.length % CHUNK_BYTES;
      const part = bytes.subarray(from, from + CHUNK_BYTES - filled);
      this.#chunk ??= takeChunk();
      this.#chunk.set(part, filled);
      this.length += part.length;
      from += part.length;
      if (filled + part.length === CHUNK_BYTES) this.#send(this.#chunk, CHUNK_BYTES);
    }
  }

  /** Whether `drain` should be awaited before more is added. */
  get isFull(): boolean {
    return this.#writes.length > MOST_PENDING_WRITES;
  }

  async drain(): Promise<void> {
    while (this.isFull) await this.#writes.shift();
  }

  /** Makes the bytes durable, but not the name. */
  async finish(): Promise<void> {
    if (this.#chunk) this.#send(this.#chunk, this.length % CHUNK_BYTES);
    await Promise.all(this.#writes);
    await this.#file.finish();
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#writes);
    await this.#file.close();
  }

  #send(chunk: Buffer, length: number): void {
    this.#chunk = undefined;
    this.#file.bypassCache(this.#path);
    const written = this.#file.write(chunk.subarray(0, length), this.length - length).finally(() => returnChunk(chunk));
    written.catch(() => {});
    this.#writes.push(written);
  }
}
