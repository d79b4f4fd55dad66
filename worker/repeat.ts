import { setTimeout as delay } from "node:timers/promises";

/** Runs `task` after `firstMs`, then after each pause that it asks for, until `signal` aborts. */
export async function repeat(task: () => Promise<number>, firstMs: number, signal: AbortSignal): Promise<void> {
  for (let pause = firstMs; ; pause = await task()) {
    await delay(pause, undefined, { signal }).catch(() => {});
    if (signal.aborted) return;
  }
}
