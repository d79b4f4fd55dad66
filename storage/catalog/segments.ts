import { type Column, checkRowCount } from "../../table/schema.ts";
import { emptyColumnsOf, type Segment, type StoredSegment } from "../../table/stored.ts";
import { leaveBundle } from "./bundles.ts";
import type { Catalog } from "./catalog.ts";
import { retire } from "./garbage.ts";

/** Neighbouring rows that came from one source. The source is null for rows that came from no file. */
export type Span = [sourceId: number | null, rowCount: number];

/** A segment with the sources of its rows, in the order that the rows are stored. */
export interface SourcedSegment extends StoredSegment {
  spans: Span[];
}

/** The least and the greatest of some INDEX values. */
export interface IndexRange {
  low: bigint;
  high: bigint;
}

interface SegmentRow extends Pick<StoredSegment, "name" | "rowCount" | "columnCount" | "bytes" | "checksum" | "base"> {
  empty_columns: string | null;
  min: string;
  max: string;
  sorted: number;
  /** A `RowsFile` as JSON. */
  bundle: string | null;
  first_row: number | null;
}

// An INT64 does not fit a JavaScript number, so bounds leave SQLite as text.
const SEGMENT_FIELDS = `name, row_count AS rowCount, column_count AS columnCount, bytes, checksum, base, sorted,
  CAST(low - base AS TEXT) AS min, CAST(high - base AS TEXT) AS max, empty_columns, first_row,
  (SELECT json_object('name', name, 'rowCount', row_count, 'bytes', bytes, 'checksum', checksum)
    FROM bundles WHERE id = bundle_id) AS bundle`;

function segmentOf(row: SegmentRow): StoredSegment {
  const { name, rowCount, columnCount, bytes, checksum, base, min, max, sorted } = row;
  const emptyColumns = row.empty_columns === null ? undefined : JSON.parse(row.empty_columns);
  return {
    name,
    rowCount,
    columnCount,
    emptyColumns,
    bytes,
    checksum,
    base,
    index: { min, max, sorted: sorted === 1 },
    bundle: row.bundle === null ? undefined : JSON.parse(row.bundle),
    firstRow: row.first_row ?? undefined,
  };
}

function sourced(catalog: Catalog, condition: string, ...values: unknown[]): SourcedSegment[] {
  const sql = `SELECT ${SEGMENT_FIELDS}, spans FROM segments WHERE ${condition} ORDER BY low`;
  const rows = catalog.all<SegmentRow & { spans: string }>(sql, ...values);
  return rows.map((row) => ({ spans: JSON.parse(row.spans), ...segmentOf(row) }));
}

/** A table's segments, by their lowest INDEX value. */
export function segmentsOf(catalog: Catalog, tableId: string): StoredSegment[] {
  const sql = `SELECT ${SEGMENT_FIELDS} FROM segments WHERE table_id = ? ORDER BY low`;
  return catalog.all<SegmentRow>(sql, tableId).map(segmentOf);
}

/** A table's text columns that hold no value, in all its segments or in the `most` with the highest INDEX values. */
export function emptyColumnsIn(catalog: Catalog, tableId: string, columns: readonly Column[], most = -1): string[] {
  function* segments(): Generator<StoredSegment> {
    const sql = `SELECT ${SEGMENT_FIELDS} FROM segments WHERE table_id = ? ORDER BY high DESC LIMIT ${most}`;
    for (const row of catalog.statement(sql).iterate(tableId)) yield segmentOf(row as SegmentRow);
  }
  return emptyColumnsOf(columns, segments());
}

export function sourcedSegmentsOf(catalog: Catalog, tableId: string): SourcedSegment[] {
  return sourced(catalog, "table_id = ?", tableId);
}

/** The segments that hold rows of any of these sources. */
export function segmentsHolding(catalog: Catalog, tableId: string, sourceIds: ReadonlySet<number>): SourcedSegment[] {
  const [only] = sourceIds;
  if (sourceIds.size <= 1)
    return only ? sourced(catalog, "table_id = ? AND instr(spans, ?) > 0", tableId, `[${only},`) : [];
  return sourcedSegmentsOf(catalog, tableId).filter(({ spans }) =>
    spans.some(([id]) => id !== null && sourceIds.has(id)),
  );
}

