// pm2 and systemd may send their signal to every process of a service, so a program that we started can end by it.
import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";

/** The code of the error for work that ended because this process is stopping. */
export const STOPPING = "STOPPING";
/** A child may get its signal first, and be gone before this process has heard its own. */
const SIGNAL_LAG_MS = 100;

const controller = new AbortController();

/** Aborts once this process has been asked to stop. */
export const stopping: AbortSignal = controller.signal;
setMaxListeners(0, stopping);

export function noteStopping(): void {
  controller.abort(Object.assign(new Error("Tabledrop was stopping"), { code: STOPPING }));
}

/** Call it when a child process has failed. It throws if a stop of the whole service may be the reason. */
export async function throwIfStopping(): Promise<void> {
  await delay(SIGNAL_LAG_MS, undefined, { signal: stopping }).catch(() => {});
  stopping.throwIfAborted();
}
