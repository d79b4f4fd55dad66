import type { Catalog } from "./catalog.ts";

/** A saved SELECT. */
export interface View {
  name: string;
  sql: string;
}

export function listViews(catalog: Catalog): View[] {
  return catalog.all("SELECT name, sql FROM views ORDER BY name");
}

/** By its name in any case. */
export function getView(catalog: Catalog, name: string): View | undefined {
  return catalog.get("SELECT name, sql FROM views WHERE name = ?", name);
}

export function putView(catalog: Catalog, { name, sql }: View): void {
  catalog.run("INSERT OR REPLACE INTO views (name, sql) VALUES (?, ?)", name, sql);
}

/** Says whether there was one. */
export function removeView(catalog: Catalog, name: string): boolean {
  return catalog.run("DELETE FROM views WHERE name = ?", name) > 0;
}
