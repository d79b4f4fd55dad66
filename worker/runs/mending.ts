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

export interface TableSegment {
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

/** The segments that hold these sources' rows. One that holds rows of several is given for each. */
function segmentsOfSources({ catalog }: Store, sourceIds: readonly number[]): TableSegment[] {
  return sourceIds
    .flatMap((id) => contributionsOf(catalog, id))
    .flatMap(({ tableId, sourceId }) => {
      if (tableId === null) return [];
      return segmentsHolding(catalog, tableId, new Set([sourceId])).map((segment) => ({ tableId, segment }));
    });
}

/** The damaged segments that these sources share with others. Replacing one source's rows would have to read them. */
export async function damagedSharedSegments(store: Store, sourceIds: readonly number[]): Promise<TableSegment[]> {
  using _lease = store.lease();
  const shared = segmentsOfSources(store, sourceIds).filter(({ segment }) => segment.spans.length > 1);
  const damaged: TableSegment[] = [];
  for (const each of new Map(shared.map((one) => [one.segment.name, one])).values()) {
    if (await damageOf(join(store.segmentsDirectory, each.segment.name), each.segment)) damaged.push(each);
  }
  return damaged;
}

/** The sources with rows in a damaged bundle that one of these has rows in. Each is read again in place of its own table. */
export async function sourcesOfDamagedBundles(store: Store, sourceIds: readonly number[]): Promise<number[]> {
  const { catalog, checks } = store;
  using _lease = store.lease();
  const bundles = segmentsOfSources(store, sourceIds).flatMap(({ segment }) => segment.bundle ?? []);
  const distinct = new Map(bundles.map((bundle) => [bundle.name, bundle]));
  const damaged = await checks.damagedAmong(distinct.values(), { afresh: true });
  const spans = damaged.flatMap(({ name }) => spansOf(catalog, name));
  return spans.filter((span) => canRebuild(catalog, [span])).map(([sourceId]) => sourceId as number);
}

/**
 * Drops those of the segments whose rows can all be read again, and gives the sources that must be.
 * Queue their runs in the same transaction.
 */
export function dropDamaged({ catalog }: Store, damaged: readonly TableSegment[]): number[] {
  return damaged.flatMap(({ tableId, segment }) => {
    if (!hasSegment(catalog, segment.name) || !canRebuild(catalog, segment.spans)) return [];
    swapSegments(catalog, tableId, [segment], []);
    for (const [sourceId, rowCount] of segment.spans)
      reduceContribution(catalog, sourceId as number, tableId, rowCount);
    return segment.spans.map(([sourceId]) => sourceId as number);
  });
}
