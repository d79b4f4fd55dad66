// What a retry does about damage to the files that it needs.
import { join } from "node:path";
import { contributionsOf, reduceContribution } from "../../storage/catalog/contributions.ts";
import { getFile } from "../../storage/catalog/files.ts";
import { canRebuild, spansOf } from "../../storage/catalog/inventory.ts";
import { isRereading, type RunRow } from "../../storage/catalog/runs.ts";
import { hasSegment, type SourcedSegment, segmentsHolding, swapSegments } from "../../storage/catalog/segments.ts";
import type { Store } from "../../storage/store.ts";
import { storedPath } from "../../storage/stored-files.ts";
import { damageOf } from "../../storage/upkeep/damage.ts";
import { UserError } from "../../table/errors.ts";

export interface DamagedSegment {
  tableId: string;
  segment: SourcedSegment;
}

/** A copy that is read again may have lain on the disk for years. */
export async function refuseDamagedCopy(store: Store, run: RunRow, signal: AbortSignal): Promise<void> {
  const file = isRereading(store.catalog, run) ? getFile(store.catalog, run.file_id) : undefined;
  // A packed copy is checked whenever it is unpacked.
  const damage =
    file && !file.isPacked && (await damageOf(storedPath(store, file), { ...file, bytes: file.size }, signal));
  if (!damage) return;
  throw new UserError({
    problem: `The stored copy of the file ${damage}`,
    fix: `Put the original, or files/${file.storedName} from a backup, at ${storedPath(store, file)}.`,
  });
}

/** The damaged segments that these sources share with others. Replacing one source's rows would have to read them. */
export async function damagedSharedSegments(store: Store, sourceIds: readonly number[]): Promise<DamagedSegment[]> {
  const { catalog } = store;
  const lease = store.lease();
  try {
    const holding = sourceIds.flatMap((id) =>
      contributionsOf(catalog, id).flatMap(({ tableId }) =>
        tableId === null
          ? []
          : segmentsHolding(catalog, tableId, new Set([id])).map((segment) => ({ tableId, segment })),
      ),
    );
    const shared = holding.filter(({ segment }) => segment.spans.length > 1);
    const damaged: DamagedSegment[] = [];
    for (const each of new Map(shared.map((one) => [one.segment.name, one])).values()) {
      if (await damageOf(join(store.segmentsDirectory, each.segment.name), each.segment)) damaged.push(each);
    }
    return damaged;
  } finally {
    lease.release();
  }
}

/** The sources with rows in a damaged bundle that one of these has rows in. Each is read again in place of its own table. */
export async function sourcesOfDamagedBundles(store: Store, sourceIds: readonly number[]): Promise<number[]> {
  const { catalog, checks } = store;
  using _lease = store.lease();
  const bundles = sourceIds
    .flatMap((id) => contributionsOf(catalog, id))
    .flatMap(({ tableId, sourceId }) =>
      tableId === null ? [] : segmentsHolding(catalog, tableId, new Set([sourceId])),
    )
    .flatMap(({ bundle }) => bundle ?? []);
  const distinct = new Map(bundles.map((bundle) => [bundle.name, bundle]));
  const damaged = await checks.damagedAmong(distinct.values(), { afresh: true });
  const spans = damaged.flatMap(({ name }) => spansOf(catalog, name));
  return spans.filter((span) => canRebuild(catalog, [span])).map(([sourceId]) => sourceId as number);
}

/**
 * Drops those of the segments whose rows can all be read again, and gives the sources that must be.
 * Queue their runs in the same transaction.
 */
export function dropDamaged({ catalog }: Store, damaged: readonly DamagedSegment[]): number[] {
  return damaged.flatMap(({ tableId, segment }) => {
    if (!hasSegment(catalog, segment.name) || !canRebuild(catalog, segment.spans)) return [];
    swapSegments(catalog, tableId, [segment], []);
    for (const [sourceId, rowCount] of segment.spans)
      reduceContribution(catalog, sourceId as number, tableId, rowCount);
    return segment.spans.map(([sourceId]) => sourceId as number);
  });
}
