// Saves a user's file into the store as it is at one moment, before anybody knows whether it is new or complete.
import { closeSync, constants, fstatSync, openSync, truncateSync, writeSync } from "node:fs";
import { setImmediate as breathe } from "node:timers/promises";
import { MAX_FILE_BYTES } from "../../jobs/limits.ts";
import { codeOf, messageOf, orNothing } from "../../runtime/system-error.ts";
import { SMALL_FILE_BYTES } from "../../storage/catalog/queue.ts";
import type { Sighting } from "../../storage/catalog/sources.ts";
import { type Checksums, digest, digestFile } from "../../storage/disk/digest.ts";
import { bytesAt, bytesOfFile, openFile } from "../../storage/disk/open-file.ts";
import type { Store } from "../../storage/store.ts";
import { FileCopy } from "../../storage/stored-files.ts";
import type { Content, Obstacle } from "../intake/arrival.ts";
import { type Bytes, endOf } from "./bytes.ts";
import { onDisk } from "./raw-names.ts";
import { sightingOf, stampOf } from "./sighting.ts";

/** A longer file counts as grown if this much of its old end is in place. Its whole is checked before it is read. */
const COMPARED_BYTES = 1 << 16;
const COPIED_AT_ONCE = 1 << 20;
const TAIL_BYTES = 32;
// What was a plain file a moment ago may be a link or a pipe by now.
const OPEN_FLAGS = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

/** A user's file, open for reading. */
export interface Original {
  path: string;
  descriptor: number;
  size: number;
  sighting: Sighting;
}

