import type { Config, Routine } from "../config/config.ts";
import type { Owner } from "../storage/catalog/queue.ts";
import type { Store } from "../storage/store.ts";
import type { Report } from "./events.ts";
import { Intake } from "./intake/intake.ts";
import { Attempts } from "./runs/attempts.ts";
import type { Dispatcher } from "./runs/dispatcher.ts";
import { Scheduler } from "./runs/scheduler.ts";

/** The way from a file to its commit. */
export interface Pipeline {
  intake: Intake;
  attempts: Attempts;
  scheduler: Scheduler;
  /** Runs that have begun end under the routine that they began with. */
  setRoutines(routines: readonly Routine[]): void;
  /** Leaves unfinished runs queued, for this store's next process. It closes the dispatcher too. */
  close(): Promise<void>;
}

export function openPipeline(
  store: Store,
  { routines, http }: Config,
  dispatcher: Dispatcher,
  owner: Owner,
  report: Report,
): Pipeline {
  const byName = new Map<string, Routine>();
  const setRoutines = (current: readonly Routine[]): void => {
    byName.clear();
    for (const routine of current) byName.set(routine.name, routine);
  };
  setRoutines(routines);
  const attempts = new Attempts(store, dispatcher, report);
  const scheduler = new Scheduler(store, byName, attempts, owner, report, http.apiKey);
  const intake = new Intake(store, byName, scheduler);
  const close = async (): Promise<void> => {
    await intake.close();
    await scheduler.close();
    await dispatcher.close();
  };
  return { intake, attempts, scheduler, setRoutines, close };
}
