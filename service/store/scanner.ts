import { join } from "node:path";
import { ThreadPool } from "../../runtime/threads.ts";
import type { Scan } from "../../storage/catalog/page-token.ts";
import type { ScanTask } from "../../storage/catalog/scan-thread.ts";
import { CATALOG_FILE } from "../../storage/store.ts";
import { restoreUserError } from "../../table/errors.ts";
import { perService } from "../per-service.ts";
import type { Service } from "../service.ts";

const threadsOf = perService(() => new ThreadPool<ScanTask, never[]>("#scan-thread", restoreUserError));

/**
 * Runs SELECTs that may read the whole catalog, such as those with a `linqCondition`, beside the main thread. One that
 * begins its WHERE with `wanted() AND` stops when `signal` fires.
 */
export function scanning(service: Service, signal?: AbortSignal): Scan {
  const path = join(service.store.directory, CATALOG_FILE);
  return (sql, values) => threadsOf(service).run({ path, sql, values }, signal);
}
