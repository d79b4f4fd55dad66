import type { Segment } from "../../table/stored.ts";
import { hasSegment, rowsIn, sourcedSegmentsOf, swapSegments } from "../catalog/segments.ts";
import type { Store } from "../store.ts";
import { snapshotOf } from "./reader.ts";
import { withSession } from "./sessions.ts";

/** A larger segment costs a query nothing more for being a file of its own, and is dear to rewrite for an undo. */
const SMALL_BYTES = 8 << 20;
const SMALL_ROWS = 1 << 19;
const LEAST_SEGMENTS = 4;
const MOST_SEGMENTS = 1_000;

/** A segment joins a merge only if that doubles it, so each row is rewritten a logarithmic number of times. */
function worthMerging<Each extends Segment>(neighbours: Each[]): Each[][] {
  if (neighbours.length < LEAST_SEGMENTS) return [];
  const half = rowsIn(neighbours) / 2;
  const at = neighbours.findIndex(({ rowCount }) => rowCount > half);
  return at < 0 ? [neighbours] : [neighbours.slice(0, at), neighbours.slice(at + 1)].flatMap(worthMerging);
}

/** Groups of small neighbours. Merging only neighbours keeps a table's rows in INDEX order. */
export function mergeGroups<Each extends Segment>(segments: readonly Each[]): Each[][] {
  const groups: Each[][] = [[]];
  let [bytes, rows] = [0, 0];
  for (const segment of segments) {
    const isSmall = segment.bytes < SMALL_BYTES && segment.rowCount < SMALL_ROWS;
    const isFull = bytes >= SMALL_BYTES * 4 || rows >= SMALL_ROWS * 4 || groups.at(-1)?.length === MOST_SEGMENTS;
    if (!isSmall || isFull) {
      groups.push([]);
      [bytes, rows] = [0, 0];
    }
    if (!isSmall) continue;
    groups.at(-1)?.push(segment);
    [bytes, rows] = [bytes + segment.bytes, rows + segment.rowCount];
  }
  return groups.flatMap(worthMerging);
}

/** Says whether there was anything to merge. */
async function mergeOnce(store: Store, tableId: string, signal?: AbortSignal): Promise<boolean> {
  const { catalog } = store;
  using _lease = store.lease();
  using staging = store.staging();
  try {
    const [table, segments] = catalog.read(
      () => [store.getTable(tableId), sourcedSegmentsOf(catalog, tableId)] as const,
    );
    const groups = mergeGroups(segments);
    if (!table || groups.length === 0) return false;
    const { rewriteSegments } = await import("./rewrite.ts");
    for (const group of groups) {
      const snapshot = snapshotOf(store.segmentsDirectory, table.columns, group);
      const merged = await withSession(store, signal, (session) =>
        rewriteSegments(session, store.checks, snapshot, staging.segmentName()),
      );
      await store.commit(() => {
        // Whatever has changed the table meanwhile brings it up for merging again.
        if (merged && group.every(({ name }) => hasSegment(catalog, name)))
          swapSegments(catalog, tableId, group, [merged]);
        else staging.abandon();
      });
    }
    return true;
  } catch (error) {
    staging.abandon();
    throw error;
  }
}

/** Merges a table's small segments. Readers and writers go on meanwhile, and see the same rows. */
export async function mergeTable(store: Store, tableId: string, signal?: AbortSignal): Promise<void> {
  // The second pass joins what the first had to split. More would never end on a table that is being appended to.
  if (await mergeOnce(store, tableId, signal)) await mergeOnce(store, tableId, signal);
}
