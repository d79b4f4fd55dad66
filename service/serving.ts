import { announceAddress } from "../storage/address.ts";
import type { Pipeline } from "../worker/pipeline.ts";
import type { Service } from "./service.ts";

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
