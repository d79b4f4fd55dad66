// Reads a selection's rows in a given order: a few at once, or any number as a stream.

import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { type Batch, takeBatch, type Vector, valueAt } from "../../table/batch.ts";
import { MAX_PAGE_ROWS } from "../../table/query.ts";
import type { TableSnapshot } from "../../table/stored.ts";
import type { Session } from "./database.ts";
import { afterCursor, type Cursor, orderSql, type SortKey } from "./order.ts";
import { scratchTable } from "./scratch-table.ts";
import { canLead, fromSql, isPlainRange, leading, type Selection, where, within } from "./selection.ts";
import { columnAt, tableView } from "./view.ts";

/** A selection, the order of its rows and the columns to read. */
export interface Scan {
  selection: Selection;
  keys: readonly SortKey[];
  positions: readonly number[];
}

// DuckDB's time and memory grow faster than the number of columns in a statement.
const SLICE_COLUMNS = 250;
const WINDOW_CELLS = 4_000_000;

export function slicesOf<Item>(items: readonly Item[], size: number = SLICE_COLUMNS): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

function isByIndex({ selection, keys }: Scan): boolean {
  return selection.inOrder && keys.length === 1;
}

export function needsSort(scan: Scan): boolean {
  return !isByIndex(scan) || scan.keys[0].descending;
}

export function scanSql(scan: Scan, limit?: number): string {
  const { selection, keys, positions } = scan;
  const sorts = needsSort(scan);
  const from = fromSql(selection, sorts ? [...positions, ...keys.map((key) => key.position)] : positions);
  const order = sorts ? ` ORDER BY ${orderSql(keys)}` : "";
  return `SELECT ${positions.map(columnAt).join()} ${from}${order}${limit === undefined ? "" : ` LIMIT ${limit}`}`;
}

/** For a plain range: the scan without its first `skip` rows, and with at most `take`. */
export function cut(scan: Scan, skip: number, take: number): Scan {
  const { start, end } = scan.selection.range;
  const from = Math.min(skip, end - start);
  const to = Math.min(from + take, end - start);
  const range = scan.keys[0].descending
    ? { start: end - to, end: end - from }
    : { start: start + from, end: start + to };
  return { ...scan, selection: { ...scan.selection, range } };
}

/** Whether rows can be skipped by their numbers, without reading them. */
export function isCuttable(scan: Scan): boolean {
  return isByIndex(scan) && isPlainRange(scan.selection);
}

function isLed({ selection, keys }: Scan): boolean {
  return keys.length === 1 && canLead(selection);
}

/** The scan from the row after the cursor's. */
export async function after(session: Session, scan: Scan, cursor: Cursor): Promise<Scan> {
  const { selection, keys } = scan;
  if (keys.length > 1) return { ...scan, selection: where(selection, afterCursor(keys, cursor)) };
  const value = BigInt(cursor[0] as number | bigint);
  const span = keys[0].descending ? { high: value - 1n } : { low: value + 1n };
  return { ...scan, selection: await within(session, selection, span) };
}

/** The scan with its sort keys as further columns, from which `cursorAt` reads. */
export function withKeys(scan: Scan): Scan {
  return { ...scan, positions: [...scan.positions, ...scan.keys.map((key) => key.position)] };
}

export function cursorAt({ vectors }: Batch, keys: readonly SortKey[], row: number): Cursor {
  return vectors.slice(-keys.length).map((vector) => valueAt(vector, row));
}

export function withoutKeys({ rowCount, vectors }: Batch, keys: readonly SortKey[]): Batch {
  return { rowCount, vectors: vectors.slice(0, -keys.length) };
}

async function readSlices(positions: readonly number[], read: (slice: number[]) => Promise<Batch>): Promise<Batch> {
  const vectors = new Map<number, Vector>();
  let rowCount = 0;
  for (const slice of slicesOf([...new Set(positions)])) {
    const batch = await read(slice);
    for (const [at, position] of slice.entries()) vectors.set(position, batch.vectors[at]);
    rowCount = batch.rowCount;
  }
  return { rowCount, vectors: positions.map((position) => vectors.get(position) as Vector) };
}

