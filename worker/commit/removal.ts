import type { Contribution } from "../../storage/catalog/contributions.ts";
import { deleteTable, tableRow } from "../../storage/catalog/tables.ts";
import type { Staging } from "../../storage/processes/presence.ts";
import { RowChange } from "../../storage/rows/change.ts";
import type { Store } from "../../storage/store.ts";

/** Takes sources' rows out of tables. A table that was made for one file goes with them. */
export class Removal {
  readonly #store: Store;
  readonly #changes = new Map<string, RowChange | undefined>();

  constructor(store: Store, contributions: readonly Contribution[]) {
    this.#store = store;
    const sourceIds = [...new Set(contributions.map(({ sourceId }) => sourceId))];
    for (const tableId of new Set(contributions.map((each) => each.tableId))) {
      const table = tableId === null ? undefined : tableRow(store.catalog, tableId);
      if (!table) continue;
      const isShared = table.target_name !== null;
      this.#changes.set(
        table.id,
        isShared ? new RowChange(store, JSON.parse(table.columns), sourceIds, []) : undefined,
      );
    }
  }

  async plan(staging: Staging, signal?: AbortSignal): Promise<void> {
    for (const [tableId, change] of this.#changes) await change?.plan(tableId, staging, signal);
  }

  /** Call it inside a commit that has found the contributions unchanged. */
  apply(): void {
    for (const [tableId, change] of this.#changes) {
      if (change) change.apply(tableId);
      else deleteTable(this.#store.catalog, tableId);
    }
  }
}
