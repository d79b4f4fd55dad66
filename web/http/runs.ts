import type { RejectPage, RoutineList, Run, RunPage } from "../../api/page/types.ts";
import { get, post } from "./client.ts";

const RUNS = "/api/v1/runs";

type RunQuery = Partial<Record<"status" | "file" | "fileId" | "tableId" | "latest" | "continuationToken", string>>;

export function listRuns(query: RunQuery, take: number, signal: AbortSignal): Promise<RunPage> {
  const given = Object.entries({ ...query, take: String(take) }).filter(([, value]) => value);
  return get(`${RUNS}?${new URLSearchParams(given)}`, signal);
}

export function getRun(id: string, signal: AbortSignal): Promise<Run> {
  return get(`${RUNS}/${id}`, signal);
}

export function listRejects(id: string, skip: number, take: number, signal: AbortSignal): Promise<RejectPage> {
  return get(`${RUNS}/${id}/rejects?skip=${skip}&take=${take}`, signal);
}

/** Returns the new run. */
export function retryRun(id: string): Promise<Run> {
  return post(`${RUNS}/${id}/retry`, {});
}

export function retryFailed(): Promise<unknown> {
  return post(`${RUNS}/retry-failed`, {});
}

export function undoRun(id: string): Promise<unknown> {
  return post(`${RUNS}/${id}/undo`, {});
}

export function listRoutines(signal: AbortSignal): Promise<RoutineList> {
  return get("/api/v1/routines", signal);
}
