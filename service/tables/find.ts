import { type TableRow, tableOf } from "../../storage/catalog/tables.ts";
import type { Table } from "../../table/stored.ts";
import { namesDataset, openDataset } from "../datasets/open.ts";
import type { Service } from "../service.ts";

const TABLES_AT_ONCE = 100;

/** Every table, oldest first. They are read a few at a time, because a store may hold 100,000 wide ones. */
export function* eachTable({ store }: Service): Generator<Table> {
  const sql = `SELECT * FROM tables WHERE seq > ? ORDER BY seq LIMIT ${TABLES_AT_ONCE}`;
  for (let rows = store.catalog.all<TableRow>(sql, 0); rows.length > 0; ) {
    for (const row of rows) yield tableOf(row);
    rows = store.catalog.all<TableRow>(sql, rows[rows.length - 1].seq);
  }
}

/** The table with this id, or the only one with this name, or the dataset that `datasets.NAME` means. */
export function findTable(service: Service, reference: string): Table {
  if (!namesDataset(service, reference)) return service.store.findTable(reference);
  return structuredClone(openDataset(service, reference).snapshot.table);
}

/** Nothing if it has been deleted. */
export function tableWithId({ store }: Service, id: string): Table | undefined {
  return store.getTable(id);
}
