import { UserError } from "../../table/errors.ts";
import type { Report } from "../../worker/events.ts";
import { readNotice } from "../../worker/queue/names.ts";
import { Shift } from "../../worker/queue/shift.ts";
import { repeat } from "../../worker/repeat.ts";
import { localDispatcher } from "../../worker/runs/dispatcher.ts";
import type { Service } from "../service.ts";

export const DEFAULT_STALL_MS = 15_000;
const POLL_MS = 200;
/** How long running jobs may go on after a stop. */
const GRACE_MS = 5_000;

export interface WorkerOptions {
  report?: Report;
  /** Default: one for each core. */
  threads?: number;
  /** How long this worker may be silent before its jobs go to another. */
  stallMs?: number;
}

/** Does the jobs of whichever `serve` has the store, until the service is closed. It never opens the catalog. */
export function work(
  service: Service,
  { report = () => {}, threads, stallMs = DEFAULT_STALL_MS }: WorkerOptions = {},
): void {
  const { redisUrl: url, dataDir } = service.config;
  if (url === undefined) {
    throw new UserError({
      problem: "A worker gets its jobs from Redis, and none is set",
      fix: "Set TABLEDROP_REDIS_URL or redisUrl, for serve too. Without Redis, serve does the jobs itself.",
    });
  }
  const dispatcher = localDispatcher(threads, { isService: true });
  const stop = new AbortController();
  let shift: Shift | undefined;
  let hasSaidWaiting = false;
  const followServe = async (): Promise<number> => {
    const notice = await readNotice(dataDir);
    if (!notice && !hasSaidWaiting) {
      const message = `Waiting for a \`tabledrop serve\` that uses Redis and the data folder ${dataDir}.`;
      report({ kind: "trouble", message });
    }
    hasSaidWaiting = !notice;
    if (!notice) return POLL_MS;
    if (notice.id !== shift?.id) {
      await shift?.end(0);
      shift = new Shift({ dataDir, url, dispatcher, stallMs, report }, service.config.routines, notice);
    }
    shift.update(service.config.routines, notice);
    return POLL_MS;
  };
  const following = repeat(followServe, 0, stop.signal);
  service.onClose(async () => {
    stop.abort();
    await following;
    await shift?.end(GRACE_MS);
    await dispatcher.close();
  });
}
