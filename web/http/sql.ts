import type { SqlResult } from "../../api/page/types.ts";
import { get, post } from "./client.ts";

export function runSql(sql: string, signal?: AbortSignal): Promise<SqlResult> {
  return post("/api/v1/sql", { sql }, signal);
}

export async function listViews(signal: AbortSignal): Promise<{ name: string }[]> {
  return (await get<{ views: { name: string }[] }>("/api/v1/views", signal)).views;
}
