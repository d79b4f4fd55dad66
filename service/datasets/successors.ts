// Guesses which files of a dataset go on where one of them ends.
import type { Catalog } from "../../storage/catalog/catalog.ts";

/** A logger's last rows may reach its old file a little after it has begun the new one. */
const HANDOVER_MS = 60_000;

/**
 * The part of a file's name that a logger's later files are likely to share: the longest stretch that is clear of a
 * date, or else of the last number. `oven2_2026-03-14` gives `oven2_`, and `log7` gives `log`.
 */
export function lastingPartOf(name: string): string {
  const parts = name.split(/\d{4}/.test(name) ? /(?:\d\d?[-_.]\d\d?[-_.])?\d{4}(?:[-_.:T ]?\d)*/ : /\d+(?=\D*$)/);
  return parts.reduce((longest, part) => (part.length > longest.length ? part : longest));
}

/**
 * What the names of a table's successors are likely to contain. If another table with that in its name was being
 * written at the same time, as `oven2` beside `oven1`, the number tells two loggers apart, and the whole name counts.
 */
export function successorsOf(catalog: Catalog, tableId: string): string {
  const { name = "" } = catalog.get<{ name: string }>("SELECT name FROM tables WHERE id = ?", tableId) ?? {};
  const part = lastingPartOf(name);
  const rival = catalog.get(
    `SELECT 1 FROM tables own JOIN tables other USING (kind_id)
     WHERE own.id = ? AND other.id <> own.id AND instr(other.name, ?) > 0
       AND min(own.rows_modified_at, other.rows_modified_at) - max(own.created_at, other.created_at) > ${HANDOVER_MS}`,
    tableId,
    part,
  );
  return rival && !/\d{4}/.test(name) ? name : part;
}
