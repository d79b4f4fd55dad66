import { type Batch, takeBatch } from "../../table/batch.ts";
import { indexPosition } from "../../table/schema.ts";
import type { Segment, TableSnapshot } from "../../table/stored.ts";
import type { SourcedSegment, Span } from "../catalog/segments.ts";
import type { Session } from "../query/database.ts";
import { writeSegment } from "../segments/writer.ts";
import type { SegmentChecks } from "../upkeep/segment-checks.ts";
import { IndexWatch } from "./index-watch.ts";
import { type Snapshot, storedRows } from "./reader.ts";

function keptRows(dropped: Uint8Array): Int32Array {
  const kept = new Int32Array(dropped.length);
  let count = 0;
  for (let row = 0; row < dropped.length; row++) if (dropped[row] === 0) kept[count++] = row;
  return kept.subarray(0, count);
}

/**
 * Writes a snapshot's rows to one new segment, in their order and with their INDEX values, bases included.
 * `dropped` has a byte for each row, which is not zero for those to leave out. Nothing is written if no row is left.
 */
export async function copyRows(
  session: Session,
  snapshot: TableSnapshot,
  name: string,
  dropped?: Uint8Array,
): Promise<Segment | undefined> {
  if (dropped && !dropped.includes(0)) return undefined;
  const { columns } = snapshot.table;
  const watch = new IndexWatch(indexPosition(columns));
  async function* keptBatches(): AsyncGenerator<Batch> {
    let start = 0;
    for await (const batch of storedRows(session, snapshot)) {
      const marks = dropped?.subarray(start, start + batch.rowCount);
      const kept = marks?.includes(1) ? takeBatch(batch, keptRows(marks)) : batch;
      watch.add(kept);
      yield kept;
      start += batch.rowCount;
    }
  }
  return { ...(await writeSegment(snapshot.directory, name, columns, keptBatches())), index: watch.bounds };
}

/** The one operation behind undo, replacement and merging: these segments as one, without those sources' rows. */
export async function rewriteSegments(
  session: Session,
  checks: SegmentChecks,
  snapshot: Snapshot<SourcedSegment>,
  name: string,
  without: ReadonlySet<number> = new Set(),
): Promise<SourcedSegment | undefined> {
  // Damaged values that were written anew would get a checksum that is right, and never be found.
  await checks.require(snapshot.segments, { afresh: true });
  const before = snapshot.segments.flatMap((segment) => segment.spans);
  const dropped = new Uint8Array(before.reduce((sum, [, rowCount]) => sum + rowCount, 0));
  const spans: Span[] = [];
  let start = 0;
  for (const [sourceId, rowCount] of before) {
    const last = spans.at(-1);
    if (sourceId !== null && without.has(sourceId)) dropped.fill(1, start, start + rowCount);
    else if (last?.[0] === sourceId) last[1] += rowCount;
    else spans.push([sourceId, rowCount]);
    start += rowCount;
  }
  const segment = await copyRows(session, snapshot, name, dropped);
  return segment && { ...segment, base: 0, spans };
}
