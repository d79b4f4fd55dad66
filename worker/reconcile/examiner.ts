import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import type { Routine } from "../../config/config.ts";
import { resolveStoredSchemas } from "../../config/stored-schemas.ts";
import type { JobFile, JobResult } from "../../jobs/job.ts";
import type { ReadOptions } from "../../jobs/options.ts";
import { contributionsOf } from "../../storage/catalog/contributions.ts";
import { lessonsOf } from "../../storage/catalog/lessons.ts";
import { endedRunsOf } from "../../storage/catalog/runs.ts";
import { segmentsHolding } from "../../storage/catalog/segments.ts";
import type { Source } from "../../storage/catalog/sources.ts";
import { digestFile } from "../../storage/disk/digest.ts";
import type { Lease, Staging } from "../../storage/processes/presence.ts";
import type { RowRange } from "../../storage/query/view.ts";
import { unbased } from "../../storage/rows/change.ts";
import type { RowSet } from "../../storage/rows/fingerprints.ts";
import { snapshotOf } from "../../storage/rows/reader.ts";
import { withSession } from "../../storage/rows/sessions.ts";
import type { Store } from "../../storage/store.ts";
import { copyOf } from "../../storage/stored-files.ts";
import { UserError } from "../../table/errors.ts";
import { type Column, isGenerated, NUMERIC_TYPES, type Properties } from "../../table/schema.ts";
import { type Bytes, blankStartOf, continues, endsInTornLine } from "../capture/bytes.ts";
import { partKeys } from "../commit/parts.ts";
import type { Dispatcher } from "../runs/dispatcher.ts";
import { readAsTaught, withTaught } from "../runs/teaching.ts";
import { namesAnotherUnit } from "./preamble.ts";
import { UNRELATED, type Verdict, verdictOn, verdictOnFile } from "./verdict.ts";

interface PartRows extends RowSet {
  rowCount: number;
  properties: Properties;
}

/** A file's rows as it has them, before any step, by part. */
export interface FileRows {
  parts: Map<string, PartRows>;
  rowCount: number;
  rejectCount: number;
}

/** The own columns of a file that has one table. */
export function columnsOf({ parts }: FileRows): Column[] {
  const [only] = parts.values();
  return parts.size === 1 ? ownColumnsOf(only) : [];
}

function ownColumnsOf({ snapshot }: PartRows): Column[] {
  return snapshot.table.columns.filter((column) => !isGenerated(column));
}

function hasNoHeader(columns: readonly Column[]): boolean {
  return columns.every(({ name }, at) => name === `column_${at + 1}`);
}

/** A file of only keys and values is a table of them, until its writer adds the rows that they stand above. */
function isPreambleOf(earlier: PartRows, later: PartRows): boolean {
  const keys = Object.keys(earlier.properties).filter((key) => Object.hasOwn(later.properties, key));
  return keys.length >= earlier.rowCount && hasNoHeader(ownColumnsOf(earlier)) && !hasNoHeader(ownColumnsOf(later));
}

/** Whether the later file has rows like the earlier one's, without its names. */
export function lacksHeaderOf(earlier: FileRows, later: FileRows): boolean {
  const [named, columns] = [columnsOf(earlier), columnsOf(later)];
  const sortOf = ({ dataType }: Column): string => (NUMERIC_TYPES.includes(dataType) ? "number" : dataType);
  return hasNoHeader(columns) && !hasNoHeader(named) && named.map(sortOf).join() === columns.map(sortOf).join();
}

export type Copy = JobFile & Bytes;

export interface Examining {
  store: Store;
  dispatcher: Dispatcher;
  routine: Routine;
  signal: AbortSignal;
}

/** Compares one new version of a file with earlier ones. Close it afterwards. */
export class Examiner {
  readonly #context: Examining;
  readonly #later: Copy;
  readonly #lease: Lease;
  readonly #scratch: Staging;
  readonly #readings = new Map<string, Promise<FileRows | undefined>>();

  constructor(context: Examining, later: Copy) {
    this.#context = context;
    this.#later = later;
    this.#lease = context.store.lease();
    this.#scratch = context.store.staging();
    mkdirSync(this.#scratch.scratchDirectory);
  }

  /** The rows that can be read of a copy, without its bad ones. Undefined if it holds no table. */
  read(file: Copy = this.#later): Promise<FileRows | undefined> {
    const key = `${file.growing}${file.path}`;
    const reading = this.#readings.get(key) ?? this.#readPlainly(file);
    this.#readings.set(key, reading);
    return reading;
  }

  async #readPlainly({ path, name, growing }: Copy): Promise<FileRows | undefined> {
    const { store, dispatcher, routine, signal } = this.#context;
    const { command, read } = resolveStoredSchemas(routine.recipe, (table) => store.findTable(table).columns);
    const directory = this.#scratch.scratchDirectory;
    const recipe = { command, read: { ...read, onBadRow: "reject" as const } };
    const readWith = (taught: ReadOptions): Promise<JobResult> => {
      const { prefix, scratchDirectory, release } = store.staging();
      release();
      const output = { kind: "segments", directory, prefix } as const;
      const request = { file: { path, name, growing }, recipe: withTaught(recipe, taught), output, scratchDirectory };
      return dispatcher.run(routine, request, { signal });
    };
    // Unused segments go with the scratch folder.
    const reader = {
      routine: routine.name,
      file: { path, name },
      appends: false,
      read: readWith,
      discard: async () => {},
    };
    try {
      const { tables, rejects } = await readAsTaught(store.catalog, reader, lessonsOf(store.catalog, routine.name));
      const parts = partKeys(tables).map((key, at): [string, PartRows] => {
        const { columns, segments, rowCount, properties } = tables[at];
        const snapshot = snapshotOf(directory, columns, unbased(segments));
        return [key, { snapshot, ranges: [{ start: 0, end: rowCount }], rowCount, properties }];
      });
      const rowCount = tables.reduce((sum, table) => sum + table.rowCount, 0);
      return { parts: new Map(parts), rowCount, rejectCount: rejects.length };
    } catch (error) {
      if (error instanceof UserError) return undefined;
      throw error;
    }
  }

