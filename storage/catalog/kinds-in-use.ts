// Keeps the kinds in memory, grouped into datasets. Every new kind of file and every query of a dataset asks for them.
import { Grouping } from "../../table/union/grouping.ts";
import type { Catalog } from "./catalog.ts";
import type { StoredKind } from "./kinds.ts";

export type KindInUse = StoredKind & { hasTables: boolean };

/** Nobody may change any of it. It holds until the catalog is next asked. */
export interface KindsInUse {
  /** Another text whenever the kinds are others. */
  listing: string;
  kinds: KindInUse[];
  grouping: Grouping<KindInUse>;
}

/** An entry for each kind: its id, whether it has tables, and the dataset that users have put it into. */
const LISTING = `SELECT group_concat(id || ' ' || has_tables || ' ' || ifnull(dataset_id, '')) AS listing
  FROM (SELECT id, dataset_id, EXISTS (SELECT 1 FROM tables WHERE kind_id = kinds.id) AS has_tables FROM kinds)
  WHERE has_tables OR dataset_id IS NOT NULL`;

const kept = new WeakMap<Catalog, KindsInUse & { byEntry: Map<string, KindInUse> }>();

function readKind(catalog: Catalog, entry: string): KindInUse {
  const [id, hasTables, pin] = entry.split(" ");
  const sql = "SELECT routine, description FROM kinds WHERE id = ?";
  const { routine, description } = catalog.get(sql, id) as { routine: string; description: string };
  return { hasTables: hasTables === "1", id, routine, pinnedTo: pin ? Number(pin) : null, ...JSON.parse(description) };
}

/**
 * The kinds that have tables, or that users have put into a dataset. What is kept is compared with the catalog each
 * time, so another process's changes show, and so does a rollback.
 */
export function kindsInUse(catalog: Catalog): KindsInUse {
  return catalog.read(() => {
    const listing = catalog.get<{ listing: string | null }>(LISTING)?.listing ?? "";
    const before = kept.get(catalog);
    if (before?.listing === listing) return before;
    const entries = listing === "" ? [] : listing.split(",");
    const byEntry = new Map(entries.map((entry) => [entry, before?.byEntry.get(entry) ?? readKind(catalog, entry)]));
    const kinds = [...byEntry.values()];
    let grouping = before?.grouping ?? new Grouping<KindInUse>();
    for (const [entry, kind] of byEntry) if (!before?.byEntry.has(entry)) grouping.add(kind);
    const gone = [...(before?.byEntry ?? [])].filter(([entry]) => !byEntry.has(entry));
    if (!gone.every(([, kind]) => grouping.remove(kind))) grouping = new Grouping(kinds);
    const now = { listing, kinds, grouping, byEntry };
    kept.set(catalog, now);
    return now;
  });
}
