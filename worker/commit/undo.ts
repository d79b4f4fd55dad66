import { contributionsOf, sourcesRelyingOn } from "../../storage/catalog/contributions.ts";
import type { Owner } from "../../storage/catalog/queue.ts";
import { deleteResult, resultOfSource } from "../../storage/catalog/results.ts";
import { markUndone } from "../../storage/catalog/runs.ts";
import { rerunSource, withdrawSource } from "../../storage/catalog/sources.ts";
import { Stale } from "../../storage/commit.ts";
import type { Store } from "../../storage/store.ts";
import { Removal } from "./removal.ts";

export interface Withdrawal {
  rowCount: number;
  tableIds: string[];
  /** Sources that had skipped some of these rows as duplicates, and are queued to bring their own. */
  rerunIds: number[];
}

/** Takes a source's rows and test result back in one commit, and keeps its later versions out. Undefined if it has none published. */
export async function withdraw(store: Store, sourceId: () => number, owner: Owner): Promise<Withdrawal | undefined> {
  const { catalog } = store;
  for (;;) {
    const id = sourceId();
    const contributions = contributionsOf(catalog, id);
    const tableIds = [...new Set(contributions.flatMap(({ tableId }) => tableId ?? []))];
    if (tableIds.length === 0 && !resultOfSource(catalog, id)) return undefined;
    const staging = store.staging();
    try {
      const removal = new Removal(store, contributions);
      await removal.plan(staging);
      return await store.commit(() => {
        if (JSON.stringify(contributionsOf(catalog, id)) !== JSON.stringify(contributions)) throw new Stale();
        const relying = sourcesRelyingOn(catalog, id);
        removal.apply();
        withdrawSource(catalog, id);
        markUndone(catalog, id);
        const result = resultOfSource(catalog, id);
        if (result) deleteResult(catalog, result);
        for (const source of relying) rerunSource(catalog, source, owner);
        const rowCount = contributions.reduce((sum, each) => sum + (each.tableId === null ? 0 : each.rowCount), 0);
        return { rowCount, tableIds, rerunIds: relying.map((source) => source.id) };
      });
    } catch (error) {
      staging.abandon();
      if (!(error instanceof Stale)) throw error;
    } finally {
      staging.release();
    }
  }
}
