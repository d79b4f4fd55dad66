import type { TestResult } from "../../table/test-result.ts";
import { get, post } from "./client.ts";

const SERVICE = "/nitestmonitor/v2";

export interface ResultSearch {
  filter: string;
  substitutions: string[];
  take: number;
  continuationToken?: string;
}

/** Newest first. */
export function searchResults(
  search: ResultSearch,
  signal: AbortSignal,
): Promise<{ results: TestResult[]; continuationToken: string | null }> {
  return post(`${SERVICE}/query-results`, { ...search, orderBy: "STARTED_AT", descending: true }, signal);
}

export function getResult(id: string, signal: AbortSignal): Promise<TestResult> {
  return get(`${SERVICE}/results/${id}`, signal);
}
