// DuckDB reads a changed value in a Parquet file without complaint. So a segment is compared with the checksum in the
// catalog before this process first reads it.
import { statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { UserError } from "../../table/errors.ts";
import { type Bundled, fileOfSegment, type RowsFile } from "../../table/stored.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { isInUse } from "../catalog/garbage.ts";
import { damageOf, segmentFault } from "./damage.ts";

/** Beyond this, the results are forgotten and gathered anew, since most are of segments that were merged long ago. */
const MOST_REMEMBERED = 200_000;
/** Small files are read without a pause, so a long list of them lets other work run this often. */
const TIME_SLICE_MS = 10;

export interface CheckOptions {
  /** Reads the file even if it was sound before. A failing disk changes bytes and leaves the file's times alone. */
  afresh?: boolean;
  signal?: AbortSignal;
}

export interface DamagedSegment {
  segment: RowsFile;
  /** As `damageOf` gives it. */
  damage: string;
}

/** What this process knows of the state of a store's segments. */
export class SegmentChecks {
  readonly #catalog: Catalog;
  readonly #directory: string;
  /** By name: the time of each file's last change, as it was when the file was found sound. */
  readonly #sound = new Map<string, number | undefined>();
  readonly #damaged = new Map<string, DamagedSegment>();

  constructor(catalog: Catalog, segmentsDirectory: string) {
    this.#catalog = catalog;
    this.#directory = segmentsDirectory;
  }

  /** The segments that failed their last check and still belong to a table. */
  get damaged(): DamagedSegment[] {
    for (const name of this.#damaged.keys()) if (!isInUse(this.#catalog, "segments", name)) this.#damaged.delete(name);
    return [...this.#damaged.values()];
  }

  /** Gives the segment's damage, if it has any, and remembers the result. */
  async check(segment: RowsFile, { afresh, signal }: CheckOptions = {}): Promise<string | undefined> {
    const { name } = segment;
    const path = join(this.#directory, name);
    const changedAt = statSync(path, { throwIfNoEntry: false })?.ctimeMs;
    if (!afresh && changedAt !== undefined && this.#sound.get(name) === changedAt) return undefined;
    const damage = await damageOf(path, segment, signal);
    if (damage === undefined) {
      if (this.#sound.size >= MOST_REMEMBERED) this.#sound.clear();
      this.#sound.set(name, changedAt);
      this.#damaged.delete(name);
    } else {
      this.#sound.delete(name);
      this.#damaged.set(name, { segment, damage });
    }
    return damage;
  }

  /** Those of the files that are damaged. */
  async damagedAmong<File extends RowsFile>(files: Iterable<File>, options: CheckOptions = {}): Promise<File[]> {
    const damaged: File[] = [];
    let pauseAt = performance.now() + TIME_SLICE_MS;
    for (const file of files) {
      if (await this.check(file, options)) damaged.push(file);
      if (performance.now() < pauseAt) continue;
      await setImmediate();
      options.signal?.throwIfAborted();
      pauseAt = performance.now() + TIME_SLICE_MS;
    }
    return damaged;
  }

  /** Throws a `UserError` for the first of the segments that is damaged. The caller holds a lease on them. */
  async require(segments: Iterable<RowsFile & Bundled>, options: CheckOptions = {}): Promise<void> {
    const files = new Map<string, RowsFile>();
    for (const segment of segments) files.set(fileOfSegment(segment).name, fileOfSegment(segment));
    const [first] = await this.damagedAmong(files.values(), options);
    if (!first) return;
    const damage = this.#damaged.get(first.name)?.damage ?? "is damaged";
    throw new UserError({ kind: "damaged", ...segmentFault(this.#catalog, first.name, damage) });
  }
}
