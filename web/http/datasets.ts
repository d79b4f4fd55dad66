import type { DatasetSummary, FilePage, FileQuery } from "../../table/files.ts";
import type { Column } from "../../table/schema.ts";
import { get, post, send } from "./client.ts";

const BASE = "/api/v1/datasets";

/** All of them, or the one that a name or an id means, or the one that a table belongs to. */
export async function listDatasets(
  only: { dataset?: string; table?: string },
  signal: AbortSignal,
): Promise<DatasetSummary[]> {
  const path = `/api/v1/dataset-summaries?${new URLSearchParams(only)}`;
  return (await get<{ datasets: DatasetSummary[] }>(path, signal)).datasets;
}

export async function columnsOfDataset(id: string, signal: AbortSignal): Promise<Column[]> {
  return (await get<{ columns: Column[] }>(`${BASE}/${id}`, signal)).columns;
}

export function listFiles(id: string, query: FileQuery, signal: AbortSignal): Promise<FilePage> {
  return post(`${BASE}/${id}/query-files`, query, signal);
}

export function modifyDataset(id: string, changes: { name?: string; merge?: string[] }): Promise<unknown> {
  return send("PATCH", `${BASE}/${id}`, changes);
}
