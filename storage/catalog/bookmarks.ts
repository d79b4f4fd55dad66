import type { Catalog } from "./catalog.ts";

/** Keeps where a job left a source's file, under a revision of its routine. With no bookmark, forgets that. */
export function setBookmark(catalog: Catalog, sourceId: number, revision: string, bookmark: object | undefined): void {
  if (bookmark)
    catalog.run("INSERT OR REPLACE INTO bookmarks VALUES (?, ?, ?)", sourceId, revision, JSON.stringify(bookmark));
  else dropBookmark(catalog, sourceId);
}

export function dropBookmark(catalog: Catalog, sourceId: number): void {
  catalog.run("DELETE FROM bookmarks WHERE source_id = ?", sourceId);
}

export function getBookmark<Bookmark>(catalog: Catalog, sourceId: number, revision: string): Bookmark | undefined {
  const sql = "SELECT bookmark FROM bookmarks WHERE source_id = ? AND revision = ?";
  const row = catalog.get<{ bookmark: string }>(sql, sourceId, revision);
  return row && JSON.parse(row.bookmark);
}
