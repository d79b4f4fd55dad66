// Triggers note each change to a run or a table, whichever process makes it. Only the last few thousand are kept.
import type { Catalog } from "./catalog.ts";

export interface Change {
  kind: "run" | "table";
  id: string;
}

export function changeMark(catalog: Catalog): number {
  return catalog.get<{ seq: number | null }>("SELECT max(seq) AS seq FROM changes")?.seq ?? 0;
}

/** What has changed after a mark, each thing once. Undefined if that is more than `most`, or no longer known. */
export function changesAfter(catalog: Catalog, mark: number, most: number): Change[] | undefined {
  if (!catalog.get("SELECT 1 FROM changes WHERE seq = ?", mark + 1)) return changeMark(catalog) > mark ? undefined : [];
  const sql = "SELECT kind, id FROM changes WHERE seq > ? GROUP BY kind, id ORDER BY max(seq) LIMIT ?";
  const changes = catalog.all<Change>(sql, mark, most + 1);
  return changes.length > most ? undefined : changes;
}
