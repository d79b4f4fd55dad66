import { basename, isAbsolute, join, sep } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import { folderInode } from "../capture/sighting.ts";

function inodeAt(folder: string): bigint | undefined {
  try {
    return folderInode(folder);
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
  readonly #watchers = new Map<string, { watcher: FSWatcher; inode: bigint | undefined }>();
  readonly #onHint: (path: string) => void;
  readonly #onError: (error: unknown) => void;

  constructor(onHint: (path: string) => void, onError: (error: unknown) => void) {
    this.#onHint = onHint;
    this.#onError = onError;
  }

  has(folder: string): boolean {
    return this.#watchers.has(folder);
  }

  add(folder: string): void {
    if (this.has(folder)) return;
    // Chokidar gives this function forward slashes on Windows too.
    const ignored = (path: string): boolean => join(path) !== folder;
    const watcher = watch(folder, { ignored, ignoreInitial: true, atomic: false, backend: "native" });
    watcher.on("error", this.#onError);
    watcher.on("raw", (event, name) => {
      if (!name) return;
      const path = isAbsolute(name) ? join(name) : join(folder, name);
      // A watch stays with a folder that is moved, and ends with one that is deleted. Its parent tells of either,
      // and on Linux so does the folder, under its own name.
      if (event === "rename") this.#forgetIfGone(path);
      if (event === "rename" && name === basename(folder)) this.#forgetIfGone(folder);
      this.#onHint(path);
    });
    this.#watchers.set(folder, { watcher, inode: inodeAt(folder) });
  }

  /** Forgets the folders that are gone, so that one which returns is watched anew. */
  keepOnly(isThere: (folder: string) => boolean): void {
    for (const [folder, { watcher }] of this.#watchers) {
      if (isThere(folder)) continue;
      this.#watchers.delete(folder);
      watcher.close().catch(this.#onError);
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#watchers.values()].map(({ watcher }) => watcher.close()));
  }

  #forgetIfGone(path: string): void {
    const watched = this.#watchers.get(path);
    if (!watched || watched.inode === inodeAt(path)) return;
    const inside = path + sep;
    this.keepOnly((folder) => folder !== path && !folder.startsWith(inside));
  }
}
