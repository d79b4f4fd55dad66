import { isDiskFull } from "../../runtime/system-error.ts";
import { modifyTable as applyChanges, type TableChanges } from "../../storage/catalog/edits.ts";
import { createTable as insertTable } from "../../storage/catalog/tables.ts";
import type { Column, Properties } from "../../table/schema.ts";
import type { Service } from "../service.ts";

export { DEFAULT_WORKSPACE } from "../../storage/catalog/schema.ts";

export interface TableDefinition {
  columns: (Pick<Column, "name" | "dataType"> & Partial<Column>)[];
  /** Default: the id. */
  name?: string;
  properties?: Properties;
  workspace?: string;
  testResultId?: string;
}

/** Makes a table that has no rows and takes appends. Returns its id. */
export function createTable({ store }: Service, { properties = {}, ...definition }: TableDefinition): Promise<string> {
  const columns = definition.columns.map(({ name, dataType, columnType = "NORMAL", properties = {} }) => {
    // A script that copies a table passes this mark on, and then appends the values that it read.
    const { generated, ...others } = properties;
    return { name, dataType, columnType, properties: generated === "true" ? others : properties };
  });
  return store.commit(() => insertTable(store.catalog, { ...definition, columns, properties, supportsAppend: true }));
}

export async function modifyTable({ store }: Service, id: string, changes: TableChanges): Promise<void> {
  await store.commit(() => applyChanges(store.catalog, id, changes));
}

/** Unlike `deleteTable`, it shares its commit with others, and leaves the table's space to the next sweep. */
export function deleteTableUnswept({ store }: Service, id: string): Promise<void> {
  const remove = (): void => store.deleteTable(id);
  // On a full disk the shared commit fails. Outside it, the deletion can use the room that the store has set aside.
  return store.commit(remove).catch((error) => (isDiskFull(error) ? remove() : Promise.reject(error)));
}
