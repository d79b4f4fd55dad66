import { setTimeout as pause } from "node:timers/promises";
import { perService } from "../per-service.ts";
import type { WrittenFile } from "./download.ts";

const MOST_HELD = 16;
const LONGEST_IDLE_MS = 300_000;
/** A reader that has asked for nothing for this long has ended, as far as anyone can tell. */
const QUIET_MS = 500;
const LONGEST_WAIT_MS = 10_000;

export interface HeldFile extends WrittenFile {
  /** The same for the same bytes. */
  checksum: string;
}

interface Entry {
  file: HeldFile;
  readers: number;
  lastUsed: number;
  expiry: NodeJS.Timeout;
}

/**
 * polars and DuckDB ask for a file's size, and then for its parts, each in a request of its own. The parts must be of
 * one file, however the table changes meanwhile. So the file is kept under a key that stands for the client and the URL.
 */
class HeldDownloads {
  /** The one that was held longest ago comes first. */
  readonly #entries = new Map<string, Entry>();

  /** Makes this the file that the key reads, and takes over the duty to discard it. */
  async hold(key: string, written: WrittenFile): Promise<HeldFile> {
    const file = { ...written, checksum: await written.digest() };
    // Two programs on one machine may share a key, so the one that is reading gets time to end.
    for (
      const deadline = performance.now() + LONGEST_WAIT_MS;
      performance.now() < deadline;
      await pause(QUIET_MS / 5)
    ) {
      const old = this.#entries.get(key);
      if (!old || old.file.checksum === file.checksum) break;
      if (old.readers === 0 && performance.now() - old.lastUsed > QUIET_MS) break;
    }
    const same = this.#entries.get(key);
    if (same?.file.checksum === file.checksum) {
      this.#touch(same);
      await file.discard();
      return same.file;
    }
    const [oldest] = this.#entries.keys();
    const dropped = this.#drop(same || this.#entries.size < MOST_HELD ? key : oldest);
    const expiry = setTimeout(() => this.#drop(key), LONGEST_IDLE_MS).unref();
    this.#entries.set(key, { file, readers: 0, lastUsed: performance.now(), expiry });
    await dropped;
    return file;
  }

  /** Calls `read` with the key's file, and says whether there is one. */
  async read(key: string, read: (file: HeldFile) => Promise<void>): Promise<boolean> {
    const entry = this.#entries.get(key);
    if (!entry) return false;
    entry.readers++;
    try {
      await read(entry.file);
      return true;
    } finally {
      entry.readers--;
      this.#touch(entry);
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#entries.keys()].map((key) => this.#drop(key)));
  }

  #touch(entry: Entry): void {
    entry.lastUsed = performance.now();
    entry.expiry.refresh();
  }

  async #drop(key: string): Promise<void> {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    clearTimeout(entry?.expiry);
    await entry?.file.discard();
  }
}

export const heldDownloadsOf = perService(() => new HeldDownloads());
