import { UserError } from "../../table/errors.ts";
import { type Column, checkColumns, positionOf } from "../../table/schema.ts";
import type { Table } from "../../table/stored.ts";
import type { Catalog } from "./catalog.ts";
import { changedProperties, type PropertyChanges } from "./fields.ts";
import { retireSegmentsOf } from "./segments.ts";
import { noSuchTable, type TableRow, tableOf, tableRow } from "./tables.ts";

/** What is absent stays as it is. */
export interface TableChanges {
  name?: string;
  workspace?: string;
  /** Null clears it. */
  testResultId?: string | null;
  properties?: PropertyChanges;
  /** Drops the table properties that `properties` does not list. */
  replaceProperties?: boolean;
  columns?: { name: string; properties: PropertyChanges }[];
  /** When given, it must be the current revision plus one. */
  metadataRevision?: number;
}

/** All that users have changed, kept so that it can be laid over what a later version of the file gives. */
interface Edits {
  name?: string;
  properties: PropertyChanges;
  columns: [name: string, properties: PropertyChanges][];
}

export type Metadata = Pick<Table, "name" | "columns" | "properties">;

function editsOf(row: TableRow): Edits {
  return row.edits === null ? { properties: {}, columns: [] } : JSON.parse(row.edits);
}

function edited({ name, columns, properties }: Metadata, edits: Edits): Metadata {
  const byColumn = new Map(edits.columns);
  const editColumn = (column: Column): Column => ({
    ...column,
    properties: changedProperties(column.properties, byColumn.get(column.name)),
  });
  return {
    name: edits.name ?? name,
    columns: columns.map(editColumn),
    properties: changedProperties(properties, edits.properties),
  };
}

function saveMetadata(catalog: Catalog, id: string, { name, columns, properties }: Metadata): void {
  catalog.run(
    `UPDATE tables SET name = ?, columns = ?, properties = ?, metadata_modified_at = ?,
       metadata_revision = metadata_revision + 1 WHERE id = ?`,
    name,
    JSON.stringify(columns),
    JSON.stringify(properties),
    Date.now(),
    id,
  );
}

function withChanges(edits: Edits, table: Table, changes: TableChanges): Edits {
  const dropped = changes.replaceProperties ? Object.keys(table.properties).map((key) => [key, null]) : [];
  const byColumn = new Map(edits.columns);
  for (const { name, properties } of changes.columns ?? []) {
    const column = table.columns[positionOf(table.columns, name)];
    // Reading a generated INDEX depends on the mark, so changing it would change the table's values.
    if ("generated" in properties && (properties.generated ?? undefined) !== column.properties.generated) {
      throw new UserError({ column: name, problem: 'The property "generated" is set by Tabledrop alone' });
    }
    byColumn.set(name, { ...byColumn.get(name), ...properties });
  }
  return {
    name: changes.name ?? edits.name,
    properties: { ...edits.properties, ...Object.fromEntries(dropped), ...changes.properties },
    columns: [...byColumn],
  };
}

/** Changes a table's name, properties or column properties, as one revision. */
export function modifyTable(catalog: Catalog, id: string, changes: TableChanges): Table {
  return catalog.write(() => {
    const row = tableRow(catalog, id);
    if (!row) throw noSuchTable(id);
    const table = tableOf(row);
    const next = table.metadataRevision + 1;
    if ((changes.metadataRevision ?? next) !== next) {
      throw new UserError({
        kind: "conflict",
        problem: `The table's next revision is ${next}, not ${changes.metadataRevision}`,
        fix: "Read the table again, then repeat the change.",
      });
    }
    const edits = withChanges(editsOf(row), table, changes);
    saveMetadata(catalog, id, edited(table, edits));
    const [saved] = catalog.all<TableRow>(
      "UPDATE tables SET edits = ?, workspace = ?, test_result_id = ? WHERE id = ? RETURNING *",
      JSON.stringify(edits),
      changes.workspace ?? row.workspace,
      changes.testResultId === undefined ? row.test_result_id : changes.testResultId,
      id,
    );
    return tableOf(saved);
  });
}

/** Gives an appending table the further columns, types and units of `columns`, which extend its own. */
export function gainColumns(catalog: Catalog, row: TableRow, columns: readonly Column[]): void {
  const table = tableOf(row);
  const gained = columns.map((column, at) => {
    const own = table.columns[at];
    const { unit } = column.properties;
    if (own?.dataType === column.dataType && own.properties.unit === unit) return own;
    return own ? { ...column, properties: { ...own.properties, ...(unit !== undefined && { unit }) } } : column;
  });
  if (gained.some((column, at) => column !== table.columns[at]))
    saveMetadata(catalog, row.id, { ...table, columns: gained });
}

/** Empties a table and gives it what a later version of its file yields. It keeps its id and users' edits. */
export function restartTable(catalog: Catalog, row: TableRow, metadata: Metadata): void {
  checkColumns(metadata.columns);
  retireSegmentsOf(catalog, row.id);
  refreshTable(catalog, row, metadata);
  // An appending table never gives out an INDEX value twice. Any other numbers its file's rows from 0.
  const sql =
    "UPDATE tables SET row_count = 0, next_index = next_index * supports_append, rows_modified_at = ? WHERE id = ?";
  catalog.run(sql, Date.now(), row.id);
}

/** Gives a table the metadata of its file's new version, under the user's edits. */
export function refreshTable(catalog: Catalog, row: TableRow, metadata: Metadata): void {
  saveMetadata(catalog, row.id, edited(metadata, editsOf(row)));
}
