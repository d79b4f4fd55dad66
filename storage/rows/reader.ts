import type { Batch } from "../../table/batch.ts";
import type { Column } from "../../table/schema.ts";
import type { StoredSegment, Table, TableSnapshot } from "../../table/stored.ts";
import { rowsIn } from "../catalog/segments.ts";
import type { Session } from "../query/database.ts";
import { slicesOf } from "../query/fetch.ts";
import { columnAt, ROW_NUMBER, type RowRange, tableView } from "../query/view.ts";

const WINDOW_CELLS = 2_000_000;
const MANY_SEGMENTS = 100;

export type Snapshot<Each extends StoredSegment> = Omit<TableSnapshot, "segments"> & { segments: Each[] };

/** Segments that need not belong to a stored table yet. A view reads only the columns of the table. */
export function snapshotOf<Each extends StoredSegment>(
  directory: string,
  columns: Column[],
  segments: Each[],
): Snapshot<Each> {
  return { table: { columns } as Table, directory, segments };
}

function selectOf(snapshot: TableSnapshot, positions: number[], rows: RowRange): string {
  if (snapshot.segments.length < MANY_SEGMENTS) return `FROM ${tableView(snapshot, positions, rows)}`;
  // A result takes 25 kB for each file, however few rows that has, until V8 collects it. A sort packs the rows.
  const view = tableView(snapshot, [...positions, ROW_NUMBER], rows);
  return `SELECT ${positions.map(columnAt).join()} FROM ${view} ORDER BY ${columnAt(ROW_NUMBER)}`;
}

/** The first `rowCount` rows in stored order, in batches whose sizes depend on nothing but the number of columns read. */
export async function* storedRows(
  session: Session,
  snapshot: TableSnapshot,
  positions: number[] = snapshot.table.columns.map((_, position) => position),
  rowCount: number = rowsIn(snapshot.segments),
): AsyncGenerator<Batch> {
  const windowRows = Math.ceil(WINDOW_CELLS / positions.length);
  for (let start = 0; start < rowCount; start += windowRows) {
    const end = Math.min(rowCount, start + windowRows);
    const pieces: Batch[] = [];
    for (const slice of slicesOf(positions)) {
      pieces.push(await session.read(selectOf(snapshot, slice, { start, end })));
    }
    if (pieces.some((piece) => piece.rowCount !== end - start)) throw new Error("A segment has lost rows.");
    yield { rowCount: end - start, vectors: pieces.flatMap((piece) => piece.vectors) };
  }
}
