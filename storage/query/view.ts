import { join } from "node:path";
import { type Column, indexPosition } from "../../table/schema.ts";
import {
  fileOfSegment,
  type SegmentFile,
  type StoredSegment,
  type Table,
  type TableSnapshot,
} from "../../table/stored.ts";
import { byFile, CellList, type Lookup } from "./cell-lists.ts";
import { feedSql } from "./conversions.ts";
import { sqlText, sqlValue } from "./sql-text.ts";

/** Positions of two columns that no table has: a row's place among the snapshot's rows, and its segment's, from 0. */
export const ROW_NUMBER = -1;
export const SEGMENT_NUMBER = -2;

/** Rows `start` up to `end`, counted through a snapshot's segments in their order. */
export interface RowRange {
  start: number;
  end: number;
}

/** Segments that one `read_parquet` reads. */
interface Scan {
  segments: StoredSegment[];
  /** For each: its place among the snapshot's segments, and that of its first row among the snapshot's rows. */
  numbers: number[];
  firstRows: number[];
  where: string;
  /** They lie in bundles, and each row is joined with a list of the segments to find its own. That keeps no order. */
  isJoined: boolean;
}

/** To be read in order, each bundled segment needs a scan of its own. */
const MOST_BUNDLED_IN_ORDER = 8;
/** DuckDB copies a list of constants for every 2,048 rows, so a scan's lists must not be much longer than that. */
const MOST_FILES_IN_SCAN = 1_000;

/** Whether `tableView` gives these segments' rows in their order. */
export function isReadInOrder(segments: readonly StoredSegment[]): boolean {
  let count = 0;
  return segments.every(({ bundle }) => !bundle || ++count <= MOST_BUNDLED_IN_ORDER);
}

/** What a view calls the column at `position`. DuckDB ignores case in names, so real ones could be confused. */
export function columnAt(position: number): string {
  return position < 0 ? `n${-position}` : `c${position}`;
}

/** A scratch file as a table that has no INDEX. A view needs no more of a table than its columns. */
export function snapshotOfFile(directory: string, columns: Column[], file: SegmentFile): TableSnapshot {
  const segment = { ...file, base: 0, index: { min: "0", max: "0", sorted: false } };
  return { table: { columns } as Table, directory, segments: [segment] };
}

function columnsOf({ table, union }: TableSnapshot, { origin }: StoredSegment): Column[] {
  return union && origin ? union.variants[origin.variant] : table.columns;
}

/** The positions of the columns that were empty text when the segment was written, and have got a type since. */
function retypedIn(columns: readonly Column[], { emptyColumns = [] }: StoredSegment): number[] {
  if (emptyColumns.length === 0) return [];
  const names = new Set(emptyColumns);
  return [...columns.keys()].filter((at) => columns[at].dataType !== "STRING" && names.has(columns[at].name));
}

/** SQL that gives each row of a scan its segment's cell, and the end of the scan's FROM clause that this needs. */
function lookupsOf({ segments, isJoined, where }: Scan, files: readonly string[]): { of: Lookup; end(): string } {
  if (!isJoined) return { of: byFile, end: () => where };
  const list = new CellList(segments.length);
  const positions = new Map(files.map((name, at) => [name, at]));
  const keys = segments.map(
    (each) => Number(positions.get(fileOfSegment(each).name)) * 2 ** 32 + Number(each.firstRow),
  );
  const key = list.add(keys, "INT64");
  return {
    of: (cells, dataType) => list.add(cells, dataType),
    end: () => ` JOIN ${list.sql} ON ${key} = (file_index::BIGINT << 32) + first_row`,
  };
}

