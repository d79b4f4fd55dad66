import { join } from "node:path";
import { type Column, indexPosition } from "../../table/schema.ts";
import type { SegmentFile, StoredSegment, Table, TableSnapshot } from "../../table/stored.ts";
import { sqlText, sqlValue } from "./sql-text.ts";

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

/** `column` plus a number for each file. Where that is one constant, DuckDB still prunes row groups by the sum. */
function shifted(column: string, shifts: readonly number[]): string {
  if (shifts.some((shift) => shift !== shifts[0])) return `${column} + [${shifts.join()}][file_index::BIGINT + 1]`;
  return shifts[0] === 0 ? column : `${column} + ${shifts[0]}`;
}

function scanSql(snapshot: TableSnapshot, scan: Scan, positions: readonly number[]): string {
  const { columns } = snapshot.table;
  const index = indexPosition(columns);
  const bases = scan.segments.map((segment) => segment.base);
  const [{ columnCount }] = scan.segments;
  const selected = positions.map((at) => {
    const name = columnAt(at);
    if (at >= columnCount) return `${sqlValue(null, columns[at].dataType)} AS ${name}`;
    if (at === ROW_NUMBER) return `${shifted("file_row_number", scan.firstRows)} AS ${name}`;
    if (at === SEGMENT_NUMBER) return `file_index::BIGINT + ${scan.firstSegment} AS ${name}`;
    return at === index ? `${shifted(name, bases)} AS ${name}` : name;
  });
  for (const segment of scan.segments) snapshot.onRead?.(segment);
  const files = scan.segments.map((segment) => sqlText(segmentPath(snapshot, segment)));
  // Renaming every column also frees `file_index` and `file_row_number` from a user's columns of those names.
  const renamed = `t(${Array.from({ length: columnCount }, (_, position) => columnAt(position)).join()})`;
  return `SELECT ${selected.join()} FROM read_parquet([${files.join()}], hive_partitioning = false) ${renamed}${scan.where}`;
}

function scansOf(segments: readonly StoredSegment[], rows: RowRange): Scan[] {
  const scans: Scan[] = [];
  let nextRow = 0;
  for (const [firstSegment, segment] of segments.entries()) {
    const firstRow = nextRow;
    nextRow += segment.rowCount;
    const start = Math.max(0, rows.start - firstRow);
    const end = Math.min(segment.rowCount, rows.end - firstRow);
    if (start >= end) continue;
    const where = end - start < segment.rowCount ? ` WHERE file_row_number BETWEEN ${start} AND ${end - 1}` : "";
    const last = scans.at(-1);
    if (where === "" && last?.where === "" && last.segments[0].columnCount === segment.columnCount) {
      last.segments.push(segment);
      last.firstRows.push(firstRow);
    } else {
      scans.push({ segments: [segment], firstSegment, firstRows: [firstRow], where });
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
  const scans = scansOf(snapshot.segments, rows);
  if (scans.length > 0) return `(${scans.map((scan) => scanSql(snapshot, scan, positions)).join(" UNION ALL ")})`;
  const { columns } = snapshot.table;
  const nulls = positions.map((at) => `${sqlValue(null, at < 0 ? "INT64" : columns[at].dataType)} AS ${columnAt(at)}`);
  return `(SELECT ${nulls.join()} WHERE false)`;
}
