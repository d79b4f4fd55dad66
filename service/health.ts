import { statfsSync } from "node:fs";
import { changeMark } from "../storage/catalog/changes.ts";
import type { Service } from "./service.ts";
import { servingOf } from "./serving.ts";

/** With less than this, the next file of any size may not fit. */
const LEAST_FREE_BYTES = 16 << 20;

export interface Health {
  /** `degraded` still answers queries, and takes up its work again by itself. */
  status: "ok" | "degraded" | "failing";
  checks: Record<string, boolean>;
}

export function freeBytes({ store }: Service): number {
  const { bavail, bsize } = statfsSync(store.directory);
  return bavail * bsize;
}

function holds(check: () => boolean): boolean {
  try {
    return check();
  } catch {
    return false;
  }
}

/** It names no path and no file, so anybody may see it. */
export function healthOf(service: Service): Health {
  const { watcher, queue } = servingOf(service) ?? {};
  const checks = {
    catalog: holds(() => changeMark(service.store.catalog) >= 0),
    disk: holds(() => freeBytes(service) >= LEAST_FREE_BYTES),
    ...(watcher && { folders: watcher.hasAllFolders }),
    ...(queue && { redis: queue.workerCount !== undefined, workers: Boolean(queue.workerCount) }),
  };
  return { status: !checks.catalog ? "failing" : Object.values(checks).every(Boolean) ? "ok" : "degraded", checks };
}
