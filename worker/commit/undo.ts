import { Gate } from "../../runtime/gate.ts";
import { contributionsOf } from "../../storage/catalog/contributions.ts";
import type { Owner } from "../../storage/catalog/queue.ts";
import { hasResults, removeResultsOf } from "../../storage/catalog/results.ts";
import { markUndone } from "../../storage/catalog/runs.ts";
import { rerunSource, sourcesRelyingOn, withdrawSource } from "../../storage/catalog/sources.ts";
import { commitPlanned, type PlannedWrite, Stale } from "../../storage/commit.ts";
import type { Store } from "../../storage/store.ts";
import { Removal } from "./removal.ts";
import { rereadOutdated } from "./spelling.ts";

export interface Withdrawal {
  rowCount: number;
  tableIds: string[];
  /** Sources that had skipped some of these rows as duplicates, or had been read by what these showed. They are queued. */
  rerunIds: number[];
}

function withdrawalOf(store: Store, id: number, owner: Owner): PlannedWrite<Withdrawal | undefined> {
  const { catalog } = store;
  const contributions = contributionsOf(catalog, id);
  const stored = contributions.filter(({ tableId }) => tableId !== null);
  const removal = new Removal(store, stored);
  const apply = (): Withdrawal | undefined => {
    if (JSON.stringify(contributionsOf(catalog, id)) !== JSON.stringify(contributions)) throw new Stale();
    if (stored.length === 0 && !hasResults(catalog, id)) return undefined;
    const relying = sourcesRelyingOn(catalog, id);
    removeResultsOf(catalog, id);
    removal.apply();
    withdrawSource(catalog, id);
    markUndone(catalog, id);
    for (const source of relying) rerunSource(catalog, source, owner);
    const rowCount = stored.reduce((sum, each) => sum + each.rowCount, 0);
    const tableIds = [...new Set(stored.map(({ tableId }) => tableId as string))];
    return { rowCount, tableIds, rerunIds: [...relying.map((source) => source.id), ...rereadOutdated(catalog, owner)] };
  };
  return { plan: (staging, signal) => removal.plan(staging, signal), apply };
}

/** Takes a source's rows and test results back in one commit, and keeps its later versions out. Undefined if it has none published. */
export function withdraw(store: Store, sourceId: () => number, owner: Owner): Promise<Withdrawal | undefined> {
  const staging = store.staging();
  const prepare = (): PlannedWrite<Withdrawal | undefined> => withdrawalOf(store, sourceId(), owner);
  return commitPlanned(store, prepare, { staging, gate: new Gate(1) }).finally(staging.release);
}
