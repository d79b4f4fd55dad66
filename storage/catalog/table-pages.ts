import { COLUMN_TYPES, DATA_TYPES } from "../../table/schema.ts";
import type { Table } from "../../table/stored.ts";
import type { Catalog } from "./catalog.ts";
import { type LinqFields, type LinqFilter, linqCondition } from "./linq/translate.ts";
import { type Paging, readListPage, type Scan } from "./page-token.ts";
import { type TableRow, tableOf } from "./tables.ts";

/** Each has an index. Tables are numbered as they are created, which also breaks ties. */
const SORT_KEYS = {
  CREATED_AT: "seq",
  METADATA_MODIFIED_AT: "metadata_modified_at",
  NAME: "name",
  NUMBER_OF_ROWS: "row_count",
  ROWS_MODIFIED_AT: "rows_modified_at",
} as const;

export type TableOrder = keyof typeof SORT_KEYS;
export const TABLE_ORDERS = Object.keys(SORT_KEYS) as TableOrder[];

const FIELDS: LinqFields = {
  id: { type: "text", sql: "t.id" },
  name: { type: "text", sql: "t.name" },
  workspace: { type: "text", sql: "t.workspace" },
  workspaceName: { type: "text", sql: "(SELECT w.name FROM workspaces AS w WHERE w.id = t.workspace)" },
  testResultId: { type: "text", sql: "t.test_result_id" },
  rowCount: { type: "number", sql: "t.row_count" },
  supportsAppend: { type: "boolean", sql: "t.supports_append" },
  createdAt: { type: "time", sql: "t.created_at" },
  metadataModifiedAt: { type: "time", sql: "t.metadata_modified_at" },
  rowsModifiedAt: { type: "time", sql: "t.rows_modified_at" },
  createdWithin: { type: "age", sql: "t.created_at" },
  metadataModifiedWithin: { type: "age", sql: "t.metadata_modified_at" },
  rowsModifiedWithin: { type: "age", sql: "t.rows_modified_at" },
  properties: { type: "map", sql: "t.properties" },
  columns: {
    type: "list",
    sql: "t.columns",
    item: (column) => ({
      type: "record",
      fields: {
        name: { type: "text", sql: `(${column} ->> 'name')` },
        dataType: { type: "text", sql: `(${column} ->> 'dataType')`, members: DATA_TYPES },
        columnType: { type: "text", sql: `(${column} ->> 'columnType')`, members: COLUMN_TYPES },
        properties: { type: "map", sql: `(${column} -> 'properties')` },
      },
    }),
  },
};

export interface TableQuery extends LinqFilter, Pick<Paging, "take" | "continuationToken"> {
  /** Only these. Absent or empty means any. */
  ids?: readonly string[];
  workspaces?: readonly string[];
  orderBy?: TableOrder;
  orderByDescending?: boolean;
}

/** The numbers of one page's tables. `scan` runs a query that may look at every table, and offers it `wanted()`. */
export function chooseTables(
  catalog: Catalog,
  scan: Scan,
  query: TableQuery,
): Promise<{ rows: { seq: number }[]; continuationToken: string | null }> {
  const { ids = [], workspaces = [], orderBy = "CREATED_AT" } = query;
  const filter = linqCondition(query, FIELDS);
  const isScan = Boolean(query.filter) || workspaces.length > 0;
  const conditions = [
    // Calling out of SQLite for every row would double the time of a plain scan.
    isScan && "(t.seq & 15 OR wanted())",
    ids.length > 0 && "t.id IN (SELECT value FROM json_each(@ids))",
    workspaces.length > 0 && "t.workspace IN (SELECT value FROM json_each(@workspaces))",
    filter.sql,
  ];
  const listing = {
    columns: "seq",
    matches: `FROM tables AS t WHERE ${conditions.filter(Boolean).join(" AND ")}`,
    values: { ...filter.values, ids: JSON.stringify(ids), workspaces: JSON.stringify(workspaces) },
    key: SORT_KEYS[orderBy],
    collation: orderBy === "NAME" ? "COLLATE NOCASE" : "",
  };
  const paging = { ...query, orderBy, descending: query.orderByDescending };
  return readListPage(isScan ? scan : (sql, values) => catalog.all(sql, values), listing, paging);
}

/** A table in a list. Its columns, of which there may be 2,500, stay the JSON that they are stored as. */
export type ListedTable = Omit<Table, "columns"> & { columnsJson: string };

/** Without `withColumns` they are not even read, and the list of them is empty. */
export function tableAt(catalog: Catalog, seq: number, withColumns: boolean): ListedTable | undefined {
  const row = catalog.get<TableRow>(
    `SELECT id, name, workspace, test_result_id, row_count, supports_append, metadata_revision, created_at,
       metadata_modified_at, rows_modified_at, properties, ${withColumns ? "" : "'[]' AS "}columns
     FROM tables WHERE seq = ?`,
    seq,
  );
  if (!row) return undefined;
  const { columns: _, ...table } = tableOf({ ...row, columns: "[]" });
  return { ...table, columnsJson: row.columns };
}

export function hasTable(catalog: Catalog, id: string): boolean {
  return catalog.get("SELECT 1 FROM tables WHERE id = ?", id) !== undefined;
}
