import { join } from "node:path";
import { type Column, type DataType, indexPosition } from "../../table/schema.ts";
import type { SegmentFile, StoredSegment, Table, TableSnapshot } from "../../table/stored.ts";
import { feedSql } from "./conversions.ts";
import { SQL_TYPES, sqlText, sqlValue } from "./sql-text.ts";

/** Positions of two columns that no table has: a row's place among the snapshot's rows, and its segment's, from 0. */
export const ROW_NUMBER = -1;
export const SEGMENT_NUMBER = -2;

/** Rows `start` up to `end`, counted through a snapshot's segments in their order. */
export interface RowRange {
  start: number;
  end: number;
}

/** Neighbouring segments that one `read_parquet` reads. */
interface Scan {
  segments: StoredSegment[];
  firstSegment: number;
  firstRows: number[];
  where: string;
  /** Equal for segments whose columns are read in the same way. */
  format: string;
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

export function segmentPath({ directory }: TableSnapshot, { name }: StoredSegment): string {
  return join(directory, name);
}

/** A value for each file of a scan. DuckDB reads one long text far faster than a list of as many constants. */
function byFile(cells: readonly (string | number | null)[], dataType: DataType): string {
  const type = SQL_TYPES[dataType];
  const [first] = cells;
  if (cells.every((cell) => cell === first)) return `${first === null ? "NULL" : sqlText(String(first))}::${type}`;
  return `(from_json(${sqlText(JSON.stringify(cells))}, '["VARCHAR"]')::${type}[])[file_index::BIGINT + 1]`;
}

/** `column` plus a number for each file. Where that is one constant, DuckDB still prunes row groups by the sum. */
function shifted(column: string, shifts: readonly number[]): string {
  return shifts.every((shift) => shift === 0) ? column : `${column} + ${byFile(shifts, "INT64")}`;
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

function scanSql(snapshot: TableSnapshot, scan: Scan, positions: readonly number[]): string {
  const { segments } = scan;
  const [{ columnCount, origin }] = segments;
  const columns = columnsOf(snapshot, segments[0]);
  const index = indexPosition(columns);
  const retyped = new Set(retypedIn(columns, segments[0]));
  const stored = (at: number): string => {
    if (at >= columnCount || retyped.has(at)) return sqlValue(null, columns[at].dataType);
    const cell = columnAt(at);
    return at === index
      ? `(${shifted(
          cell,
          segments.map((each) => (each.origin ?? each).base),
        )})`
      : cell;
  };
  const selected = (at: number): string => {
    if (at === ROW_NUMBER) return shifted("file_row_number", scan.firstRows);
    if (at === SEGMENT_NUMBER) return `file_index::BIGINT + ${scan.firstSegment}`;
    if (!snapshot.union || !origin) return stored(at);
    const { dataType } = snapshot.table.columns[at];
    const { feeds, constants } = snapshot.union.sources[at];
    if (constants)
      return byFile(
        segments.map((each) => constants[Number(each.origin?.member)]),
        dataType,
      );
    if (!feeds)
      return shifted(
        "file_row_number",
        segments.map((each) => each.base),
      );
    const cells = feeds[origin.variant].map((feed) =>
      feedSql(stored(feed.position), columns[feed.position].dataType, feed),
    );
    return cells.length > 1 ? `coalesce(${cells.join()})` : (cells[0] ?? sqlValue(null, dataType));
  };
  for (const segment of segments) snapshot.onRead?.(segment);
  const files = segments.map((segment) => sqlText(segmentPath(snapshot, segment)));
  // Renaming every column also frees `file_index` and `file_row_number` from a user's columns of those names.
  const renamed = `t(${Array.from({ length: columnCount }, (_, position) => columnAt(position)).join()})`;
  const list = positions.map((at) => `${selected(at)} AS ${columnAt(at)}`);
  return `SELECT ${list.join()} FROM read_parquet([${files.join()}], hive_partitioning = false) ${renamed}${scan.where}`;
}

function scansOf(snapshot: TableSnapshot, rows: RowRange): Scan[] {
  const scans: Scan[] = [];
  let nextRow = 0;
  for (const [firstSegment, segment] of snapshot.segments.entries()) {
    const firstRow = nextRow;
    nextRow += segment.rowCount;
    const start = Math.max(0, rows.start - firstRow);
    const end = Math.min(segment.rowCount, rows.end - firstRow);
    if (start >= end) continue;
    const where = end - start < segment.rowCount ? ` WHERE file_row_number BETWEEN ${start} AND ${end - 1}` : "";
    const last = scans.at(-1);
    const format = [
      segment.origin?.variant,
      segment.columnCount,
      ...retypedIn(columnsOf(snapshot, segment), segment),
    ].join();
    if (where === "" && last?.where === "" && last.format === format) {
      last.segments.push(segment);
      last.firstRows.push(firstRow);
    } else {
      scans.push({ segments: [segment], firstSegment, firstRows: [firstRow], where, format });
    }
  }
  return scans;
}

/**
 * The one definition of a table in SQL: a subquery, in brackets, with the columns at `positions` (default: all) named
 * by `columnAt`, and the base added to a generated INDEX. Rows come in the order of `snapshot.segments`, of which a
 * caller may pass some. With `rows`, no other row groups are read.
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
  const cells = positions.map((at) => byFile(sources[at].constants ?? [], table.columns[at].dataType));
  return {
    positions,
    sql: `(SELECT ${cells.join()} FROM range(${sources[positions[0]].constants?.length}) t(file_index))`,
  };
}
