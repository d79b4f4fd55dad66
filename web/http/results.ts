import type { ResultPage, ResultQuery } from "../../api/page/types.ts";
import type { TestResult } from "../../table/test-result.ts";
import { get, post } from "./client.ts";

const SERVICE = "/nitestmonitor/v2";

/** Newest first. */
export function searchResults(search: ResultQuery, signal: AbortSignal): Promise<ResultPage> {
  return post(`${SERVICE}/query-results`, { ...search, orderBy: "STARTED_AT", descending: true }, signal);
}

export function getResult(id: string, signal: AbortSignal): Promise<TestResult> {
  return get(`${SERVICE}/results/${id}`, signal);
}
