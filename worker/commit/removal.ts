import type { Contribution } from "../../storage/catalog/contributions.ts";
import { deleteTable, tableRow } from "../../storage/catalog/tables.ts";
import type { PlannedWrite } from "../../storage/commit.ts";
import { RowChange } from "../../storage/rows/change.ts";
import type { Store } from "../../storage/store.ts";

/**
 * Takes sources' rows out of tables. A table that was made for one file goes with them. Apply it inside a commit that
 * has found the contributions unchanged.
 */
export function removalOf(store: Store, contributions: readonly Contribution[]): PlannedWrite<void> {
  const sourceIds = [...new Set(contributions.map(({ sourceId }) => sourceId))];
  const changes = new Map<string, RowChange | undefined>();
  for (const tableId of new Set(contributions.map((each) => each.tableId))) {
    const table = tableId === null ? undefined : tableRow(store.catalog, tableId);
    if (!table) continue;
    const isShared = table.target_name !== null;
    changes.set(table.id, isShared ? new RowChange(store, JSON.parse(table.columns), sourceIds, []) : undefined);
  }
  return {
    async plan(staging, signal) {
      for (const [tableId, change] of changes) await change?.plan(tableId, staging, signal);
    },
    apply() {
      for (const [tableId, change] of changes) {
        if (change) change.apply(tableId);
        else deleteTable(store.catalog, tableId);
      }
    },
  };
}
