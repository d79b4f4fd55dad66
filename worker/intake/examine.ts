// Reads one arriving file, and copies it into the store if it holds anything new.

import { closeSync, constants, fstatSync, openSync } from "node:fs";
import { isGzip } from "../../jobs/formats/list.ts";
import { MAX_FILE_BYTES } from "../../jobs/limits.ts";
import { hasBookmark } from "../../storage/catalog/bookmarks.ts";
import { getFile } from "../../storage/catalog/files.ts";
import { SMALL_FILE_BYTES } from "../../storage/catalog/queue.ts";
import { latestRunOf } from "../../storage/catalog/runs.ts";
import type { Sighting, Source } from "../../storage/catalog/sources.ts";
import { digest, readBytes, withFile } from "../../storage/disk/digest.ts";
import type { Store } from "../../storage/store.ts";
import { FileCopy, storedPath } from "../../storage/stored-files.ts";
import { deviceAt, identityOf, look, placeOf, stampOf } from "../capture/sighting.ts";
import type { Original } from "../runs/execute.ts";
import type { Arrival, Outcome, Stillness } from "./arrival.ts";
import { type Edges, edgesOf, endsLine, whyUnfinished } from "./unfinished.ts";
import { type Candidates, type Content, candidatesFor, continuedSource } from "./versions.ts";

/** A growing file is read whole each time, so it may take a tenth of the machine at most. */
const REST_FACTOR = 10;
const WHILE_RUNNING_MS = 50;
const COMPARED_BYTES = 4096;
// What was a plain file a moment ago may be a link or a pipe by now.
const OPEN_FLAGS = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

export interface Examined {
  kind: "examined";
  content: Content;
  stillness: Stillness;
  /** For each match. */
  candidates: Candidates[];
  /** Written, not yet synced. */
  copy?: FileCopy;
  isGzip?: boolean;
}

export interface ExamineContext {
  store: Store;
  inodeOf(folder: string): bigint | undefined;
  signal: AbortSignal;
  /** A large file that no source knows is about to be copied, and may be read meanwhile. */
  onNewFile?(copy: FileCopy, original: Original): void;
}

/** One open file under examination. */
class Examination {
  readonly #context: ExamineContext;
  readonly #arrival: Arrival;
  readonly #descriptor: number;
  readonly #size: number;
  readonly #sighting: Sighting;
  readonly #candidates: Candidates[];
  readonly #known: Source[];

  constructor(context: ExamineContext, arrival: Arrival, descriptor: number, size: number, sighting: Sighting) {
    this.#context = context;
    this.#arrival = arrival;
    this.#descriptor = descriptor;
    this.#size = size;
    this.#sighting = sighting;
    this.#candidates = arrival.matches.map((match) => candidatesFor(context.store.catalog, match, sighting.identity));
    this.#known = this.#candidates.flatMap(({ atPath, renamed }) => [atPath, renamed]).filter((source) => !!source);
  }

