import type { ArrivalList, Loss, RejectPage, RoutineList, Run, RunPage } from "../../api/page/types.ts";
import { get, post } from "./client.ts";

const RUNS = "/api/v1/runs";

type RunQuery = Partial<
  Record<"status" | "file" | "fileId" | "tableId" | "latest" | "hasFindings" | "continuationToken", string>
>;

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

export function retryFailed(file = ""): Promise<unknown> {
  return post(`${RUNS}/retry-failed?${new URLSearchParams({ file })}`, {});
}

export function dismissRun(id: string): Promise<unknown> {
  return post(`${RUNS}/${id}/dismiss`, {});
}

export function lossOfUndo(id: string, signal: AbortSignal): Promise<Loss> {
  return get(`${RUNS}/${id}/loss`, signal);
}

export function lossOfDelete(tableId: string, signal: AbortSignal): Promise<Loss> {
  return get(`/api/v1/tables/${tableId}/loss`, signal);
}

/** Call it once the user has seen `lossOfUndo`. */
export function undoRun(id: string): Promise<unknown> {
  return post(`${RUNS}/${id}/undo?force=true`, {});
}

export function listRoutines(signal: AbortSignal): Promise<RoutineList> {
  return get("/api/v1/routines", signal);
}

export function listArrivals(signal: AbortSignal): Promise<ArrivalList> {
  return get("/api/v1/arrivals", signal);
}
