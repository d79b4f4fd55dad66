import { closeSync, fdatasync, fsync, openSync, write, writeSync } from "node:fs";
import { promisify } from "node:util";
import { BLOCK_BYTES, openDirect, refusesDirect } from "./direct-writes.ts";

/** Syncing as it goes lets the disk work meanwhile, and keeps a huge file from filling memory with dirty pages. */
const SYNC_EVERY_BYTES = 32 << 20;

const writeAt = promisify(write);
const syncData = promisify(fdatasync);
const sync = promisify(fsync);

/** A file that is written once, and then synced. */
export class DurableFile {
  readonly #descriptor: number;
  #direct: number | undefined;
  #isOpen = true;
  #unsynced = 0;
  #syncing: Promise<unknown> | undefined;
  #syncError: unknown;

  constructor(path: string, flags: "w" | "wx" | "r+") {
    this.#descriptor = openSync(path, flags);
  }

  /** Says that nobody is about to read the file. What `write` gets must then come from `takeChunk`. */
  bypassCache(path: string): void {
    this.#direct ??= openDirect(path);
  }

  /** Writes through the cache in this thread, so `bytes` may be used again at once. */
  writeNow(bytes: Uint8Array, position: number): void {
    for (let done = 0; done < bytes.length; )
      done += writeSync(this.#descriptor, bytes, done, bytes.length - done, position + done);
  }

  async write(bytes: Uint8Array, position: number): Promise<void> {
    let done = await this.#writeDirect(bytes, position);
    this.#unsynced += bytes.length - done;
    while (done < bytes.length) {
      done += (await writeAt(this.#descriptor, bytes, done, bytes.length - done, position + done)).bytesWritten;
    }
    if (this.#unsynced < SYNC_EVERY_BYTES || this.#syncing) return;
    this.#unsynced = 0;
    // The system reports a failed write to one sync only, so the error is kept for `finish`.
    this.#syncing = syncData(this.#descriptor)
      .catch((error) => (this.#syncError = error))
      .finally(() => (this.#syncing = undefined));
  }

  /** Makes the bytes durable, but not the name: that takes a sync of the folder. */
  async finish(): Promise<void> {
    await this.#syncing;
    if (this.#syncError) throw this.#syncError;
    await sync(this.#descriptor);
    await this.close();
  }

  /** No `write` may be under way. */
  async close(): Promise<void> {
    if (this.#syncing) await this.#syncing;
    if (!this.#isOpen) return;
    this.#isOpen = false;
    closeSync(this.#descriptor);
    if (this.#direct !== undefined) closeSync(this.#direct);
  }

  /** Returns how many bytes it wrote. */
  async #writeDirect(bytes: Uint8Array, position: number): Promise<number> {
    const length = bytes.length - (bytes.length % BLOCK_BYTES);
    if (this.#direct === undefined || length === 0) return 0;
    try {
      return (await writeAt(this.#direct, bytes, 0, length, position)).bytesWritten;
    } catch (error) {
      if (refusesDirect(error)) return 0;
      throw error;
    }
  }
}
