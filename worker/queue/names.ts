// What a store's queues and channels are called in Redis.
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Routine } from "../../config/config.ts";
import type { Capacity, Pool } from "../runs/dispatcher.ts";

export const KEY_PREFIX = "tabledrop";
export const VERSION: string = createRequire(import.meta.url)("#package").version;

/**
 * What `serve` tells its workers, through a file in the store. The id is new at each start, so a copy of a store never
 * shares the original's queues, and no job outlives the process that wanted it.
 */
export interface Notice {
  id: string;
  version: string;
  /** The number of Redis's database. */
  database: number;
  revisions: [routine: string, revision: string][];
}

function noticePath(dataDir: string): string {
  return join(dataDir, "processes", "queue.json");
}

export function postNotice(dataDir: string, id: string, database: number, routines: readonly Routine[]): void {
  const revisions = routines.map(({ name, revision }): [string, string] => [name, revision]);
  const notice: Notice = { id, version: VERSION, database, revisions };
  const path = noticePath(dataDir);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, JSON.stringify(notice));
  renameSync(`${path}.new`, path);
}

export function readNotice(dataDir: string): Promise<Notice | undefined> {
  return readFile(noticePath(dataDir), "utf8")
    .then((text) => JSON.parse(text))
    .catch(() => undefined);
}

export function queueName(id: string, pool: Pool): string {
  return `${id}-${pool}`;
}

/** Is written only to see whether Redis takes writes. */
export function probeKey(id: string): string {
  return `${KEY_PREFIX}:${id}:probe`;
}

/** Carries the ids of jobs that are no longer wanted. */
export function cancelChannel(id: string): string {
  return `${KEY_PREFIX}:${id}:cancel`;
}

export interface Member {
  name: string;
  /** Channels are shared by all of a Redis's databases, but queues are not. */
  database: number;
  capacity: Capacity;
}

/** A worker shows that it is there by listening to this. Redis forgets it as soon as its process dies. */
export function memberChannel(id: string, { name, database, capacity }: Member): string {
  return `${KEY_PREFIX}:${id}:worker:${database}:${capacity.small}:${capacity.large}:${capacity.slow}:${name}`;
}

export function memberPattern(id: string): string {
  return `${KEY_PREFIX}:${id}:worker:*`;
}

export function memberOf(channel: string): Member {
  const fields = channel.split(":").slice(3);
  const [database, small, large, slow] = fields.map(Number);
  return { name: fields.slice(4).join(":"), database, capacity: { small, large, slow } };
}
