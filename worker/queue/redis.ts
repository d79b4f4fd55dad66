import { setTimeout as delay } from "node:timers/promises";
import { Redis, type RedisOptions } from "ioredis";

const RECONNECT_MS = 250;
/** Closing waits for Redis's answers, and there may be none. */
const CLOSING_MS = 1_000;

/**
 * A connection that comes back by itself until `closed` aborts. That also ends the copies that BullMQ makes of it.
 * Its commands wait while Redis is away, unless `options` say otherwise.
 */
export function connect(
  url: string,
  closed: AbortSignal,
  options: Pick<RedisOptions, "commandTimeout" | "enableOfflineQueue"> = {},
): Redis {
  const redis = new Redis(url, {
    maxRetriesPerRequest: null,
    retryStrategy: () => (closed.aborted ? null : RECONNECT_MS),
    disconnectTimeout: RECONNECT_MS,
    ...options,
  });
  closed.addEventListener("abort", () => redis.disconnect());
  return redis.on("error", () => {});
}

/** For messages: the URL may hold a password. */
export function addressOf({ options }: Redis): string {
  return `${options.host}:${options.port}`;
}

/** Never rejects. */
export async function briefly(closing: Promise<unknown>): Promise<void> {
  const done = new AbortController();
  await Promise.race([closing, delay(CLOSING_MS, undefined, { signal: done.signal })]).catch(() => {});
  done.abort();
}