/** The segments whose INDEX bounds reach into this range. */
export function segmentsWithin(catalog: Catalog, tableId: string, { low, high }: IndexRange): SourcedSegment[] {
  return sourced(catalog, "table_id = ? AND high >= ? AND low <= ?", tableId, low, high);
}

export function hasSegment(catalog: Catalog, name: string): boolean {
  return catalog.get("SELECT 1 FROM segments WHERE name = ?", name) !== undefined;
}

function insertSegment(catalog: Catalog, tableId: string, segment: Segment, base: number, spans: Span[]): void {
  const { name, rowCount, columnCount, emptyColumns, bytes, checksum, index } = segment;
  catalog.run(
    `INSERT INTO segments (name, table_id, row_count, column_count, bytes, checksum, base, low, high, sorted, spans,
       empty_columns)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    name,
    tableId,
    rowCount,
    columnCount,
    bytes,
    checksum,
    base,
    BigInt(index.min) + BigInt(base),
    BigInt(index.max) + BigInt(base),
    Number(index.sorted),
    JSON.stringify(spans),
    emptyColumns ? JSON.stringify(emptyColumns) : null,
  );
}

/** The range of the INDEX values that these segments store, before any base is added. */
export function rangeOf(segments: readonly Segment[]): IndexRange | undefined {
  const ends = segments.flatMap(({ index }) => [BigInt(index.min), BigInt(index.max)]).sort((a, b) => Number(a - b));
  return ends.length === 0 ? undefined : { low: ends[0], high: ends[ends.length - 1] };
}

export function rowsIn(segments: readonly Segment[]): number {
  return segments.reduce((sum, { rowCount }) => sum + rowCount, 0);
}

/** Adds new rows to a table. A generated INDEX goes on from the table's counter. */
export function addSegments(
  catalog: Catalog,
  tableId: string,
  segments: readonly Segment[],
  { sourceId, generatedIndex }: { sourceId: number | null; generatedIndex: boolean },
): void {
  if (segments.length === 0) return;
  const numbered = generatedIndex ? segments.reduce((sum, { index }) => sum + Number(index.max) + 1, 0) : 0;
  const [{ next_index, row_count }] = catalog.all<{ next_index: number; row_count: number }>(
    `UPDATE tables SET row_count = row_count + ?, next_index = next_index + ?, rows_modified_at = ?
     WHERE id = ? RETURNING next_index, row_count`,
    rowsIn(segments),
    numbered,
    Date.now(),
    tableId,
  );
  checkRowCount(row_count);
  let base = next_index - numbered;
  for (const segment of segments) {
    insertSegment(catalog, tableId, segment, generatedIndex ? base : 0, [[sourceId, segment.rowCount]]);
    base += generatedIndex ? Number(segment.index.max) + 1 : 0;
  }
}

/** Swaps segments for rewritten ones, which may hold fewer rows. */
export function swapSegments(
  catalog: Catalog,
  tableId: string,
  before: readonly Segment[],
  after: readonly SourcedSegment[],
): void {
  for (const { name } of before) retireSegments(catalog, "name", name);
  for (const segment of after) insertSegment(catalog, tableId, segment, segment.base, segment.spans);
  const lost = rowsIn(before) - rowsIn(after);
  if (lost === 0) return;
  catalog.run(
    "UPDATE tables SET row_count = row_count - ?, rows_modified_at = ? WHERE id = ?",
    lost,
    Date.now(),
    tableId,
  );
}

function retireSegments(catalog: Catalog, field: "name" | "table_id", value: string): void {
  const sql = `DELETE FROM segments WHERE ${field} = ? RETURNING name, row_count, bundle_id`;
  type Gone = { name: string; row_count: number; bundle_id: number | null };
  for (const { name, row_count, bundle_id } of catalog.all<Gone>(sql, value)) {
    if (bundle_id === null) retire(catalog, "segments", name);
    else leaveBundle(catalog, bundle_id, row_count);
  }
}

export function retireSegmentsOf(catalog: Catalog, tableId: string): void {
  retireSegments(catalog, "table_id", tableId);
}
