import { type Column, indexPosition, isRowNumber } from "../../table/schema.ts";
import type { Segment, StoredSegment } from "../../table/stored.ts";
import { retire } from "../catalog/garbage.ts";
import {
  addSegments,
  hasSegment,
  type IndexRange,
  rangeOf,
  rowsIn,
  type SourcedSegment,
  segmentsHolding,
  segmentsOf,
  segmentsWithin,
  swapSegments,
} from "../catalog/segments.ts";
import { Stale } from "../commit.ts";
import type { Staging } from "../processes/presence.ts";
import type { Session } from "../query/database.ts";
import type { Store } from "../store.ts";
import { snapshotOf } from "./reader.ts";
import { withSharedSession } from "./sessions.ts";

/** Rows to add, whose INDEX values are unique among themselves. */
export interface Addition {
  segments: Segment[];
  /** Null for rows that come from no file. */
  sourceId: number | null;
  onDuplicate: "fail" | "skip";
}

export interface Added {
  rowCount: number;
  skippedCount: number;
  /** Of all the rows that were offered. Absent for a generated INDEX. */
  range?: IndexRange;
}

interface Plan {
  /** The segments that hold both rows to remove and rows to keep, and what is left of each. */
  rewritten: Map<string, SourcedSegment | undefined>;
  /** For each addition: the stored segments that it was compared with, and what is left of it. */
  compared: { against: Set<string>; segments: Segment[] }[];
}

export function hasGeneratedIndex(columns: readonly Column[]): boolean {
  return isRowNumber(columns[indexPosition(columns)]);
}

/** Segments that no commit has placed yet. */
export function unbased(segments: readonly Segment[]): StoredSegment[] {
  return segments.map((segment) => ({ ...segment, base: 0 }));
}

function overlaps({ index }: Segment, { low, high }: IndexRange): boolean {
  return BigInt(index.max) >= low && BigInt(index.min) <= high;
}

/**
 * One write to a table's rows: it takes out those of some sources, and adds others. Most need no reading and can be
 * applied at once. One that does throws `Stale` until it has been planned, and again whenever the plan is out of date.
 */
export class RowChange {
  readonly #store: Store;
  #columns: Column[];
  readonly #without: ReadonlySet<number>;
  readonly #additions: readonly Addition[];
  readonly #generatedIndex: boolean;
  #plan: Plan = { rewritten: new Map(), compared: [] };

  constructor(store: Store, columns: Column[], without: readonly number[], additions: readonly Addition[]) {
    this.#store = store;
    this.#columns = columns;
    this.#without = new Set(without);
    this.#additions = additions;
    this.#generatedIndex = hasGeneratedIndex(columns);
  }

  #keepsRows({ spans }: SourcedSegment): boolean {
    return spans.some(([sourceId]) => sourceId === null || !this.#without.has(sourceId));
  }

  /** Those of `others` that may hold rows which the addition repeats. */
  #rivals<Each extends Segment>({ segments, onDuplicate }: Addition, others: readonly Each[]): Each[] {
    const range = rangeOf(segments);
    if (!range || this.#generatedIndex) return range && onDuplicate === "skip" ? [...others] : [];
    return others.filter((other) => overlaps(other, range));
  }

