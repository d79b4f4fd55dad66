import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { getFile, type StoredFile } from "./catalog/files.ts";
import { DurableFile } from "./disk/durable-file.ts";
import { unpacked } from "./packing.ts";
import type { Staging } from "./processes/presence.ts";
import type { Store } from "./store.ts";

export function storedPath(store: Store, { storedName }: Pick<StoredFile, "storedName">): string {
  return join(store.filesDirectory, storedName);
}

/** Far more than are ever read at once, by jobs and comparisons together. */
const MOST_UNPACKED = 4_096;
/** The paths of the copies that this process has unpacked, the one that was asked for last at the end. */
const unpackedPaths = new WeakMap<Store, Set<string>>();

/** Writes a packed copy to this process's folder, for readers that need a path. */
function unpack(store: Store, file: StoredFile): string | undefined {
  const paths = unpackedPaths.get(store) ?? new Set();
  unpackedPaths.set(store, paths);
  const path = join(store.presence.enter(), "unpacked", file.storedName);
  if (!paths.delete(path)) {
    const bytes = unpacked(store.catalog, file);
    if (!bytes) return undefined;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes);
  }
  const [oldest] = paths.add(path);
  if (paths.size > MOST_UNPACKED && paths.delete(oldest)) rmSync(oldest, { force: true });
  return path;
}

/** A stored copy, unless it has been deleted or lost. */
export function copyOf(store: Store, fileId: string): { path: string; size: number } | undefined {
  const file = getFile(store.catalog, fileId);
  if (!file) return undefined;
  const own = storedPath(store, file);
  // A file that is missing may have been packed a moment ago.
  const path = !file.isPacked && existsSync(own) ? own : unpack(store, file);
  return path === undefined ? undefined : { path, size: file.size };
}

/** Whether `copyOf` would give one. */
export function hasCopy(store: Store, fileId: string): boolean {
  const file = getFile(store.catalog, fileId);
  if (!file) return false;
  return (!file.isPacked && existsSync(storedPath(store, file))) || unpacked(store.catalog, file) !== undefined;
}

/** A routine's command may choose its reader by the extension. */
function plainExtension(name: string): string {
  return /^\.[0-9a-z_]{1,12}$/i.exec(extname(name))?.[0] ?? "";
}

/** A stored file on its way in. Nothing of the user's name but a plain extension decides where it lies. */
export class FileCopy implements AsyncDisposable {
  storedName: string;
  path: string;
  /** Its `finish` does not make the name durable: sync the files folder before the catalog names the copy. */
  readonly file: DurableFile;
  readonly #staging: Staging;
  #isKept = false;

  constructor(store: Store, name: string) {
    this.#staging = store.staging();
    this.storedName = this.#staging.prefix + plainExtension(name);
    this.path = storedPath(store, this);
    try {
      this.file = new DurableFile(this.path, "wx");
    } catch (error) {
      this.#staging.release();
      throw error;
    }
  }

  /** For an upload, whose name may come after its bytes. */
  takeExtensionOf(name: string): void {
    const storedName = this.#staging.prefix + plainExtension(name);
    if (storedName === this.storedName) return;
    const path = join(dirname(this.path), storedName);
    renameSync(this.path, path);
    [this.storedName, this.path] = [storedName, path];
  }

  /** Ends the staging, once the catalog names the file. */
  keep(): void {
    this.#isKept = true;
    this.#staging.release();
  }

  async discard(): Promise<void> {
    await this.file.close();
    this.#staging.release();
    try {
      rmSync(this.path, { force: true });
    } catch {
      // Windows refuses while a job still reads it. The sweep finds it later.
    }
  }

  /** Discards it, unless it was kept. */
  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#isKept) await this.discard();
  }
}
