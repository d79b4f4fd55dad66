import type { Batch } from "../../table/batch.ts";
import type { Column } from "../../table/schema.ts";
import type { StoredSegment, Table, TableSnapshot } from "../../table/stored.ts";
import { rowsIn } from "../catalog/segments.ts";
import type { Session } from "../query/database.ts";
import { slicesOf } from "../query/fetch.ts";
import { tableView } from "../query/view.ts";

const WINDOW_CELLS = 2_000_000;

export type Snapshot<Each extends StoredSegment> = Omit<TableSnapshot, "segments"> & { segments: Each[] };

/** Segments that need not belong to a stored table yet. A view reads only the columns of the table. */
export function snapshotOf<Each extends StoredSegment>(
  directory: string,
  columns: Column[],
  segments: Each[],
): Snapshot<Each> {
  return { table: { columns } as Table, directory, segments };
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
      pieces.push(await session.read(`FROM ${tableView(snapshot, slice, { start, end })}`));
    }
    if (pieces.some((piece) => piece.rowCount !== end - start)) throw new Error("A segment has lost rows.");
    yield { rowCount: end - start, vectors: pieces.flatMap((piece) => piece.vectors) };
  }
}
