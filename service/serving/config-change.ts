// What a changed config means for a running `serve`.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Config } from "../../config/config.ts";
import { CATALOG_FILE } from "../../storage/store.ts";
import { describeFault, quote, UserError } from "../../table/errors.ts";
import { pendingRenames } from "../routines/renaming.ts";
import { findRepeats } from "../routines/storing-again.ts";
import type { Service } from "../service.ts";

/**
 * At a start there is no earlier config to keep, so a routine that would store files again does not watch its folder,
 * and all else goes ahead. Gives what to tell the user of that.
 */
export async function holdBackRepeats(service: Service): Promise<string | undefined> {
  const { config } = service;
  if (!existsSync(join(config.dataDir, CATALOG_FILE))) return undefined;
  const faults = await findRepeats(service.store.catalog, config.routines);
  if (faults.size === 0) return undefined;
  const routines = config.routines.map((each) => (faults.has(each.name) ? { ...each, watch: undefined } : each));
  service.config = { ...config, routines };
  return [...faults.values()].map((fault) => `${describeFault(fault)} Until then it watches nothing.`).join("\n");
}

/** Throws a `UserError` for a config that is valid, but must not be taken in passing. */
export async function checkChange({ config, store }: Service, next: Config): Promise<void> {
  if (next.dataDir !== config.dataDir) {
    throw new UserError({
      problem: `dataDir has changed to ${next.dataDir}. A new store there would take every watched file again`,
      fix: "Stop serve, move the data folder if you want to keep its tables, and start it again.",
    });
  }
  const [fault] = (await findRepeats(store.catalog, next.routines)).values();
  if (fault) throw new UserError(fault);
}

/** Whether the server and the queue must be closed and opened again. Only then is no run under way for a rename. */
export function needsReopening({ config, store }: Service, next: Config): boolean {
  const isNewName = next.routines.some(({ renamedFrom }) => config.routines.some(({ name }) => name === renamedFrom));
  const isConnectedAlike = isDeepStrictEqual(config.http, next.http) && config.redisUrl === next.redisUrl;
  return !isConnectedAlike || isNewName || pendingRenames(store, next).length > 0;
}

/** A sentence for each routine that now reads its files in another way. */
export function describeRevisions(before: Config, next: Config): string[] {
  return next.routines.flatMap(({ name, revision }) => {
    if (!before.routines.some((old) => old.name === name && old.revision !== revision)) return [];
    const word = /^[\w.-]+$/.test(name) ? name : quote(name);
    return `Stored files stay as they are: \`tabledrop retry --routine ${word}\` reads them again.`;
  });
}