/** Opens a file for `use`. A failure, also one of `use`, comes back as an obstacle. */
export async function withOriginal<Result>(
  path: string,
  watchedFolder: string | undefined,
  use: (original: Original) => Promise<Result>,
): Promise<Result | Obstacle> {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(onDisk(path), OPEN_FLAGS);
    const stats = fstatSync(descriptor, { bigint: true });
    if (!stats.isFile()) return { kind: "missing" };
    const size = Number(stats.size);
    if (size > MAX_FILE_BYTES) return { kind: "trouble", reason: `it is larger than ${MAX_FILE_BYTES / 2 ** 30} GiB` };
    return await use({ path, descriptor, size, sighting: sightingOf(stats, watchedFolder) });
  } catch (error) {
    const code = descriptor === undefined ? (codeOf(error) ?? "") : "";
    if (["ENOENT", "ENOTDIR", "ELOOP"].includes(code)) return { kind: "missing" };
    const isRefused = ["EACCES", "EPERM", "EBUSY"].includes(code);
    return isRefused
      ? { kind: "trouble", reason: `it may not be read, or another program has locked it (${code})` }
      : notStored(error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function notStored(error: unknown): Obstacle {
  return { kind: "trouble", reason: `it could not be stored (${messageOf(error)})` };
}

export function isUnchanged({ descriptor, sighting }: Original): boolean {
  return stampOf(fstatSync(descriptor, { bigint: true })) === sighting.stamp;
}

/** Whether the file still has the end of `earlier` in its place. `earlier` may lack its bytes before `from`. */
export function keepsEndOf({ descriptor, size }: Original, earlier: Bytes, from = 0): boolean {
  const start = Math.max(from, earlier.size - COMPARED_BYTES);
  // A file of the same size has not grown, so it must be compared whole.
  if (size < earlier.size || (size === earlier.size && start > 0)) return false;
  const isSame = (): boolean =>
    bytesOfFile(earlier.path, start, earlier.size).equals(bytesAt(descriptor, start, earlier.size));
  return orNothing(isSame) ?? false;
}

/** Copies bytes to the same place in another file. Gives where it ended, which is early if the source has shrunk. */
async function copyRange(source: number, path: string, start: number, end: number): Promise<number> {
  using target = openFile(path, "r+");
  for (let at = start; at < end; ) {
    if (at > start) await breathe();
    const bytes = bytesAt(source, at, Math.min(end, at + COPIED_AT_ONCE));
    if (bytes.length === 0) return at;
    at += writeSync(target.descriptor, bytes, 0, bytes.length, at);
  }
  return end;
}

export interface CaptureOptions {
  /** An earlier copy of the file at this path. */
  before?: Bytes;
  /** Called before a large file is copied. */
  onCopy?(copy: FileCopy): Promise<void>;
  signal?: AbortSignal;
}

/** A copy that the catalog does not know yet, and so may still be added to. Keep or discard it in the end. */
export class Capture implements Bytes {
  readonly copy: FileCopy;
  /** On the monotonic clock. */
  readonly madeAt = performance.now();
  /** What its file was before. */
  before: Bytes | undefined;
  sighting: Sighting;
  size: number;
  /** The bytes before this were not copied, because `before` has them. */
  #from = 0;
  /** Absent while it is pieced together from several looks at the file. */
  #checksums: Checksums | undefined;

  private constructor(store: Store, original: Original, before: Bytes | undefined) {
    this.copy = new FileCopy(store, original.path);
    this.before = before;
    this.sighting = original.sighting;
    this.size = original.size;
  }

  get path(): string {
    return this.copy.path;
  }

  /** Whether it is known to be the whole file, as that was at one moment. */
  get isWhole(): boolean {
    return this.#checksums !== undefined;
  }

  get lacksStart(): boolean {
    return this.#from > 0;
  }

  /** False if it is known to begin with other bytes than these. */
  mayBeginWith({ size, checksum }: { size: number; checksum: string }): boolean {
    return (this.#checksums?.get(size) ?? checksum) === checksum;
  }

  /** Copies the whole file. Undefined if it was changed meanwhile in any other way than by growing. */
  static async whole(store: Store, original: Original, options: CaptureOptions = {}): Promise<Capture | undefined> {
    const { descriptor, size } = original;
    const { before, onCopy, signal } = options;
    const capture = new Capture(store, original, before);
    const { copy } = capture;
    try {
      if (size > SMALL_FILE_BYTES) await onCopy?.(copy);
      const checksums = await digest(descriptor, size, { prefixes: before && [before.size], copy: copy.file, signal });
      const checksum = checksums.get(size);
      const isTrue = isUnchanged(original) || (await digest(descriptor, size, { signal })).get(size) === checksum;
      if (checksum === undefined || !isTrue) return undefined;
      // Thousands of small files may wait at once, so they are closed now, and synced together later.
      await (size > SMALL_FILE_BYTES ? copy.file.finish() : copy.file.close());
      capture.#checksums = checksums;
      return capture;
    } finally {
      if (!capture.isWhole) await copy.discard();
    }
  }

  /** Copies only what a file has gained since `before`, with enough of its old end to tell later whether it grew. */
  static async ofGrowth(store: Store, original: Original, before: Bytes): Promise<Capture> {
    const capture = new Capture(store, original, before);
    capture.#from = capture.size = Math.max(0, before.size - COMPARED_BYTES);
    try {
      await capture.copy.file.close();
      await capture.#add(original);
      return capture;
    } catch (error) {
      await capture.copy.discard();
      throw error;
    }
  }

  isKeptBy(original: Original): boolean {
    return keepsEndOf(original, this, this.#from);
  }

  /** Adds what the file has gained. False, with nothing done, if it has changed in another way. */
  async extend(original: Original): Promise<boolean> {
    if (!this.isKeptBy(original)) return false;
    const [size, sighting, checksums] = [this.size, this.sighting, this.#checksums];
    await this.#add(original);
    if (isUnchanged(original) || keepsEndOf(original, { path: this.path, size }, this.#from)) return true;
    // The file was begun afresh between the comparison and the copy, so what was added belongs to another.
    truncateSync(this.path, size);
    [this.size, this.sighting, this.#checksums] = [size, sighting, checksums];
    return false;
  }

  async #add({ descriptor, size, sighting }: Original): Promise<void> {
    this.sighting = sighting;
    if (size === this.size) return;
    this.#checksums = undefined;
    this.size = await copyRange(descriptor, this.path, this.size, size);
  }

  /** Makes it whole by comparing it with the file. False if it differs, or lacks its start. */
  async confirm({ descriptor }: Original, signal: AbortSignal): Promise<boolean> {
    if (this.lacksStart) return false;
    const [own, theirs] = [await this.#digest(signal), await digest(descriptor, this.size, { signal })];
    if (own.get(this.size) === theirs.get(this.size)) this.#checksums = own;
    return this.isWhole;
  }

  /** Takes the bytes that it lacks from the earlier copy. */
  async copyStart(): Promise<void> {
    if (!this.before || !this.lacksStart) return;
    using earlier = openFile(this.before.path);
    await copyRange(earlier.descriptor, this.path, 0, this.#from);
    this.#from = 0;
  }

  /** Makes it whole without the file, which has changed again. */
  async complete(): Promise<void> {
    await this.copyStart();
    this.#checksums ??= await this.#digest();
  }

  #digest(signal?: AbortSignal): Promise<Checksums> {
    const prefixes = this.before && [this.before.size];
    return digestFile(this.path, this.size, { prefixes, signal });
  }

  /** What intake needs to know of a capture that is whole. */
  content(): Content {
    const { size, copy } = this;
    const tail = endOf(this, TAIL_BYTES);
    // UTF-16 puts a zero after the line feed.
    const last = tail.at(-1) === 0 ? tail.at(-2) : tail.at(-1);
    const ending = last === 0x0a || last === 0x0d ? "line-end" : tail.includes(0) ? "binary" : "open-line";
    return { storedName: copy.storedName, size, checksums: this.#checksums as Checksums, ending };
  }
}
