import { findDatasetGroup } from "../../storage/catalog/datasets.ts";
import { findTableRow, tableRow } from "../../storage/catalog/tables.ts";
import { drawingOnReserve } from "../../storage/disk/reserve.ts";
import { sweepGarbage } from "../../storage/upkeep/sweep.ts";
import type { Table } from "../../table/stored.ts";
import { namesDataset } from "../datasets/open.ts";
import type { Service } from "../service.ts";

/** Deletes a table, by id or name, and frees its space once nobody reads it. Its stored files stay, for `retry`. */
export async function deleteTable({ store }: Service, reference: string): Promise<Table> {
  const table = store.findTable(reference);
  store.deleteTable(table.id);
  await sweepGarbage(store);
  return table;
}

/** What a command that names several tables, or datasets, would delete. */
export interface Doomed {
  id: string;
  name: string;
  rowCount: number;
}

/** One commit's worth, so that a running `serve` does not wait long for the catalog. */
const TABLES_AT_ONCE = 500;

/** Each table once. A reference that names nothing is a `UserError`. */
export function tablesNamedBy(service: Service, references: readonly string[]): Doomed[] {
  const { catalog } = service.store;
  const tables = references.flatMap((reference): Doomed[] => {
    if (!namesDataset(service, reference)) {
      const { id, name, row_count: rowCount } = findTableRow(catalog, reference);
      return [{ id, name, rowCount }];
    }
    return catalog.all(
      "SELECT id, name, row_count AS rowCount FROM tables WHERE kind_id IN (SELECT value FROM json_each(?)) ORDER BY +seq",
      JSON.stringify(findDatasetGroup(catalog, reference).kinds.map(({ id }) => id)),
    );
  });
  return [...new Map(tables.map((table) => [table.id, table])).values()];
}

/** As `deleteTable`, for tables of which some may be gone already. An abort leaves the rest whole. */
export async function deleteTables({ store }: Service, tables: readonly Doomed[], signal?: AbortSignal): Promise<void> {
  const { catalog, directory } = store;
  for (let at = 0; at < tables.length; at += TABLES_AT_ONCE) {
    signal?.throwIfAborted();
    const deleteSome = (): void => {
      for (const { id } of tables.slice(at, at + TABLES_AT_ONCE)) if (tableRow(catalog, id)) store.deleteTable(id);
    };
    drawingOnReserve(directory, () => catalog.write(deleteSome));
    await sweepGarbage(store);
  }
}
