import { isAbsolute, join } from "node:path";
import { type FSWatcher, watch } from "chokidar";

/**
 * The system's word that something in a folder changed. It makes files arrive at once, but it can be lost, and a
 * share gives none, so scans decide. Chokidar is kept to the folders: its own record of each file would repeat ours.
 */
export class Hints {
  readonly #folders = new Set<string>();
  readonly #watcher: FSWatcher;

  constructor(onHint: (path: string) => void, onError: (error: unknown) => void) {
    const ignored = (path: string): boolean => !this.#folders.has(join(path));
    this.#watcher = watch([], { ignored, ignoreInitial: true, atomic: false, backend: "native" });
    this.#watcher.on("error", onError);
    this.#watcher.on("raw", (_, name, details) => {
      const folder = (details as { watchedPath?: string } | undefined)?.watchedPath;
      if (name && isAbsolute(name)) onHint(join(name));
      else if (name && folder !== undefined) onHint(join(folder, name));
    });
  }

  has(folder: string): boolean {
    return this.#folders.has(folder);
  }

  add(folder: string): void {
    if (this.#folders.has(folder)) return;
    this.#folders.add(folder);
    this.#watcher.add(folder);
  }

  /** Forgets the folders that are gone, so that one which returns is watched anew. */
  keepOnly(isThere: (folder: string) => boolean): void {
    for (const folder of this.#folders) {
      if (isThere(folder)) continue;
      this.#folders.delete(folder);
      this.#watcher.unwatch(folder);
    }
  }

  close(): Promise<void> {
    return this.#watcher.close();
  }
}
