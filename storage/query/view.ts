import { join } from "node:path";
import { indexPosition } from "../../table/schema.ts";
import type { StoredSegment, TableSnapshot } from "../../table/stored.ts";
import { sqlText, sqlValue } from "./sql-text.ts";

/** What a view calls the column at `position`. DuckDB ignores case in names, so real ones could be confused. */
export function columnAt(position: number): string {
  return `c${position}`;
}

export function segmentPath({ directory }: TableSnapshot, { name }: StoredSegment): string {
  return join(directory, name);
}

function scan(snapshot: TableSnapshot, segments: StoredSegment[], positions: readonly number[], where = ""): string {
  const { columns } = snapshot.table;
  const index = indexPosition(columns);
  const bases = segments.map((segment) => segment.base);
  const base = bases.every((other) => other === bases[0]) ? `${bases[0]}` : `[${bases.join()}][file_index::BIGINT + 1]`;
  const selected = positions.map((at) => (at === index && base !== "0" ? `c${at} + ${base} AS c${at}` : columnAt(at)));
  const files = segments.map((segment) => sqlText(segmentPath(snapshot, segment)));
  // Renaming every column also frees `file_index` and `file_row_number` from a user's columns of those names.
  const names = columns.map((_, position) => columnAt(position));
  return `SELECT ${selected.join()} FROM read_parquet([${files.join()}], hive_partitioning = false) t(${names.join()})${where}`;
}

/**
 * The one definition of a table in SQL: a subquery, in brackets, with the columns at `positions` (default: all) named
 * by `columnAt`, and the base added to a generated INDEX. Rows come in the order of `snapshot.segments`, of which a
 * caller may pass some. `rows` keeps a range of them, counted in that order, and reads no others.
 */
export function tableView(
  snapshot: TableSnapshot,
  positions: readonly number[] = snapshot.table.columns.map((_, position) => position),
  rows: { start: number; end: number } = { start: 0, end: Number.POSITIVE_INFINITY },
): string {
  const runs: { segments: StoredSegment[]; where?: string }[] = [];
  let first = 0;
  for (const segment of snapshot.segments) {
    const start = Math.max(0, rows.start - first);
    const end = Math.min(segment.rowCount, rows.end - first);
    first += segment.rowCount;
    if (start >= end) continue;
    const last = runs.at(-1);
    if (end - start < segment.rowCount) {
      runs.push({ segments: [segment], where: ` WHERE file_row_number BETWEEN ${start} AND ${end - 1}` });
    } else if (last === undefined || last.where !== undefined) {
      runs.push({ segments: [segment] });
    } else {
      last.segments.push(segment);
    }
  }
  if (runs.length > 0) {
    return `(${runs.map(({ segments, where }) => scan(snapshot, segments, positions, where)).join(" UNION ALL ")})`;
  }
  const nulls = positions.map((at) => `${sqlValue(null, snapshot.table.columns[at].dataType)} AS ${columnAt(at)}`);
  return `(SELECT ${nulls.join()} WHERE false)`;
}
