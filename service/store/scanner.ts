import { join } from "node:path";
import { ThreadPool } from "../../runtime/threads.ts";
import type { ScanTask } from "../../storage/catalog/scan-thread.ts";
import { CATALOG_FILE } from "../../storage/store.ts";
import { restoreUserError } from "../../table/errors.ts";
import { perService } from "../per-service.ts";

export interface Scanner {
  /** `values` are bound by name. A statement that begins its WHERE with `wanted() AND` stops when `signal` fires. */
  all<Row>(sql: string, values: Record<string, unknown>, signal?: AbortSignal): Promise<Row[]>;
  close(): Promise<void>;
}

/** Runs the SELECTs that hold a `linqCondition`. They may read the whole catalog, so they run beside the main thread. */
export const scannerOf = perService(({ store }): Scanner => {
  const path = join(store.directory, CATALOG_FILE);
  const threads = new ThreadPool<ScanTask, never[]>("#scan-thread", restoreUserError);
  return { all: (sql, values, signal) => threads.run({ path, sql, values }, signal), close: () => threads.close() };
});