  /** The rows of a source's latest version. A last line is left out if the later version shows that it was torn. */
  async readEarlier(source: Source): Promise<FileRows | undefined> {
    const copy = copyOf(this.#context.store, source.file_id);
    if (!copy) return undefined;
    const file = { ...copy, name: source.name, growing: await endsInTornLine(copy, this.#later) };
    return (await this.read(file)) ?? (source.growing ? this.read({ ...file, growing: true }) : undefined);
  }

  /** The rows that a source has in tables. They are the file's own only if no step has reshaped them. */
  async #stored(source: Source, asRead: FileRows | undefined): Promise<FileRows | undefined> {
    const { store, routine } = this.#context;
    if (routine.recipe.steps?.length) return undefined;
    const parts = new Map<string, PartRows>();
    for (const { part, tableId, rowCount } of contributionsOf(store.catalog, source.id)) {
      const table = tableId === null ? undefined : store.getTable(tableId);
      if (!table) return undefined;
      const segments = segmentsHolding(store.catalog, table.id, new Set([source.id]));
      await store.checks.require(segments);
      const ranges: RowRange[] = [];
      let end = 0;
      for (const [sourceId, count] of segments.flatMap(({ spans }) => spans)) {
        end += count;
        if (sourceId === source.id) ranges.push({ start: end - count, end });
      }
      const { sourceRun: _, ...properties } = asRead?.parts.get(part)?.properties ?? table.properties;
      parts.set(part, {
        snapshot: snapshotOf(store.segmentsDirectory, table.columns, segments),
        ranges,
        rowCount,
        properties,
      });
    }
    const rowCount = [...parts.values()].reduce((sum, part) => sum + part.rowCount, 0);
    return rowCount > 0 ? { parts, rowCount, rejectCount: 0 } : undefined;
  }

  async compare(earlier: FileRows | undefined, later: FileRows | undefined): Promise<Verdict> {
    if (!earlier || !later) return UNRELATED;
    // A station's units mostly have serial numbers, and then no rows need to be compared.
    const isOtherUnit = ([key, { properties }]: [string, PartRows]): boolean =>
      namesAnotherUnit(
        { earlier: properties, later: later.parts.get(key)?.properties ?? {} },
        { isTimed: true, isSame: false },
      );
    if ([...earlier.parts].some(isOtherUnit)) return UNRELATED;
    const { store, signal } = this.#context;
    const { compareRows } = await import("../../storage/rows/fingerprints.ts");
    return withSession(store, signal, async (session) => {
      const verdicts: Verdict[] = [];
      for (const [key, before] of earlier.parts) {
        const after = later.parts.get(key);
        const preambles = { earlier: before.properties, later: after?.properties ?? {} };
        const hadNoRows = before.rowCount === 0 || (after !== undefined && isPreambleOf(before, after));
        if (hadNoRows || !after?.rowCount) {
          const verdict: Verdict = hadNoRows
            ? { kind: "holds", hasMore: Boolean(after?.rowCount) }
            : { kind: "part", isSure: false };
          verdicts.push(namesAnotherUnit(preambles, { isTimed: false, isSame: false }) ? UNRELATED : verdict);
          continue;
        }
        const comparison = await compareRows(session, before, after);
        verdicts.push(comparison ? await verdictOn(comparison, preambles) : UNRELATED);
      }
      return verdictOnFile(verdicts);
    });
  }

  /** The rows beside a hole are torn, so only the bytes can show that it was filled. */
  async continuesBytesOf({ file_id, slides, size, checksum }: Source): Promise<boolean> {
    // The copy of a truncated log has a header in place of the file's blank start.
    if (slides && (await blankStartOf(this.#later)) > 0)
      return (await digestFile(this.#later.path, size)).get(size) === checksum;
    const copy = copyOf(this.#context.store, file_id);
    return copy !== undefined && continues(copy, this.#later);
  }

  /** What the later version is to an earlier source. */
  async judge(source: Source): Promise<Verdict> {
    const { store } = this.#context;
    const copy = copyOf(store, source.file_id);
    if (await this.continuesBytesOf(source)) return { kind: "holds", hasMore: true };
    const [asRead, later] = await Promise.all([this.readEarlier(source), this.read()]);
    const verdict = await this.compare(asRead, later);
    if (verdict.kind === "other" && copy && !this.#later.growing && (await endsInTornLine(this.#later, copy))) {
      // It may be a rewrite of the earlier file that was cut off.
      const uncut = await this.compare(asRead, await this.read({ ...this.#later, growing: true }));
      if (uncut.kind === "part") return uncut;
    }
    // What is stored differs from the copy if that is gone, or failed, or had lines set aside.
    const isStoredAsRead = asRead && source.committed_version === source.version;
    if (verdict.kind !== "other" || (isStoredAsRead && !endedRunsOf(store.catalog, source.id).last?.reject_count))
      return verdict;
    const stored = await this.#stored(source, asRead);
    return stored ? this.compare(stored, later) : verdict;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#readings.values());
    this.#lease[Symbol.dispose]();
    this.#scratch.release();
    await rm(this.#scratch.scratchDirectory, { recursive: true, force: true });
  }
}
