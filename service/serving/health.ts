import { orNothing } from "../../runtime/system-error.ts";
import { changeMark } from "../../storage/catalog/changes.ts";
import { hasRoom } from "../../storage/disk/reserve.ts";
import type { Service } from "../service.ts";
import { servingOf } from "./state.ts";

export interface Health {
  /** `degraded` still answers queries, and takes up its work again by itself. */
  status: "ok" | "degraded" | "failing";
  checks: Record<string, boolean>;
}

function holds(check: () => boolean): boolean {
  return orNothing(check) ?? false;
}

/** It names no path and no file, so anybody may see it. */
export function healthOf(service: Service): Health {
  const serving = servingOf(service);
  const queue = serving?.queue;
  const checks = {
    catalog: holds(() => changeMark(service.store.catalog) >= 0),
    disk: holds(() => hasRoom(service.store.directory)),
    segments: holds(() => service.store.checks.damaged.length === 0),
    ...(serving && { folders: serving.watcher?.hasAllFolders ?? true, config: serving.configError === undefined }),
    ...(queue && { redis: queue.workerCount !== undefined, workers: queue.hasWorkers }),
  };
  return { status: !checks.catalog ? "failing" : Object.values(checks).every(Boolean) ? "ok" : "degraded", checks };
}