  async run(): Promise<Examined | Outcome> {
    const { stillness, suspect } = this.#arrival;
    if (!suspect && this.#candidates.every(({ atPath }) => atPath?.stamp === this.#sighting.stamp)) {
      return this.#examined(new Map(this.#known.map(({ size, checksum }) => [size, checksum])));
    }
    const edges = edgesOf(this.#descriptor, this.#size);
    const unchanged = await this.#compareWithoutCopy();
    if (unchanged) return unchanged;
    const reason = stillness === "final" ? undefined : whyUnfinished(this.#descriptor, this.#size, edges);
    if (reason !== undefined) return { kind: "unfinished", reason };
    const forMs = stillness === "writing" || stillness === "paused" ? await this.#restLeft() : 0;
    return forMs > 0 ? { kind: "deferred", forMs } : this.#copy(edges);
  }

  #examined(checksums: Content["checksums"], edges?: Edges): Examined {
    const content = { size: this.#size, checksums, endsLine: edges ? endsLine(edges) : true, ...this.#sighting };
    return { kind: "examined", content, stillness: this.#arrival.stillness, candidates: this.#candidates };
  }

  #isUnchanged(): boolean {
    return stampOf(fstatSync(this.#descriptor, { bigint: true })) === this.#sighting.stamp;
  }

  async #checksumOf(descriptor: number): Promise<string | undefined> {
    return (await digest(descriptor, this.#size, { signal: this.#context.signal })).get(this.#size);
  }

  /** Without its stored copy, a version cannot be compared, and the answer is no. */
  async #askStored(source: Source, ask: (descriptor: number) => boolean | Promise<boolean>): Promise<boolean> {
    const { store } = this.#context;
    const file = getFile(store.catalog, source.file_id);
    return file !== undefined && withFile(storedPath(store, file), ask).catch(() => false);
  }

  /** A file that is no longer than a known version may be that version, or that version being copied in again. */
  async #compareWithoutCopy(): Promise<Examined | Outcome | undefined> {
    if (this.#known.every(({ size }) => size < this.#size)) return undefined;
    const checksum = await this.#checksumOf(this.#descriptor);
    if (checksum === undefined) return { kind: "changed" };
    const examined = this.#examined(new Map([[this.#size, checksum]]));
    if (this.#candidates.every((candidates) => continuedSource(candidates, examined.content))) {
      return this.#isUnchanged() ? examined : { kind: "changed" };
    }
    if (this.#arrival.stillness === "final" || this.#size === 0) return undefined;
    for (const { atPath } of this.#candidates) {
      if (!atPath || atPath.size <= this.#size) continue;
      if (await this.#askStored(atPath, async (stored) => (await this.#checksumOf(stored)) === checksum)) {
        return { kind: "unfinished", reason: "it is only the start of what it was before" };
      }
    }
    return undefined;
  }

  /** Only a file that seems to have grown rests. An overwritten one must be copied before it is overwritten again. */
  async #restLeft(): Promise<number> {
    let longest = 0;
    for (const { atPath } of this.#candidates) {
      const run = atPath && atPath.size < this.#size ? latestRunOf(this.#context.store.catalog, atPath.id) : undefined;
      if (!atPath || !run) return 0;
      const took = (run.finished_at ?? 0) - (run.started_at ?? 0);
      // Bounded, because the clock may have been set back.
      const since = Math.abs(Date.now() - (run.finished_at ?? 0));
      longest = Math.max(longest, run.finished_at === null ? WHILE_RUNNING_MS : took * REST_FACTOR - since);
      const length = Math.min(atPath.size, COMPARED_BYTES);
      const endOf = (descriptor: number): Buffer => readBytes(descriptor, atPath.size - length, Buffer.alloc(length));
      if (!(await this.#askStored(atPath, (stored) => endOf(stored).equals(endOf(this.#descriptor))))) return 0;
    }
    return longest;
  }

  /** Only a local disk says at once that a file has changed, and can be read twice at no cost. */
  #offerOriginal(copy: FileCopy): void {
    const { path, stillness } = this.#arrival;
    const { stamp } = this.#sighting;
    if (stillness === "writing" || deviceAt(path) !== deviceAt(copy.path)) return;
    const isUnchanged = (): boolean => {
      const stats = look(path);
      return stats !== undefined && stampOf(stats) === stamp;
    };
    this.#context.onNewFile?.(copy, { path, isUnchanged });
  }

  async #copy(edges: Edges): Promise<Examined | Outcome> {
    const { store, signal } = this.#context;
    const copy = new FileCopy(store, this.#arrival.path);
    let examined: Examined | undefined;
    try {
      if (this.#size > SMALL_FILE_BYTES && this.#known.length === 0) this.#offerOriginal(copy);
      // Of a long log that has grown, the job will read only the end.
      if (this.#known.some(({ id, size }) => size < this.#size && hasBookmark(store.catalog, id))) copy.bypassCache();
      const prefixes = this.#known.map(({ size }) => size);
      const checksums = await digest(this.#descriptor, this.#size, { prefixes, copy, signal });
      const checksum = checksums.get(this.#size);
      // A file that was only added to during the copy still begins with what was copied. Anything else is torn.
      const mayGrow = this.#arrival.stillness === "writing";
      const isWhole = this.#isUnchanged() || (mayGrow && (await this.#checksumOf(this.#descriptor)) === checksum);
      if (checksum === undefined || !isWhole) return { kind: "changed" };
      examined = { copy, isGzip: isGzip(edges.head), ...this.#examined(checksums, edges) };
      return examined;
    } finally {
      if (!examined) await copy.discard();
    }
  }
}

export async function examine(context: ExamineContext, arrival: Arrival): Promise<Examined | Outcome> {
  const descriptor = openSync(arrival.path, OPEN_FLAGS);
  try {
    const stats = fstatSync(descriptor, { bigint: true });
    if (!stats.isFile()) return { kind: "missing" };
    const stamp = stampOf(stats);
    if (arrival.stillness !== "writing" && stamp !== (arrival.stamp ?? stamp)) return { kind: "changed" };
    const size = Number(stats.size);
    if (size > MAX_FILE_BYTES) return { kind: "trouble", reason: `it is larger than ${MAX_FILE_BYTES / 2 ** 30} GiB` };
    const { watch } = arrival.matches[0].routine;
    const place = watch === undefined ? null : placeOf(stats.dev, context.inodeOf(watch));
    const sighting = { stamp, identity: identityOf(stats), place };
    return await new Examination(context, arrival, descriptor, size, sighting).run();
  } finally {
    closeSync(descriptor);
  }
}
