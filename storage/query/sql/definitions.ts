// The views that a user's SQL sees, under the real names of tables and columns. They are written before they go to the
// SQL process, since a text travels far faster than a snapshot of thousands of tables.
import { join } from "node:path";
import type { Properties } from "../../../table/schema.ts";
import { fileOfSegment, type TableSnapshot } from "../../../table/stored.ts";
import { refuseOversized } from "../../../table/union/unite.ts";
import { sqlName } from "../sql-text.ts";
import { membersView, tableView } from "../view.ts";
import type { Traced } from "./lineage.ts";
import { distinctNames } from "./names.ts";

export interface Definition {
  tableId: string;
  properties: Properties;
  /** The source of each is its properties, as JSON. */
  columns: Traced[];
  /** What follows a view's name in CREATE VIEW. */
  sql: string;
  /** The paths that it reads. */
  files: string[];
}

function defined({ table }: TableSnapshot, positions: number[], from: string, files: string[]): Definition {
  const names = distinctNames(table.columns.map(({ name }) => name));
  const columns = positions.map((at) => ({ name: names[at], sources: [JSON.stringify(table.columns[at].properties)] }));
  const sql = `(${columns.map(({ name }) => sqlName(name)).join()}) AS FROM ${from}`;
  return { tableId: table.id, properties: table.properties, columns, sql, files };
}

/** The view spells out every column for each variant of a union. */
const MOST_EXPRESSIONS = 2_000_000;

const written = new WeakMap<TableSnapshot, Definition>();

export function definitionOfRows(snapshot: TableSnapshot): Definition {
  if (!written.has(snapshot)) {
    const { table, union } = snapshot;
    refuseOversized(table.name, table.columns.length * (union?.variants.length ?? 1), MOST_EXPRESSIONS);
    const files = [...new Set(snapshot.segments.map((segment) => fileOfSegment(segment).name))];
    const paths = files.map((name) => join(snapshot.directory, name));
    written.set(snapshot, defined(snapshot, [...snapshot.table.columns.keys()], tableView(snapshot), paths));
  }
  return written.get(snapshot) as Definition;
}

/** A row of properties for each table of a union. */
export function definitionOfMembers(snapshot: TableSnapshot): Definition {
  const { positions, sql } = membersView(snapshot);
  return defined(snapshot, positions, sql, []);
}
