import type { Catalog } from "./catalog.ts";
import type { IndexRange } from "./segments.ts";

/** The rows that one part of a source (the file, a sheet, a block) has in a table. */
export interface Contribution {
  sourceId: number;
  part: string;
  /** Null once the rows were undone or the table deleted, which keeps later versions of the part out. */
  tableId: string | null;
  rowCount: number;
}

const SELECT = "SELECT source_id AS sourceId, part, table_id AS tableId, row_count AS rowCount FROM contributions";

export function contributionsOf(catalog: Catalog, sourceId: number): Contribution[] {
  return catalog.all(`${SELECT} WHERE source_id = ?`, sourceId);
}

export function contributionsTo(catalog: Catalog, tableId: string): Contribution[] {
  return catalog.all(`${SELECT} WHERE table_id = ?`, tableId);
}

export function clearContributions(catalog: Catalog, sourceId: number): void {
  catalog.run("DELETE FROM contributions WHERE source_id = ?", sourceId);
}

/** `range` spans the part's INDEX values, skipped ones included. It is absent for a generated INDEX. */
export function addContribution(catalog: Catalog, added: Contribution, skippedCount = 0, range?: IndexRange): void {
  const { sourceId, part, tableId, rowCount } = added;
  const values = [sourceId, part, tableId, rowCount, skippedCount, range?.low ?? null, range?.high ?? null];
  catalog.run("INSERT INTO contributions VALUES (?, ?, ?, ?, ?, ?, ?)", ...values);
}

/** Notes rows as lost. Only the sum over a source's parts has to be right until its next run replaces them. */
export function reduceContribution(catalog: Catalog, sourceId: number, tableId: string, rowCount: number): void {
  const sql = `UPDATE contributions SET row_count = row_count - @rowCount WHERE source_id = @sourceId
    AND part = (SELECT min(part) FROM contributions WHERE source_id = @sourceId AND table_id = @tableId)`;
  catalog.run(sql, { sourceId, rowCount, tableId });
}
