import { type Contribution, contributionsOf } from "../../storage/catalog/contributions.ts";
import type { Owner } from "../../storage/catalog/queue.ts";
import { hasResults, removeResultsOf } from "../../storage/catalog/results.ts";
import { markUndone } from "../../storage/catalog/runs.ts";
import { rerunSource, sourcesRelyingOn, withdrawSource } from "../../storage/catalog/sources.ts";
import { commitPlanned, type PlannedWrite, Stale } from "../../storage/commit.ts";
import type { Store } from "../../storage/store.ts";
import { removalOf } from "./removal.ts";
import { rereadOutdated } from "./spelling.ts";

export interface Withdrawal {
  rowCount: number;
  tableIds: string[];
  /** Sources that had skipped some of these rows as duplicates, or had been read by what these showed. They are queued. */
  rerunIds: number[];
}

/** What it means for the sources, besides the loss of their rows. */
export interface Withdrawing {
  /** Asked at each try, inside the commit too. */
  sourceIds(): number[];
  /** Whether there is anything to take back, although the source has no rows. */
  hasMore(sourceId: number): boolean;
  /** Runs inside the commit, once the rows are gone. `before` are the contributions that the source had. */
  conclude(sourceId: number, before: Contribution[]): void;
}

function withdrawalOf(store: Store, how: Withdrawing, owner: Owner): PlannedWrite<Withdrawal | undefined> {
  const { catalog } = store;
  const read = (): [number, Contribution[]][] => how.sourceIds().map((id) => [id, contributionsOf(catalog, id)]);
  const sources = new Map(read());
  const ids = [...sources.keys()];
  const stored = [...sources.values()].flat().filter(({ tableId }) => tableId !== null);
  const removal = removalOf(store, stored);
  const apply = (): Withdrawal | undefined => {
    if (JSON.stringify(read()) !== JSON.stringify([...sources])) throw new Stale();
    if (stored.length === 0 && !ids.some(how.hasMore)) return undefined;
    const relying = sourcesRelyingOn(catalog, ids);
    removal.apply();
    for (const [id, before] of sources) {
      how.conclude(id, before);
      markUndone(catalog, id);
    }
    for (const source of relying) rerunSource(catalog, source, owner);
    const rowCount = stored.reduce((sum, each) => sum + each.rowCount, 0);
    const tableIds = [...new Set(stored.map(({ tableId }) => tableId as string))];
    return { rowCount, tableIds, rerunIds: [...relying.map(({ id }) => id), ...rereadOutdated(catalog, owner)] };
  };
  return { plan: removal.plan, apply };
}

/** Takes sources' rows back in one commit. Undefined if they have nothing published. */
export async function withdrawAll(
  store: Store,
  how: Withdrawing,
  owner: Owner,
  signal?: AbortSignal,
): Promise<Withdrawal | undefined> {
  using staging = store.staging();
  return await commitPlanned(store, () => withdrawalOf(store, how, owner), { staging, signal });
}

/** Takes a source's rows and test results back, and keeps its later versions out. */
export function withdraw(store: Store, sourceId: () => number, owner: Owner): Promise<Withdrawal | undefined> {
  const { catalog } = store;
  const conclude = (id: number): void => {
    removeResultsOf(catalog, id);
    withdrawSource(catalog, id);
  };
  return withdrawAll(
    store,
    { sourceIds: () => [sourceId()], hasMore: (id) => hasResults(catalog, id), conclude },
    owner,
  );
}