function scanSql(snapshot: TableSnapshot, scan: Scan, positions: readonly number[]): string {
  const { segments } = scan;
  const [{ columnCount, origin, bundle }] = segments;
  const columns = columnsOf(snapshot, segments[0]);
  const index = indexPosition(columns);
  const retyped = new Set(retypedIn(columns, segments[0]));
  const files = [...new Set(segments.map((segment) => fileOfSegment(segment).name))];
  const lookups = lookupsOf(scan, files);
  // Where the shift is one constant, DuckDB still prunes row groups by the sum.
  const shifted = (column: string, shifts: readonly number[]): string =>
    shifts.every((shift) => shift === 0) ? column : `(${column} + ${lookups.of(shifts, "INT64")})`;
  const counting = (firsts: readonly number[]): string =>
    shifted(
      "file_row_number",
      firsts.map((first, at) => first - (segments[at].firstRow ?? 0)),
    );
  const stored = (at: number): string => {
    if (at >= columnCount || retyped.has(at)) return sqlValue(null, columns[at].dataType);
    const bases = at === index ? segments.map((each) => (each.origin ?? each).base) : [];
    return shifted(columnAt(at), bases);
  };
  const selected = (at: number): string => {
    if (at === ROW_NUMBER) return counting(scan.firstRows);
    if (at === SEGMENT_NUMBER) return lookups.of(scan.numbers, "INT64");
    const { union } = snapshot;
    if (!union || !origin) return stored(at);
    const { dataType } = snapshot.table.columns[at];
    const { feeds, constants } = union.sources[at];
    if (constants)
      return lookups.of(
        segments.map((each) => constants[Number(each.origin?.member)]),
        dataType,
      );
    if (!feeds) return counting(segments.map((each) => each.base));
    const cells = feeds[origin.variant].map((feed) =>
      feedSql(stored(feed.position), columns[feed.position].dataType, feed, union),
    );
    return cells.length > 1 ? `coalesce(${cells.join()})` : (cells[0] ?? sqlValue(null, dataType));
  };
  for (const segment of segments) snapshot.onRead?.(segment);
  const paths = files.map((name) => sqlText(join(snapshot.directory, name)));
  // Renaming every column also frees `file_index` and `file_row_number` from a user's columns of those names.
  const names = Array.from({ length: columnCount }, (_, position) => columnAt(position));
  const renamed = `t(${names.join()}${bundle ? ",first_row" : ""})`;
  const list = positions.map((at) => `${selected(at)} AS ${columnAt(at)}`);
  return `SELECT ${list.join()} FROM read_parquet([${paths.join()}], hive_partitioning = false) ${renamed}${lookups.end()}`;
}

function scansOf(snapshot: TableSnapshot, rows: RowRange): Scan[] {
  const inOrder = isReadInOrder(snapshot.segments);
  const scans: Scan[] = [];
  /** The scans that further segments may be added to, by the way in which their columns are read. */
  const open = new Map<string, Scan>();
  let [nextRow, layout] = [0, ""];
  for (const [number, segment] of snapshot.segments.entries()) {
    const { rowCount, columnCount, origin, bundle, firstRow: offset = 0 } = segment;
    const firstRow = nextRow;
    nextRow += rowCount;
    const start = Math.max(0, rows.start - firstRow);
    const end = Math.min(rowCount, rows.end - firstRow);
    if (start >= end) continue;
    const isWhole = end - start === rowCount && !(bundle && inOrder);
    const isJoined = isWhole && bundle !== undefined;
    const last = snapshot.segments[number - 1];
    const isLikeLast = last?.origin?.variant === origin?.variant && last?.columnCount === columnCount;
    if (!isLikeLast || last.emptyColumns !== segment.emptyColumns || layout === "")
      layout = `${origin?.variant} ${columnCount} ${retypedIn(columnsOf(snapshot, segment), segment)}`;
    const format = isJoined ? `joined ${layout}` : layout;
    let scan = isWhole ? open.get(format) : undefined;
    if (!scan || (!isJoined && scan.segments.length === MOST_FILES_IN_SCAN)) {
      const where = isWhole ? "" : ` WHERE file_row_number BETWEEN ${offset + start} AND ${offset + end - 1}`;
      scan = { segments: [], numbers: [], firstRows: [], where, isJoined };
      scans.push(scan);
      if (inOrder) open.clear();
      if (isWhole) open.set(format, scan);
    }
    scan.segments.push(segment);
    scan.numbers.push(number);
    scan.firstRows.push(firstRow);
  }
  return scans;
}

/**
 * The one definition of a table in SQL: a subquery, in brackets, with the columns at `positions` (default: all) named
 * by `columnAt`, and the base added to a generated INDEX. Rows come in the order of `snapshot.segments`, of which a
 * caller may pass some, if `isReadInOrder` says so. With `rows`, no other row groups are read.
 */
export function tableView(
  snapshot: TableSnapshot,
  positions: readonly number[] = snapshot.table.columns.map((_, position) => position),
  rows: RowRange = { start: 0, end: Number.POSITIVE_INFINITY },
): string {
  const scans = scansOf(snapshot, rows);
  if (scans.length > 0) return `(${scans.map((scan) => scanSql(snapshot, scan, positions)).join(" UNION ALL ")})`;
  const { columns } = snapshot.table;
  const nulls = positions.map((at) => `${sqlValue(null, at < 0 ? "INT64" : columns[at].dataType)} AS ${columnAt(at)}`);
  return `(SELECT ${nulls.join()} WHERE false)`;
}

/** A subquery with a row for each table of a union, and the columns at `positions`, which hold its properties. */
export function membersView({ table, union }: TableSnapshot): { positions: number[]; sql: string } {
  const sources = union?.sources ?? [];
  const positions = [...sources.keys()].filter((at) => sources[at].constants);
  const list = new CellList(sources[positions[0]].constants?.length ?? 0);
  const cells = positions.map((at) => list.add(sources[at].constants ?? [], table.columns[at].dataType));
  return { positions, sql: `(SELECT ${cells.join()} FROM ${list.sql})` };
}
