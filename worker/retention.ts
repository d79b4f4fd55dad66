import { setImmediate as breathe } from "node:timers/promises";
import type { Routine } from "../config/config.ts";
import { messageOf } from "../runtime/system-error.ts";
import type { Contribution } from "../storage/catalog/contributions.ts";
import { expiredSources, isExpired, isSpentTable, markExpired } from "../storage/catalog/expiry.ts";
import type { Owner } from "../storage/catalog/queue.ts";
import type { Store } from "../storage/store.ts";
import { counted, quote } from "../table/errors.ts";
import { withdrawAll } from "./commit/undo.ts";
import type { Report } from "./events.ts";
import { repeat } from "./repeat.ts";

const DAY_MS = 86_400_000;
const POLL_MS = 500;
/** One commit's worth, so that new files do not wait long. */
const SOURCES_AT_ONCE = 500;
/** Taking one file out of an appending table rewrites a segment, so files are gathered for this part of their time. */
const LATENESS = 0.01;
const MOST_LATENESS_MS = 3_600_000;

export interface Retention {
  store: Store;
  /** Gets the runs of files that had skipped the expired rows as duplicates. */
  owner: Owner;
  report: Report;
}

/** Lets go of the rows that are older than the routine's `keepRowsDays`. Never rejects. */
export async function expireRows(retention: Retention, routine: Routine, signal?: AbortSignal): Promise<void> {
  const { store, report } = retention;
  const { name, keepRowsDays: days } = routine;
  if (days === undefined) return;
  const before = Date.now() - days * DAY_MS;
  let [fileCount, rowCount] = [0, 0];
  try {
    for (let afterId: number | undefined = 0; afterId !== undefined && !signal?.aborted; await breathe()) {
      const { ids, lastId } = expiredSources(store.catalog, { routine: name, before, afterId, most: SOURCES_AT_ONCE });
      if (ids.length > 0) rowCount += await withdrawExpired(retention, routine, ids, before, signal);
      fileCount += ids.length;
      afterId = lastId;
    }
  } catch (error) {
    const message = `Letting old rows of ${quote(name)} go failed: ${messageOf(error)}`;
    if (!signal?.aborted) report({ kind: "trouble", message });
  }
  if (fileCount === 0) return;
  const what = `${counted(rowCount, "row")} of ${counted(fileCount, "file")}`;
  report({ kind: "notice", message: `Expired ${what}: the routine ${quote(name)} has keepRowsDays ${days}.` });
}

/** A routine is looked at as soon as it is new or has changed. */
export function keepExpiringRows(
  retention: Retention,
  routines: () => readonly Routine[],
  signal: AbortSignal,
): Promise<void> {
  const dueAt = new WeakMap<Routine, number>();
  const expireDue = async (): Promise<number> => {
    for (const routine of routines()) {
      if (routine.keepRowsDays === undefined || performance.now() < (dueAt.get(routine) ?? 0)) continue;
      await expireRows(retention, routine, signal);
      dueAt.set(routine, performance.now() + Math.min(MOST_LATENESS_MS, routine.keepRowsDays * DAY_MS * LATENESS));
    }
    return POLL_MS;
  };
  return repeat(expireDue, POLL_MS, signal);
}

/** Gives the number of rows that went. */
async function withdrawExpired(
  { store, owner }: Retention,
  { keepRowsDays, recipe }: Routine,
  ids: number[],
  before: number,
  signal?: AbortSignal,
): Promise<number> {
  const { catalog } = store;
  const message = `Its rows have expired, because keepRowsDays is ${keepRowsDays}.`;
  const how = {
    // A file may have changed since it was found to be old.
    sourceIds: () => ids.filter((id) => isExpired(catalog, id, before)),
    hasMore: () => false,
    conclude: (id: number, had: Contribution[]) => markExpired(catalog, id, had, message),
  };
  const { rowCount = 0, tableIds = [] } = (await withdrawAll(store, how, owner, signal)) ?? {};
  // A table for each day or lot would otherwise stay for ever, empty.
  catalog.write(() => {
    for (const id of tableIds) if (isSpentTable(catalog, id, recipe.table?.name ?? "")) store.deleteTable(id);
  });
  return rowCount;
}
