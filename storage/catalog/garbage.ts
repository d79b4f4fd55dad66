import type { Catalog } from "./catalog.ts";

export type Folder = "segments" | "files";

/** A file that nothing refers to any more, but that a reader may still have in hand. */
export interface Garbage {
  id: number;
  folder: Folder;
  name: string;
}

/** A copy is retired twice if it is packed and then deleted. */
export function retire(catalog: Catalog, folder: Folder, name: string): void {
  catalog.run("INSERT OR IGNORE INTO garbage (folder, name) VALUES (?, ?)", folder, name);
}

/** The id of the file retired last. A reader that starts now can need none up to it. */
export function garbageMark(catalog: Catalog): number {
  return catalog.get<{ seq: number }>("SELECT seq FROM sqlite_sequence WHERE name = 'garbage'")?.seq ?? 0;
}

export function listGarbage(catalog: Catalog, upTo: number, limit: number): Garbage[] {
  return catalog.all<Garbage>("SELECT * FROM garbage WHERE id <= ? ORDER BY id LIMIT ?", upTo, limit);
}

export function forgetGarbage(catalog: Catalog, swept: readonly Garbage[]): void {
  catalog.writeLazily(() => {
    for (const { id } of swept) catalog.run("DELETE FROM garbage WHERE id = ?", id);
  });
}

const IN_USE: Record<Folder, string> = {
  segments: `SELECT 1 FROM segments WHERE name = @name AND bundle_id IS NULL
    UNION ALL SELECT 1 FROM bundles WHERE name = @name`,
  files: "SELECT 1 FROM files WHERE stored_name = @name AND packed_id IS NULL",
};

export function isInUse(catalog: Catalog, folder: Folder, name: string): boolean {
  return catalog.get(IN_USE[folder], { name }) !== undefined;
}

/** Whether the catalog knows this file, in use or retired. Asked in this order, one that is retired meanwhile counts. */
export function isKnownFile(catalog: Catalog, folder: Folder, name: string): boolean {
  return isInUse(catalog, folder, name) || catalog.get("SELECT 1 FROM garbage WHERE name = ?", name) !== undefined;
}
