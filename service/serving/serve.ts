import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { clearWaiting } from "../../storage/catalog/waiting.ts";
import { tryLock } from "../../storage/processes/lock.ts";
import { SERVE_LOCK } from "../../storage/store.ts";
import { UserError } from "../../table/errors.ts";
import type { Report } from "../../worker/events.ts";
import { openPipeline, type Pipeline } from "../../worker/pipeline.ts";
import { QueueDispatcher } from "../../worker/queue/dispatcher.ts";
import { localDispatcher } from "../../worker/runs/dispatcher.ts";
import { Upkeep } from "../../worker/upkeep.ts";
import { watchedFolders } from "../../worker/watch/folders.ts";
import { standardTiming, type TimingRule } from "../../worker/watch/timing.ts";
import { Watcher } from "../../worker/watch/watcher.ts";
import type { Service } from "../service.ts";
import { Scrubber } from "../store/scrub.ts";
import { metricsOf } from "./metrics.ts";
import { noteServing } from "./state.ts";

export type { Landing, Report, WorkEvent } from "../../worker/events.ts";

export interface ServeOptions {
  report?: Report;
  /** Default: one for each core. */
  threads?: number;
  timing?: TimingRule;
}

export interface Serving {
  /** The folders to drop files into. */
  folders: string[];
  pipeline: Pipeline;
  /** Resolves when every folder has been listed once. */
  scanned: Promise<void>;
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
  service.onClose(lock.release);
  const folders = watchedFolders(config.routines);
  for (const folder of folders) {
    try {
      mkdirSync(folder, { recursive: true });
    } catch {
      // It may be on a network drive that is not mounted yet. The watcher reports that, and keeps trying.
    }
  }
  const metrics = metricsOf(service);
  const report: Report = (event) => {
    metrics.observe(event);
    tell(event);
  };
  const { redisUrl, routines } = config;
  const queue = redisUrl === undefined ? undefined : new QueueDispatcher(redisUrl, store, routines, report);
  const pipeline = openPipeline(store, config, queue ?? localDispatcher(threads), null, report);
  // What an earlier `serve` held back may no longer be there, or be watched.
  clearWaiting(store.catalog);
  const watcher = folders.length === 0 ? undefined : new Watcher(store, config.routines, pipeline, timing, report);
  const stop = new AbortController();
  const upkeep = new Upkeep(store, report, true, config.keepFilesDays).keepUp(stop.signal);
  const scrubbing = new Scrubber(service, report).keepUp(stop.signal);
  service.onClose(async () => {
    stop.abort();
    await scrubbing;
    await watcher?.close();
    await Promise.all([pipeline.close(), upkeep]);
  });
  noteServing(service, { scheduler: pipeline.scheduler, watcher, queue });
  pipeline.scheduler.resume();
  return { folders, pipeline, scanned: watcher?.start() ?? Promise.resolve() };
}
