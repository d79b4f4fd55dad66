import { opendir, unlink } from "node:fs/promises";
import { join } from "node:path";
import { Gate } from "../../runtime/gate.ts";
import { codeOf } from "../../runtime/system-error.ts";
import { type Folder, forgetGarbage, garbageMark, isKnownFile, listGarbage } from "../catalog/garbage.ts";
import { isStoreName } from "../processes/presence.ts";
import type { Store } from "../store.ts";

const SWEPT_AT_ONCE = 1_000;
/** Enough to keep the disk busy, and few enough that a sync does not wait long behind them. */
const DELETED_AT_ONCE = 16;

/** Windows refuses to delete a file that a program has open. It is tried again at the next sweep. */
async function tryRemove(path: string): Promise<boolean> {
  return unlink(path).then(
    () => true,
    (error) => codeOf(error) === "ENOENT",
  );
}

/** Deletes the retired files that no lease covers. */
export async function sweepGarbage(store: Store): Promise<void> {
  const { catalog } = store;
  // Read before the leases: a reader whose lease is not seen below has started after these files were retired.
  const retired = garbageMark(catalog);
  if (listGarbage(catalog, retired, 1).length === 0) return;
  const upTo = Math.min(retired, store.presence.oldestLease());
  const gate = new Gate(DELETED_AT_ONCE);
  for (;;) {
    const listed = listGarbage(catalog, upTo, SWEPT_AT_ONCE);
    const areGone = await Promise.all(
      listed.map(({ folder, name }) => gate.pass(() => tryRemove(join(store.directory, folder, name)))),
    );
    const swept = listed.filter((_, at) => areGone[at]);
    if (swept.length === 0) return;
    forgetGarbage(catalog, swept);
  }
}

/** Deletes the files of attempts that never reached a commit. It lists both folders, so it is not for every run. */
export async function sweepOrphans(store: Store, signal?: AbortSignal): Promise<void> {
  const alive = new Map<string, boolean>();
  const isAlive = (owner: string): boolean => {
    if (!alive.has(owner)) alive.set(owner, store.presence.isAlive(owner));
    return alive.get(owner) as boolean;
  };
  for (const folder of ["segments", "files"] satisfies Folder[]) {
    for await (const { name } of await opendir(join(store.directory, folder), { bufferSize: 256 })) {
      if (signal?.aborted) return;
      // In this order: once a file's writer is known to be done with it, the catalog's answer is final.
      if (!isStoreName(name) || store.presence.isStaged(name, isAlive)) continue;
      if (!isKnownFile(store.catalog, folder, name)) await tryRemove(join(store.directory, folder, name));
    }
  }
}
