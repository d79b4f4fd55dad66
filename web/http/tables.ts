import type { PropertyMatches, TableQuery } from "../../api/page/types.ts";
import { DATASET_PREFIX } from "../../table/files.ts";
import type { DecimatedQuery, RowQuery } from "../../table/query.ts";
import type { Frame, Table } from "../../table/stored.ts";
import { get, post, send } from "./client.ts";

const SERVICE = "/nidataframe/v1";
const MOST_IDS_IN_A_FILTER = 1000;
const SUMMARY = ["NAME", "PROPERTIES", "ROW_COUNT", "COLUMN_COUNT", "ROWS_MODIFIED_AT", "METADATA_REVISION"];

/** A filter for the names that hold the first substitution, in any case. */
export const NAME_CONTAINS = "name.ToLower().Contains(@0.ToLower())";

/** A table without its columns, of which there may be 2,500. */
export type TableSummary = Pick<
  Table,
  "id" | "name" | "properties" | "rowCount" | "rowsModifiedAt" | "metadataRevision"
> & { columnCount: number };

export function searchTables(
  search: TableQuery,
  signal: AbortSignal,
): Promise<{ tables: TableSummary[]; continuationToken: string | null }> {
  return post(`${SERVICE}/query-tables`, { orderBy: "ROWS_MODIFIED_AT", ...search, projection: SUMMARY }, signal);
}

/** Those of these tables that still exist, by id. */
export async function summariesOf(ids: readonly string[], signal: AbortSignal): Promise<Map<string, TableSummary>> {
  const found = new Map<string, TableSummary>();
  const distinct = [...new Set(ids)];
  for (let start = 0; start < distinct.length; start += MOST_IDS_IN_A_FILTER) {
    const substitutions = distinct.slice(start, start + MOST_IDS_IN_A_FILTER);
    const filter = `new[]{${substitutions.map((_, at) => `@${at}`)}}.Contains(id)`;
    const { tables } = await searchTables({ filter, substitutions, take: substitutions.length }, signal);
    for (const table of tables) found.set(table.id, table);
  }
  return found;
}

export function findProperties(name: string, value: string, signal: AbortSignal): Promise<PropertyMatches> {
  return get(`/api/v1/table-properties?${new URLSearchParams({ name, value })}`, signal);
}

export function getTable(id: string, signal: AbortSignal): Promise<Table> {
  return get(`${SERVICE}/tables/${id}`, signal);
}

export function modifyTable(
  id: string,
  changes: { name?: string; properties: Record<string, string | null> },
): Promise<unknown> {
  return send("PATCH", `${SERVICE}/tables/${id}`, changes);
}

export function deleteTable(id: string): Promise<unknown> {
  return send("DELETE", `${SERVICE}/tables/${id}`);
}

/** A dataset's rows are read as a table's are, under the id `datasets.ID`. */
function pathOf(id: string): string {
  const isDataset = id.startsWith(DATASET_PREFIX);
  return isDataset ? `/api/v1/datasets/${id.slice(DATASET_PREFIX.length)}` : `${SERVICE}/tables/${id}`;
}

export function readRows(
  id: string,
  query: RowQuery,
  signal: AbortSignal,
): Promise<{ frame: Frame; totalRowCount: number }> {
  return post(`${pathOf(id)}/query-data`, query, signal);
}

export async function readDecimated(id: string, query: DecimatedQuery, signal: AbortSignal): Promise<Frame> {
  return (await post<{ frame: Frame }>(`${pathOf(id)}/query-decimated-data`, query, signal)).frame;
}
