// What an undo or a delete took away from a source, so that a retry brings it back with its id and users' edits.
import type { Catalog } from "./catalog.ts";

/** A table's part always begins with a number, so this names no table. */
export const RESULT_PART = "result";

export function rememberRemoved(catalog: Catalog, sourceId: number, part: string, row: object): void {
  catalog.run("INSERT OR REPLACE INTO removed VALUES (?, ?, ?)", sourceId, part, JSON.stringify(row));
}

/** Gives the row of the table, or the rows of the test results, that the part had, and forgets it. */
export function takeRemoved<Row>(catalog: Catalog, sourceId: number, part: string): Row | undefined {
  const sql = "DELETE FROM removed WHERE source_id = ? AND part = ? RETURNING row";
  const removed = catalog.get<{ row: string }>(sql, sourceId, part);
  return removed && JSON.parse(removed.row);
}
