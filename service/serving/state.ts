import { announceAddress } from "../../storage/processes/address.ts";
import type { QueueDispatcher } from "../../worker/queue/dispatcher.ts";
import type { Scheduler } from "../../worker/runs/scheduler.ts";
import type { Watcher } from "../../worker/watch/watcher.ts";
import type { Service } from "../service.ts";

/** The parts of a running `serve`. */
export interface Served {
  scheduler: Scheduler;
  /** Absent when no routine watches a folder. */
  watcher?: Watcher;
  /** Absent when it does the jobs itself. */
  queue?: QueueDispatcher;
  /** Why the config file is not wholly in force. */
  configError?: string;
}

const served = new WeakMap<Service, Served>();

export function noteServing(service: Service, parts: Served): void {
  served.set(service, parts);
}

/** Makes the server's URL known to every process that has the store open. Gives the function that withdraws it. */
export function noteListening({ store }: Service, url: string): () => void {
  return announceAddress(store, url);
}

/** What works through the store's queue, if this process has it. */
export function servingOf(service: Service): Served | undefined {
  return served.get(service);
}

export function noteConfigError(service: Service, message: string | undefined): void {
  const parts = served.get(service);
  if (parts) parts.configError = message;
}
