import { statSync } from "node:fs";
import { basename, isAbsolute, join, sep } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import { hasRawBytes } from "../capture/raw-names.ts";
import { SLICE_MS } from "./walk.ts";

export interface HintListener {
  /** Whether the path has been seen before. A change to such a file is followed before any other. */
  isFamiliar(path: string): boolean;
  follow(path: string): void;
  onError(error: unknown): void;
}

/** A folder that is deleted and made again may get the same inode, but not the same time of birth. */
function inodeAt(folder: string): string | undefined {
  try {
    const { ino, birthtimeNs } = statSync(folder, { bigint: true });
    return `${ino}:${birthtimeNs}`;
  } catch {
    // The next scan reports it.
    return undefined;
  }
}

/**
 * The system's word that something in a folder changed. It makes files arrive at once, but it can be lost, and a
 * share gives none, so scans decide. Chokidar is kept to the folders: its own record of each file would repeat ours.
 */
export class Hints {
  // One for each folder, since a watcher remembers every path that it was told to unwatch, and tests each event
  // against them all.
  readonly #watchers = new Map<string, { watcher: FSWatcher; inode: string | undefined }>();
  readonly #listener: HintListener;
  /** The paths to look at: familiar ones, then those that were written to, then those that were made or moved. */
  readonly #queues = [new Set<string>(), new Set<string>(), new Set<string>()];
  #following: NodeJS.Immediate | undefined;

  constructor(listener: HintListener) {
    this.#listener = listener;
  }

  has(folder: string): boolean {
    return this.#watchers.has(folder);
  }

  add(folder: string): void {
    if (this.has(folder) || hasRawBytes(folder)) return;
    // Chokidar gives this function forward slashes on Windows too.
    const ignored = (path: string): boolean => join(path) !== folder;
    const watcher = watch(folder, { ignored, ignoreInitial: true, atomic: false, backend: "native" });
    watcher.on("error", this.#listener.onError);
    watcher.on("raw", (event, name) => {
      if (!name) return;
      const path = isAbsolute(name) ? join(name) : join(folder, name);
      // A watch stays with a folder that is moved, and ends with one that is deleted. Its parent tells of either,
      // and on Linux so does the folder, under its own name.
      if (event === "rename") this.#forgetIfGone(path);
      if (event === "rename" && name === basename(folder)) this.#forgetIfGone(folder);
      this.#queue(path, event === "change");
    });
    this.#watchers.set(folder, { watcher, inode: inodeAt(folder) });
  }

  /** Forgets the folders that are gone, so that one which returns is watched anew. */
  keepOnly(isThere: (folder: string) => boolean): void {
    for (const [folder, { watcher }] of this.#watchers) {
      if (isThere(folder)) continue;
      this.#watchers.delete(folder);
      watcher.close().catch(this.#listener.onError);
    }
  }

  /** One write gives several events, and they share a look. */
  #queue(path: string, wasWritten: boolean): void {
    this.#queues[this.#listener.isFamiliar(path) ? 0 : wasWritten ? 1 : 2].add(path);
    this.#following ??= setImmediate(() => this.#followSome());
  }

  #followSome(): void {
    this.#following = undefined;
    const until = performance.now() + SLICE_MS;
    for (const queue of this.#queues) {
      for (const path of queue) {
        if (performance.now() > until) {
          this.#following = setImmediate(() => this.#followSome());
          return;
        }
        for (const each of this.#queues) each.delete(path);
        this.#listener.follow(path);
      }
    }
  }

  async close(): Promise<void> {
    clearImmediate(this.#following);
    await Promise.all([...this.#watchers.values()].map(({ watcher }) => watcher.close()));
  }

  #forgetIfGone(path: string): void {
    const watched = this.#watchers.get(path);
    if (!watched || watched.inode === inodeAt(path)) return;
    const inside = path + sep;
    this.keepOnly((folder) => folder !== path && !folder.startsWith(inside));
  }
}
