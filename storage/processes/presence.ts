import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "../../runtime/system-error.ts";
import { makePrivateFolder } from "../disk/private.ts";
import { isLocked, tryLock } from "./lock.ts";

const OWNER_ID = /^[0-9a-f]{12}$/;
const OWNED_NAME = /^(([0-9a-f]{12})-[0-9a-z]+)(?:[-.]|$)/;
const LEASE_NAME = /^lease-(\d+)-/;
/** A process makes its folder a moment before it can lock it, so a folder this young is not taken for a dead one's. */
const STARTING_MS = 60_000;

/** While it is held, no file that the catalog listed when it was taken is deleted. */
export type Lease = Disposable;

/** Names for files that are written before a commit lists them. Until it is released, the sweep leaves them alone. */
export interface Staging extends Disposable {
  prefix: string;
  /** A folder that does not exist yet, for temporary files. */
  scratchDirectory: string;
  /** A name for a segment, different each time. */
  segmentName(): string;
  /** Reports that some of its files may never be committed, so that a sweep searches for them. */
  abandon(): void;
  release(): void;
}

/** Whether a name in `segments/` or `files/` is one that Tabledrop gives. */
export function isStoreName(name: string): boolean {
  return OWNED_NAME.test(name);
}

/**
 * Tells the processes that use a store about each other. Each keeps a folder with a lock file, its leases and its
 * temporary files. The system frees the lock when a process dies, so the others know at once that they may clean up.
 */
export class Presence {
  readonly id = randomBytes(6).toString("hex");
  readonly #root: string;
  readonly #openPrefixes = new Set<string>();
  #lock: Disposable | undefined;
  #count = 0;
  #abandoned = 0;

  constructor(root: string) {
    this.#root = root;
  }

  /** Takes the lock at first need, and returns this process's folder. */
  enter(): string {
    const folder = join(this.#root, this.id);
    if (!this.#lock) {
      // A command that only reads may get here before any store exists.
      for (const path of [dirname(this.#root), this.#root]) makePrivateFolder(path);
      mkdirSync(folder, { recursive: true });
      this.#lock = tryLock(join(folder, "lock"));
      if (!this.#lock) throw new Error(`Could not lock ${folder}`);
    }
    return folder;
  }

  /** A lease is an empty file, not a catalog row, so that reading never waits for a writer or a sync. */
  lease(garbageMark: number): Lease {
    const path = join(this.enter(), `lease-${garbageMark}-${this.#count++}`);
    writeFileSync(path, "");
    return { [Symbol.dispose]: () => rmSync(path, { force: true }) };
  }

  staging(): Staging {
    const prefix = `${this.id}-${(this.#count++).toString(36)}`;
    const scratchDirectory = join(this.enter(), prefix);
    this.#openPrefixes.add(prefix);
    const segmentName = (): string => `${prefix}-w${this.#count++}.parquet`;
    const abandon = (): void => void this.#abandoned++;
    const release = (): void => void this.#openPrefixes.delete(prefix);
    return { prefix, scratchDirectory, segmentName, abandon, release, [Symbol.dispose]: release };
  }

  /** How many stagings this process has abandoned. When it rises, a sweep for orphans is worth its cost. */
  get abandoned(): number {
    return this.#abandoned;
  }

  isAlive(owner: string): boolean {
    return owner === this.id || isLocked(join(this.#root, owner, "lock"));
  }

  /** Whether the process that named this file may yet commit it. */
  isStaged(name: string, isAlive: (owner: string) => boolean): boolean {
    const [, prefix, owner] = OWNED_NAME.exec(name) ?? [];
    return owner === this.id ? this.#openPrefixes.has(prefix) : isAlive(owner);
  }

  /** The lowest garbage mark among the leases of living processes. Files retired after it may still be in use. */
  oldestLease(): number {
    let oldest = Number.MAX_SAFE_INTEGER;
    for (const owner of this.#owners().filter((owner) => this.isAlive(owner))) {
      for (const name of namesIn(join(this.#root, owner))) {
        oldest = Math.min(oldest, Number(LEASE_NAME.exec(name)?.[1] ?? oldest));
      }
    }
    return oldest;
  }

  /** Removes the folders of processes that died, and says whether there were any. */
  clearDead(): boolean {
    let found = false;
    for (const owner of this.#owners()) {
      const folder = join(this.#root, owner);
      const modified = statSync(folder, { throwIfNoEntry: false })?.mtimeMs;
      if (modified === undefined || Date.now() - modified < STARTING_MS || this.isAlive(owner)) continue;
      rmSync(folder, { recursive: true, force: true });
      found = true;
    }
    return found;
  }

  #owners(): string[] {
    return namesIn(this.#root).filter((name) => OWNER_ID.test(name));
  }

  leave(): void {
    if (!this.#lock) return;
    this.#lock[Symbol.dispose]();
    this.#lock = undefined;
    rmSync(join(this.#root, this.id), { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The names in a folder; none if it is not there. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw error;
  }
}
