import { sweepGarbage } from "../../storage/upkeep/sweep.ts";
import type { Table } from "../../table/stored.ts";
import type { Service } from "../service.ts";

/** Deletes a table, by id or name, and frees its space once nobody reads it. Its stored files stay, for `retry`. */
export async function deleteTable({ store }: Service, reference: string): Promise<Table> {
  const table = store.findTable(reference);
  store.deleteTable(table.id);
  await sweepGarbage(store);
  return table;
}
