import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../config/config.ts";
import { isDiskFull } from "../../runtime/system-error.ts";
import { clearWaiting } from "../../storage/catalog/waiting.ts";
import { tryLock } from "../../storage/processes/lock.ts";
import { SERVE_LOCK } from "../../storage/store.ts";
import { UserError } from "../../table/errors.ts";
import type { Report } from "../../worker/events.ts";
import { openPipeline, type Pipeline } from "../../worker/pipeline.ts";
import { QueueDispatcher } from "../../worker/queue/dispatcher.ts";
import { keepExpiringRows } from "../../worker/retention.ts";
import { localDispatcher } from "../../worker/runs/dispatcher.ts";
import { Upkeep } from "../../worker/upkeep.ts";
import { watchedFolders } from "../../worker/watch/folders.ts";
import { standardTiming, type TimingRule } from "../../worker/watch/timing.ts";
import { Watcher, watchAlike } from "../../worker/watch/watcher.ts";
import { applyRenames } from "../routines/renaming.ts";
import { noteWatches } from "../routines/storing-again.ts";
import type { Service } from "../service.ts";
import { Scrubber } from "../store/scrub.ts";
import { metricsOf } from "./metrics.ts";
import { watchForSilence } from "./silence.ts";
import { noteServing, type Served } from "./state.ts";

export type { Landing, Report, WorkEvent } from "../../worker/events.ts";

export interface ServeOptions {
  report?: Report;
  /** Default: one for each core. */
  threads?: number;
  timing?: TimingRule;
}

export interface Serving {
  pipeline: Pipeline;
  /** Resolves when every folder of the config in force has been listed once. */
  scanned: Promise<void>;
  /**
   * Takes another config's routines and `keepFilesDays`, with no break in the work. It follows no `renamedFrom`.
   * Wait for it before calling it again, and before closing the service.
   */
  reconfigure(config: Config): Promise<void>;
}

function makeFolders({ routines }: Config): void {
  for (const folder of watchedFolders(routines)) {
    try {
      mkdirSync(folder, { recursive: true });
    } catch {
      // It may be on a network drive that is not mounted yet. The watcher reports that, and keeps trying.
    }
  }
}

/** Watches the routines' folders and works through the queue, until the service is closed. */
export function serve(
  service: Service,
  { report: tell = () => {}, threads, timing = standardTiming }: ServeOptions = {},
): Serving {
  const { store, config } = service;
  const lock = tryLock(join(store.directory, SERVE_LOCK));
  if (!lock) {
    throw new UserError({
      kind: "conflict",
      problem: `Another \`tabledrop serve\` is using the data folder ${store.directory}`,
      fix: "Stop that one, or give this one its own folder with --data. Every other command works beside it.",
    });
  }
  service.onClose(lock[Symbol.dispose]);
  applyRenames(service, tell);
  makeFolders(config);
  const metrics = metricsOf(service);
  const report: Report = (event) => {
    metrics.observe(event);
    tell(event);
  };
  const { redisUrl, routines } = config;
  const queue = redisUrl === undefined ? undefined : new QueueDispatcher(redisUrl, store, routines, report);
  const dispatcher = queue ?? localDispatcher(threads, { isService: true });
  const pipeline = openPipeline(store, config, dispatcher, null, report);
  const watcherFor = ({ routines }: Config): Watcher | undefined =>
    watchedFolders(routines).length === 0 ? undefined : new Watcher(store, routines, pipeline, timing, report);
  const served: Served = { scheduler: pipeline.scheduler, watcher: watcherFor(config), queue };
  const watch = async (): Promise<void> => {
    try {
      // What an earlier watcher held back may no longer be there, or be watched.
      clearWaiting(store.catalog);
      noteWatches(store.catalog, service.config.routines);
    } catch (error) {
      // Neither is worth leaving the folders unwatched for.
      if (!isDiskFull(error)) throw error;
    }
    await served.watcher?.scanner.start();
  };
  const stop = new AbortController();
  const upkeep = new Upkeep(store, report, true, config.keepFilesDays);
  const keepingUp = Promise.all([
    upkeep.keepUp(stop.signal),
    keepExpiringRows({ store, owner: null, report }, () => service.config.routines, stop.signal),
    watchForSilence(service, report, stop.signal),
  ]);
  const scrubbing = new Scrubber(service, report).keepUp(stop.signal);
  service.onClose(async () => {
    stop.abort();
    await scrubbing;
    await served.watcher?.close();
    await Promise.all([pipeline.close(), keepingUp]);
  });
  const reconfigure = async (next: Config): Promise<void> => {
    const needsWatcher = !watchAlike(service.config.routines, next.routines);
    if (needsWatcher) {
      makeFolders(next);
      const watcher = watcherFor(next);
      // The old one goes on while the new one's thread loads, so that files go unwatched for only a moment.
      await watcher?.scanner.ready();
      await served.watcher?.close();
      served.watcher = watcher;
    }
    service.config = next;
    upkeep.keepFilesDays = next.keepFilesDays;
    pipeline.setRoutines(next.routines);
    queue?.setRoutines(next.routines);
    metrics.addRoutines(next.routines);
    if (needsWatcher) serving.scanned = watch();
  };
  noteServing(service, served);
  pipeline.scheduler.resume();
  const serving: Serving = { pipeline, scanned: watch(), reconfigure };
  return serving;
}
