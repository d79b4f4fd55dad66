// The kinds of the tables that routines made. Datasets are worked out from these, and are not stored themselves.
import { hash } from "node:crypto";
import type { Groupable } from "../../table/union/grouping.ts";
import { type Kind, kindOf, SOURCE_FILE } from "../../table/union/kind.ts";
import type { Catalog } from "./catalog.ts";
import type { Source } from "./sources.ts";
import type { TableRow } from "./tables.ts";

const TABLES_AT_ONCE = 500;

export interface StoredKind extends Groupable {
  id: string;
}

/** The same files give the same ids, in any store and any order. */
function kindId(routine: string, description: string): string {
  return hash("sha256", `${routine}\0${description}`).slice(0, 24);
}

/** Records a table's kind. Says whether it is the only table of that kind. */
export function setKind(catalog: Catalog, tableId: string, routine: string, kind: Kind): boolean {
  const description = JSON.stringify(kind);
  const id = kindId(routine, description);
  const isFirst = catalog.get("SELECT 1 FROM tables WHERE kind_id = ?", id) === undefined;
  const sql = "INSERT OR IGNORE INTO kinds (id, routine, description, is_open) VALUES (?, ?, ?, ?)";
  if (isFirst) catalog.run(sql, id, routine, description, Number(kind.open !== undefined));
  catalog.run("UPDATE tables SET kind_id = ? WHERE id = ?", id, tableId);
  return isFirst;
}

/** Gives a kind to the tables that 0.1.0 stored. Each batch is a commit, so one that is killed is taken up again. */
export function adoptOlderTables(catalog: Catalog): void {
  const sql = `SELECT * FROM tables WHERE kind_id IS NULL AND routine IS NOT NULL LIMIT ${TABLES_AT_ONCE}`;
  while (catalog.get(sql)) {
    catalog.write(() => {
      for (const row of catalog.all<TableRow>(sql)) {
        const properties = JSON.parse(row.properties);
        const file = row.target_name ?? properties[SOURCE_FILE] ?? row.name;
        setKind(catalog, row.id, row.routine as string, kindOf(JSON.parse(row.columns), properties, file));
      }
    });
  }
}

export function kindOfStored(catalog: Catalog, tableId: string): Kind | undefined {
  const sql = "SELECT description FROM kinds WHERE id = (SELECT kind_id FROM tables WHERE id = ?)";
  const row = catalog.get<{ description: string }>(sql, tableId);
  return row && JSON.parse(row.description);
}

export function kindIdsOfSource(catalog: Catalog, sourceId: number): string[] {
  adoptOlderTables(catalog);
  const sql = "SELECT kind_id FROM contributions JOIN tables ON tables.id = table_id WHERE source_id = ?";
  return catalog.all<{ kind_id: string }>(sql, sourceId).map(({ kind_id }) => kind_id);
}

/** The sources that have rows in tables of these kinds, the oldest first. */
export function sourcesOfKinds(catalog: Catalog, kinds: readonly StoredKind[]): Source[] {
  return catalog.all(
    `SELECT * FROM sources WHERE id IN (SELECT source_id FROM tables JOIN contributions ON tables.id = table_id
       WHERE kind_id IN (SELECT value FROM json_each(?))) ORDER BY id`,
    JSON.stringify(kinds.map(({ id }) => id)),
  );
}

/** Gives a routine's kinds to its new name. Returns each one's old and new id. */
export function moveKinds(catalog: Catalog, from: string, to: string): [old: string, id: string][] {
  const kinds = catalog.all<{ id: string; description: string }>("SELECT * FROM kinds WHERE routine = ?", from);
  return kinds.map(({ id: old, description }) => {
    const id = kindId(to, description);
    catalog.run("UPDATE OR REPLACE kinds SET id = ?, routine = ? WHERE id = ?", id, to, old);
    catalog.run("UPDATE tables SET kind_id = ? WHERE kind_id = ?", id, old);
    return [old, id];
  });
}
