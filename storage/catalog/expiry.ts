// Which files' rows are older than a routine's `keepRowsDays`.
import { dropBookmark } from "./bookmarks.ts";
import type { Catalog } from "./catalog.ts";
import { addContribution, type Contribution, clearContributions } from "./contributions.ts";

// Rows are as old as the first run that stored the file's present bytes, so that reading a routine's files again does
// not renew them all. A run that was undone does not count, so rows that a user has brought back stay for a while.
const IS_EXPIRED = `EXISTS (SELECT 1 FROM contributions WHERE source_id = sources.id AND +table_id IS NOT NULL)
  AND (SELECT count(finished_at) = count(*) AND (max(finished_at) < @before OR max(
      file_id = sources.file_id AND status = 'succeeded' AND undone_at IS NULL AND finished_at < @before))
    FROM runs WHERE source_id = sources.id)`;

/** Looks at up to `most` sources after `afterId`. `lastId` is undefined if there were none. */
export function expiredSources(
  catalog: Catalog,
  values: { routine: string; before: number; afterId: number; most: number },
): { ids: number[]; lastId?: number } {
  const sql = `SELECT id, CASE WHEN routine = @routine THEN ${IS_EXPIRED} END AS isExpired FROM sources
    WHERE id > @afterId ORDER BY id LIMIT +@most`;
  const rows = catalog.all<{ id: number; isExpired: number | null }>(sql, values);
  return { ids: rows.filter(({ isExpired }) => isExpired).map(({ id }) => id), lastId: rows.at(-1)?.id };
}

export function isExpired(catalog: Catalog, id: number, before: number): boolean {
  return catalog.get(`SELECT 1 FROM sources WHERE id = @id AND ${IS_EXPIRED}`, { id, before }) !== undefined;
}

/**
 * Notes that a source's rows are gone. Unlike an undo, it leaves the way open for later versions: a logger that goes on
 * after a long pause must not lose its new rows. Only the parts that a user had taken out stay out.
 */
export function markExpired(catalog: Catalog, id: number, before: readonly Contribution[], message: string): void {
  clearContributions(catalog, id);
  for (const part of before) if (part.tableId === null) addContribution(catalog, part);
  dropBookmark(catalog, id);
  catalog.run("UPDATE sources SET withdrawn = 0 WHERE id = ?", id);
  catalog.run(
    `UPDATE runs SET findings = json_insert(findings, '$[#]', json_object('message', ?))
     WHERE source_id = ? AND +status = 'succeeded' AND undone_at IS NULL`,
    ...[message, id],
  );
}

/** Whether it is an appending table with no rows, no edits and no panel, and not the one that is called `keptName`. */
export function isSpentTable(catalog: Catalog, id: string, keptName: string): boolean {
  const sql = `SELECT 1 FROM tables WHERE id = @id AND row_count = 0 AND edits IS NULL
    AND (target_name <> @keptName OR EXISTS (SELECT 1 FROM tables later WHERE target_name = @keptName AND seq > tables.seq))
    AND NOT EXISTS (SELECT 1 FROM panels WHERE table_id = @id)
    AND NOT EXISTS (SELECT 1 FROM contributions WHERE table_id = @id)`;
  return catalog.get(sql, { id, keptName }) !== undefined;
}
