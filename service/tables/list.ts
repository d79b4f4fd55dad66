import {
  chooseTables,
  hasTable,
  type ListedTable,
  type TableQuery,
  tableAt,
} from "../../storage/catalog/table-pages.ts";
import type { Service } from "../service.ts";
import { scanning } from "../store/scanner.ts";

export { type ListedTable, TABLE_ORDERS, type TableQuery } from "../../storage/catalog/table-pages.ts";

export interface TablePage {
  /** Each is read when it is reached, because a page of wide tables is large. One deleted meanwhile is left out. */
  tables: Iterable<ListedTable>;
  /** Null on the last page. */
  continuationToken: string | null;
}

/** A page of the tables that match. With `withColumns: false` their lists of columns are empty. */
export async function queryTables(
  service: Service,
  { withColumns = true, ...query }: TableQuery & { withColumns?: boolean },
  signal?: AbortSignal,
): Promise<TablePage> {
  const { catalog } = service.store;
  const { rows, continuationToken } = await chooseTables(catalog, scanning(service, signal), query);
  function* tables(): Generator<ListedTable> {
    for (const { seq } of rows) {
      const table = tableAt(catalog, seq, withColumns);
      if (table) yield table;
    }
  }
  return { tables: tables(), continuationToken };
}

export function tableExists({ store }: Service, id: string): boolean {
  return hasTable(store.catalog, id);
}