/** The first `count` rows, or as many as there are. */
export async function firstRows(session: Session, scan: Scan, count: number): Promise<Batch> {
  if (!isCuttable(scan)) {
    const selection = isLed(scan) ? leading(scan.selection, count, scan.keys[0].descending) : scan.selection;
    return readSlices(scan.positions, (positions) => session.read(scanSql({ ...scan, selection, positions }, count)));
  }
  const { selection } = cut(scan, 0, count);
  const batch = await readSlices(scan.positions, (positions) => session.read(fromSql(selection, positions), "quick"));
  if (!scan.keys[0].descending) return batch;
  const backwards = Int32Array.from({ length: batch.rowCount }, (_, row) => batch.rowCount - 1 - row);
  return takeBatch(batch, backwards);
}

/** Reads `windowRows` rows at a time. The next ones are read while the caller uses the last. */
async function* windows(session: Session, scan: Scan, rowCount: number, windowRows: number): AsyncGenerator<Batch> {
  let rest = withKeys(scan);
  async function read(done: number, before?: Batch): Promise<Batch> {
    if (before) rest = await after(session, rest, cursorAt(before, scan.keys, before.rowCount - 1));
    return firstRows(session, rest, Math.min(windowRows, rowCount - done));
  }
  let next = rowCount > 0 ? read(0) : undefined;
  try {
    for (let done = windowRows; next; done += windowRows) {
      const batch: Batch = await next;
      next = batch.rowCount === windowRows && done < rowCount ? read(done, batch) : undefined;
      // If it fails, the error is thrown where it is awaited, and must not count as unhandled before that.
      next?.catch(() => {});
      yield withoutKeys(batch, scan.keys);
    }
  } finally {
    await next?.catch(() => {});
  }
}

/**
 * For a sorted table that is too wide for one statement: sorts each slice of its columns into a file, and reads the
 * files side by side. Reading it a window of rows at a time would sort the whole table again for each window.
 */
async function* throughScratchFiles(
  session: Session,
  scan: Scan,
  rowCount: number,
  windowRows: number,
  limit?: number,
): AsyncGenerator<Batch> {
  const { table } = scan.selection.snapshot;
  const directory = await mkdtemp(join(session.scratchDirectory, "sorted-"));
  try {
    const slices: TableSnapshot[] = [];
    for (const positions of slicesOf(scan.positions)) {
      const columns = positions.map((at, place) => ({ ...table.columns[at], name: columnAt(place) }));
      const sorted = session.stream(scanSql({ ...scan, positions }, limit));
      slices.push(await scratchTable(await mkdtemp(join(directory, "slice-")), columns, sorted));
    }
    for (let start = 0; start < rowCount; start += windowRows) {
      const read: Batch[] = [];
      for (const slice of slices) {
        read.push(await session.read(`FROM ${tableView(slice, undefined, { start, end: start + windowRows })}`));
      }
      yield { rowCount: read[0].rowCount, vectors: read.flatMap(({ vectors }) => vectors) };
    }
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

function batchesOf(session: Session, scan: Scan, rowCount: number, available: number): AsyncGenerator<Batch> {
  const windowRows = Math.ceil(WINDOW_CELLS / scan.positions.length);
  const limit = rowCount < available ? rowCount : undefined;
  if (isLed(scan)) return windows(session, scan, rowCount, Math.ceil(windowRows / 4));
  if (scan.positions.length <= SLICE_COLUMNS && rowCount > MAX_PAGE_ROWS) {
    if (!isCuttable(scan)) return session.stream(scanSql(scan, limit));
    if (!needsSort(scan)) return session.stream(scanSql(cut(scan, 0, rowCount)));
  }
  if (rowCount <= windowRows || isCuttable(scan) || !needsSort(scan))
    return windows(session, scan, rowCount, windowRows);
  return throughScratchFiles(session, scan, rowCount, windowRows, limit);
}

/** The first `rowCount` of the scan's `available` rows, in bounded memory. It throws if it does not get them all. */
export async function* streamRows(
  session: Session,
  scan: Scan,
  rowCount: number,
  available: number,
): AsyncGenerator<Batch> {
  let seen = 0;
  for await (const batch of batchesOf(session, scan, rowCount, available)) {
    seen += batch.rowCount;
    yield batch;
  }
  if (seen !== rowCount) {
    throw new Error(`Table ${scan.selection.snapshot.table.id} gave ${seen} rows where ${rowCount} were expected.`);
  }
}
