import { type FSWatcher, statSync, watch } from "node:fs";
import { basename, join, sep } from "node:path";
import { codeOf, orNothing } from "../../runtime/system-error.ts";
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
  // The next scan reports a folder that cannot be looked at.
  const stats = orNothing(() => statSync(folder, { bigint: true }));
  return stats && `${stats.ino}:${stats.birthtimeNs}`;
}

/**
 * The system's word that something in a folder changed. It makes files arrive at once, but it can be lost, and a
 * share gives none, so scans decide. An event must cost next to nothing: Node delivers a whole flood of them before it
 * does anything else, and chokidar's bookkeeping made that half a second, in which versions were missed.
 */
export class Hints {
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
    const [prefix, ownName] = [join(folder, sep), basename(folder)];
    const onEvent = (event: string, name: string | null): void => {
      if (!name) return;
      // A watch stays with a folder that is moved, and ends with one that is deleted. Its parent tells of either,
      // and on Linux so does the folder, under its own name.
      if (event === "rename") this.#forgetIfGone(prefix + name);
      if (event === "rename" && name === ownName) this.#forgetIfGone(folder);
      this.#queue(prefix + name, event === "change");
    };
    try {
      // Windows ends a watch with an error when its folder is deleted.
      const watcher = watch(folder, onEvent).on("error", () => this.keepOnly((each) => each !== folder));
      this.#watchers.set(folder, { watcher, inode: inodeAt(folder) });
    } catch (error) {
      // The scan reports a folder that is gone or closed.
      if (!["ENOENT", "EACCES"].includes(codeOf(error) ?? "")) this.#listener.onError(error);
    }
  }

  /** Forgets the folders that are gone, so that one which returns is watched anew. */
  keepOnly(isThere: (folder: string) => boolean): void {
    for (const [folder, { watcher }] of this.#watchers) {
      if (isThere(folder)) continue;
      this.#watchers.delete(folder);
      watcher.close();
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

  close(): void {
    clearImmediate(this.#following);
    this.keepOnly(() => false);
  }

  #forgetIfGone(path: string): void {
    const watched = this.#watchers.get(path);
    if (!watched || watched.inode === inodeAt(path)) return;
    const inside = path + sep;
    this.keepOnly((folder) => folder !== path && !folder.startsWith(inside));
  }
}