  #storedRivals(tableId: string, { segments, onDuplicate }: Addition): StoredSegment[] {
    const range = rangeOf(segments);
    if (!range) return [];
    if (!this.#generatedIndex) return segmentsWithin(this.#store.catalog, tableId, range);
    return onDuplicate === "skip" ? segmentsOf(this.#store.catalog, tableId) : [];
  }

  /**
   * Does the reading and rewriting, in files named after `staging`. `tableId` is absent for a table that is yet to be
   * made. A repeated INDEX value is a `UserError`.
   */
  async plan(tableId: string | undefined, staging: Staging, signal?: AbortSignal): Promise<void> {
    const store = this.#store;
    using _lease = store.lease();
    const { holding, stored } = store.catalog.read(() => ({
      holding: tableId === undefined ? [] : segmentsHolding(store.catalog, tableId, this.#without),
      stored: this.#additions.map((addition) => (tableId === undefined ? [] : this.#storedRivals(tableId, addition))),
    }));
    // The table may have gained columns or types since this change was made up, and a rewritten segment must keep them.
    const now = holding.length > 0 ? (store.getTable(tableId as string)?.columns ?? []) : [];
    const isNewer = ({ dataType }: Column, at: number): boolean =>
      at >= this.#columns.length || (dataType !== "STRING" && this.#columns[at].dataType === "STRING");
    if (now.some(isNewer)) this.#columns = now;
    const needsReading = holding.some((segment) => this.#keepsRows(segment)) || stored.flat().length > 0;
    this.#plan = { rewritten: new Map(), compared: [] };
    if (!needsReading && this.#additions.length < 2) return;
    await withSharedSession(store, signal, (session) => this.#read(session, staging, holding, stored));
  }

  async #read(session: Session, staging: Staging, holding: SourcedSegment[], stored: StoredSegment[][]): Promise<void> {
    const [{ rewriteSegments }, { newRowsOf }] = await Promise.all([import("./rewrite.ts"), import("./duplicates.ts")]);
    const { segmentsDirectory: directory, checks } = this.#store;
    const { rewritten, compared } = this.#plan;
    for (const segment of holding.filter((segment) => this.#keepsRows(segment))) {
      const snapshot = snapshotOf(directory, this.#columns, [segment]);
      rewritten.set(
        segment.name,
        await rewriteSegments(session, checks, snapshot, staging.segmentName(), this.#without),
      );
    }
    const removed = new Set(holding.map(({ name }) => name));
    const pending: StoredSegment[] = [...rewritten.values()].filter((segment) => segment !== undefined);
    let highest = rangeOf(pending)?.high;
    for (const [at, addition] of this.#additions.entries()) {
      const range = rangeOf(addition.segments);
      // A re-read adds thousands of files at once, which mostly follow each other in the INDEX.
      const isBeyond = !this.#generatedIndex && range !== undefined && (highest === undefined || range.low > highest);
      if (range && (highest === undefined || range.high > highest)) highest = range.high;
      const rivals = [
        ...stored[at].filter(({ name }) => !removed.has(name)),
        ...(isBeyond ? [] : this.#rivals(addition, pending)),
      ];
      await checks.require(rivals);
      const comparison = {
        session,
        stored: snapshotOf(directory, this.#columns, rivals),
        incoming: snapshotOf(directory, this.#columns, unbased(addition.segments)),
      };
      const segments =
        rivals.length === 0 ? addition.segments : await newRowsOf(comparison, addition.onDuplicate, staging);
      compared.push({ against: new Set([...rivals, ...segments].map(({ name }) => name)), segments });
      pending.push(...unbased(segments));
    }
  }

  /** Call it inside `Store.commit`, after checking that the table has the columns that the rows were written with. */
  apply(tableId: string): Added[] {
    const { catalog } = this.#store;
    const { rewritten, compared } = this.#plan;
    const holding = segmentsHolding(catalog, tableId, this.#without);
    const mixed = holding.filter((segment) => this.#keepsRows(segment));
    if (mixed.length !== rewritten.size || !mixed.every(({ name }) => rewritten.has(name))) throw new Stale();
    const remains = mixed.flatMap(({ name }) => rewritten.get(name) ?? []);
    swapSegments(catalog, tableId, holding, remains);
    return this.#additions.map((addition, at) => {
      const { against, segments } = compared[at] ?? { against: new Set(), segments: addition.segments };
      if (!this.#storedRivals(tableId, addition).every(({ name }) => against.has(name))) throw new Stale();
      addSegments(catalog, tableId, segments, { sourceId: addition.sourceId, generatedIndex: this.#generatedIndex });
      const skippedCount = rowsIn(addition.segments) - rowsIn(segments);
      // Rows are skipped only while those that they repeat are still there.
      if (skippedCount > 0 && ![...against].every((name) => hasSegment(catalog, name))) throw new Stale();
      for (const offered of addition.segments) {
        if (!segments.some(({ name }) => name === offered.name)) retire(catalog, "segments", offered.name);
      }
      const range = this.#generatedIndex ? undefined : rangeOf(addition.segments);
      return { rowCount: rowsIn(segments), skippedCount, range };
    });
  }
}
