// What an undo or a delete would take away, told before it is done.
import { type Contribution, contributionsOf, contributionsTo } from "../../storage/catalog/contributions.ts";
import { findRun } from "../../storage/catalog/runs.ts";
import { getSource } from "../../storage/catalog/sources.ts";
import { findTableRow } from "../../storage/catalog/tables.ts";
import { counted, UserError } from "../../table/errors.ts";
import { canReadAgain } from "../../worker/intake/originals.ts";
import type { Service } from "../service.ts";

export interface Loss {
  /** All the rows that would go. */
  rowCount: number;
  /** Those that no retry could bring back, because their file's stored copy and its original are both gone. */
  lostRowCount: number;
  /** Those that came from no file, but were appended over HTTP. */
  appendedRowCount: number;
}

function rowsOf(contributions: readonly { rowCount: number }[]): number {
  return contributions.reduce((sum, { rowCount }) => sum + rowCount, 0);
}

async function lostRowsOf({ store, config }: Service, contributions: readonly Contribution[]): Promise<number> {
  let count = 0;
  for (const { sourceId, rowCount } of contributions) {
    const source = getSource(store.catalog, sourceId);
    if (source && !(await canReadAgain(store, config.routines, source))) count += rowCount;
  }
  return count;
}

/** An undo takes back the rows of the file's latest version, whichever of its runs is named. */
export async function lossOfUndo(service: Service, runId: string): Promise<Loss> {
  const { catalog } = service.store;
  const stored = contributionsOf(catalog, findRun(catalog, runId).source_id).filter(({ tableId }) => tableId !== null);
  return { rowCount: rowsOf(stored), lostRowCount: await lostRowsOf(service, stored), appendedRowCount: 0 };
}

export async function lossOfDelete(service: Service, references: string | readonly string[]): Promise<Loss> {
  const { catalog } = service.store;
  const tables = catalog.read(() =>
    [references].flat().map((reference) => {
      const { id, row_count } = findTableRow(catalog, reference);
      return { rowCount: row_count, stored: contributionsTo(catalog, id) };
    }),
  );
  const [rowCount, stored] = [rowsOf(tables), tables.flatMap((table) => table.stored)];
  return { rowCount, lostRowCount: await lostRowsOf(service, stored), appendedRowCount: rowCount - rowsOf(stored) };
}

export function refuseLoss({ rowCount, lostRowCount }: Loss): void {
  if (lostRowCount === 0) return;
  throw new UserError({
    kind: "conflict",
    problem: `${lostRowCount.toLocaleString("en-US")} of ${counted(rowCount, "row")} could never be brought back, because their files are gone from the store and from their folder. Nothing was changed`,
    fix: "Export the rows first if you may need them. To go on, add --force, or over HTTP force=true.",
  });
}
