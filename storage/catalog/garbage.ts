import type { Catalog } from "./catalog.ts";

export type Folder = "segments" | "files";

/** A file that nothing refers to any more, but that a reader may still have in hand. */
export interface Garbage {
  id: number;
  folder: Folder;
  name: string;
}

export function retire(catalog: Catalog, folder: Folder, name: string): void {
  catalog.run("INSERT INTO garbage (folder, name) VALUES (?, ?)", folder, name);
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

/** Whether the catalog knows this file, in use or retired. */
export function isKnownFile(catalog: Catalog, folder: Folder, name: string): boolean {
  const inUse = folder === "segments" ? "segments WHERE name" : "files WHERE stored_name";
  const sql = `SELECT 1 FROM ${inUse} = @name UNION ALL SELECT 1 FROM garbage WHERE name = @name`;
  return catalog.get(sql, { name }) !== undefined;
}
