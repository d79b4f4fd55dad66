import { join } from "node:path";
import type { Config, Routine } from "../../config/config.ts";
import { hasHistory, renameRoutine } from "../../storage/catalog/routines.ts";
import { tryLock } from "../../storage/processes/lock.ts";
import { SERVE_LOCK, type Store } from "../../storage/store.ts";
import { quote, UserError } from "../../table/errors.ts";
import type { Report } from "../../worker/events.ts";
import type { Service } from "../service.ts";

type Renamed = Routine & { renamedFrom: string };

/** The routines whose `renamedFrom` the store has yet to follow. */
export function pendingRenames({ catalog }: Store, { routines }: Config): Renamed[] {
  return routines.filter(
    (each): each is Renamed => each.renamedFrom !== undefined && hasHistory(catalog, each.renamedFrom),
  );
}

/** The caller holds the lock of `serve`, and has not begun any run. */
export function applyRenames({ store, config }: Service, report: Report): void {
  for (const { name, renamedFrom, recipe } of pendingRenames(store, config)) {
    // An appending table is called after its routine by default, and must go on under the new name.
    const isStillUsed = config.routines.some((each) => each.recipe.table?.name === renamedFrom);
    renameRoutine(store.catalog, renamedFrom, name, recipe.table?.name === name && !isStillUsed);
    const message = `The routine ${quote(name)} has taken over the files and tables of ${quote(renamedFrom)}.`;
    report({ kind: "notice", message });
  }
}

/** For a command, which must not rename a routine under a `serve` that still uses the old name. */
export function followRenames(service: Service, report: Report = () => {}): void {
  if (service.config.routines.every(({ renamedFrom }) => renamedFrom === undefined)) return;
  const [pending] = pendingRenames(service.store, service.config);
  if (!pending) return;
  using lock = tryLock(join(service.store.directory, SERVE_LOCK));
  if (!lock) {
    throw new UserError({
      kind: "conflict",
      problem: `The running serve still has the routine ${quote(pending.renamedFrom)}`,
      fix: "Try again when it has taken this config. Its log says if it cannot.",
    });
  }
  applyRenames(service, report);
}
