import { setTimeout as delay } from "node:timers/promises";
import { announceAddress } from "../storage/address.ts";
import { latestRunOf, type Run, runOf } from "../storage/catalog/runs.ts";
import type { Pipeline } from "../worker/pipeline.ts";
import type { Service } from "./service.ts";

/** Looking this often, within the bounds below, adds at most this share to a wait. */
const POLL_SHARE = 0.02;
const SHORTEST_POLL_MS = 2;
const LONGEST_POLL_MS = 200;

const pipelines = new WeakMap<Service, Pipeline>();

export function noteServing(service: Service, pipeline: Pipeline): void {
  pipelines.set(service, pipeline);
}

/** Makes the server's URL known to every process that has the store open. Gives the function that withdraws it. */
export function noteListening({ store }: Service, url: string): () => void {
  return announceAddress(store, url);
}

/** The pipeline that works through the store's queue, if this process has it. */
export function servingOf(service: Service): Pipeline | undefined {
  return pipelines.get(service);
}

/** The latest run of each source, once whichever process serves the store has ended it. */
export async function servedRuns(service: Service, sourceIds: readonly number[], signal?: AbortSignal): Promise<Run[]> {
  servingOf(service)?.scheduler.dispatch();
  const started = performance.now();
  for (;;) {
    const runs = sourceIds.flatMap((id) => latestRunOf(service.store.catalog, id) ?? []);
    if (runs.every(({ finished_at }) => finished_at !== null)) return runs.map(runOf);
    const pause = Math.max(SHORTEST_POLL_MS, (performance.now() - started) * POLL_SHARE);
    await delay(Math.min(pause, LONGEST_POLL_MS), undefined, { signal });
  }
}
