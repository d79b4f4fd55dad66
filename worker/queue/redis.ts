import { setTimeout as delay } from "node:timers/promises";
import { Redis, type RedisOptions } from "ioredis";
import { codeOf, messageOf } from "../../runtime/system-error.ts";
import { KEY_PREFIX, probeKey } from "./names.ts";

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

export function databaseOf({ options }: Redis): number {
  return options.db ?? 0;
}

/** Rejects if Redis answers but would not take a job: it is full, or a replica, or the user may not write or run scripts. */
export async function probe(redis: Redis, id: string): Promise<void> {
  await redis.eval("return redis.call('SET', KEYS[1], 1, 'PX', 1000)", 1, probeKey(id));
}

export function describeRefusal(redis: Redis, error: unknown): string {
  // An error inside a script ends with the script's hash and line.
  const why = codeOf(error) ?? messageOf(error).replace(/\.?(?: script: .*)?$/s, "");
  const fix = /\bOOM\b/.test(why)
    ? " It is full: raise its maxmemory, or free some."
    : /\bNOPERM\b|can't access/.test(why)
      ? ` Its user needs keys and channels: ACL SETUSER NAME ~${KEY_PREFIX}:* &${KEY_PREFIX}:* +@all`
      : "";
  return `Redis at ${addressOf(redis)} cannot be used (${why}), so runs wait.${fix}`;
}

/** Never rejects. */
export async function briefly(closing: Promise<unknown>): Promise<void> {
  const done = new AbortController();
  await Promise.race([closing, delay(CLOSING_MS, undefined, { signal: done.signal })]).catch(() => {});
  done.abort();
}
