import { counted, quote, UserError } from "../../table/errors.ts";
import { type Column, checkColumns, type Properties } from "../../table/schema.ts";
import type { Table } from "../../table/stored.ts";
import { type Catalog, newId } from "./catalog.ts";
import { contributionsTo } from "./contributions.ts";
import { isoTime } from "./fields.ts";
import { rememberRemoved, takeRemoved } from "./removed.ts";
import { DEFAULT_WORKSPACE } from "./schema.ts";
import { retireSegmentsOf } from "./segments.ts";

const MOST_LISTED_NAMESAKES = 10;

export interface TableRow {
  seq: number;
  id: string;
  name: string;
  workspace: string;
  test_result_id: string | null;
  routine: string | null;
  target_name: string | null;
  row_count: number;
  supports_append: number;
  metadata_revision: number;
  created_at: number;
  metadata_modified_at: number;
  rows_modified_at: number;
  properties: string;
  edits: string | null;
  columns: string;
}

export interface NewTable {
  /** Default: the id. */
  name?: string;
  columns: Column[];
  properties: Properties;
  supportsAppend: boolean;
  workspace?: string;
  testResultId?: string;
  /** The routine that made it. */
  routine?: string;
  /** The name under which routines append to it, whatever it is renamed to. */
  targetName?: string;
}

export function tableOf(row: TableRow): Table {
  return {
    id: row.id,
    name: row.name,
    workspace: row.workspace,
    columns: JSON.parse(row.columns),
    properties: JSON.parse(row.properties),
    rowCount: row.row_count,
    supportsAppend: row.supports_append === 1,
    metadataRevision: row.metadata_revision,
    createdAt: isoTime(row.created_at),
    metadataModifiedAt: isoTime(row.metadata_modified_at),
    rowsModifiedAt: isoTime(row.rows_modified_at),
    ...(row.test_result_id !== null && { testResultId: row.test_result_id }),
  };
}

export function noSuchTable(reference: string): UserError {
  return new UserError({
    kind: "not-found",
    problem: `There is no table ${quote(reference)}`,
    fix: "`tabledrop tables` lists the tables.",
  });
}

export function tableRow(catalog: Catalog, id: string): TableRow | undefined {
  return catalog.get<TableRow>("SELECT * FROM tables WHERE id = ?", id);
}

/** What a table that exists is called now, which a user may have changed. */
export function tableName(catalog: Catalog, id: string): string {
  return catalog.all<{ name: string }>("SELECT name FROM tables WHERE id = ?", id)[0].name;
}

/** The table with this id, or the only one with this name. */
export function findTableRow(catalog: Catalog, reference: string): TableRow {
  const byId = tableRow(catalog, reference);
  if (byId) return byId;
  const newest = catalog.all<TableRow>(
    `SELECT * FROM tables WHERE name = ? ORDER BY seq DESC LIMIT ${MOST_LISTED_NAMESAKES}`,
    reference,
  );
  if (newest.length === 0) throw noSuchTable(reference);
  if (newest.length === 1) return newest[0];
  const [{ count }] = catalog.all<{ count: number }>("SELECT count(*) AS count FROM tables WHERE name = ?", reference);
  const choices = newest.map((row) => `  ${row.id}  ${isoTime(row.created_at)}  ${counted(row.row_count, "row")}`);
  throw new UserError({
    kind: "conflict",
    problem: `${counted(count, "table")} are named ${quote(reference)}`,
    fix: `Give the id of one. Newest first:\n${choices.join("\n")}`,
  });
}

/** Tables, oldest first: all of them, or those that one routine made. */
export function listTables(catalog: Catalog, { routine }: { routine?: string } = {}): Table[] {
  const sql = "SELECT * FROM tables WHERE @routine IS NULL OR routine = @routine ORDER BY seq";
  return catalog.all<TableRow>(sql, { routine: routine ?? null }).map(tableOf);
}

export function hasTargetChangedSince(catalog: Catalog, routine: string, time: number): boolean {
  const sql = `SELECT 1 FROM tables INDEXED BY tables_by_target
    WHERE target_name IS NOT NULL AND routine = ? AND metadata_modified_at >= ? LIMIT 1`;
  return catalog.get(sql, routine, time) !== undefined;
}

/** The `most` newest open tables that routines append to under this name, the newest first. */
export function findTargets(catalog: Catalog, name: string, most: number): TableRow[] {
  // SQLite would plan the statement again for each limit that is bound to it.
  const sql = `SELECT * FROM tables WHERE target_name = ? AND supports_append ORDER BY seq DESC LIMIT ${most}`;
  return catalog.all<TableRow>(sql, name);
}

/** The open tables that routines append to, oldest first. */
export function openTargets(catalog: Catalog): TableRow[] {
  return catalog.all("SELECT * FROM tables WHERE target_name IS NOT NULL AND supports_append ORDER BY +seq");
}

/** Makes a table with no rows, and returns its id. */
export function createTable(catalog: Catalog, table: NewTable): string {
  checkColumns(table.columns);
  const id = newId();
  const now = Date.now();
  catalog.run(
    `INSERT INTO tables (id, name, workspace, test_result_id, routine, target_name, supports_append,
       created_at, metadata_modified_at, rows_modified_at, properties, columns)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    id,
    table.name ?? id,
    table.workspace ?? DEFAULT_WORKSPACE,
    table.testResultId ?? null,
    table.routine ?? null,
    table.targetName ?? null,
    Number(table.supportsAppend),
    now,
    now,
    now,
    JSON.stringify(table.properties),
    JSON.stringify(table.columns),
  );
  return id;
}

/** An appending table holds many files' rows, and so belongs to no one result. */
export function linkToResult(catalog: Catalog, id: string, resultId: string): void {
  const sql = "UPDATE tables SET test_result_id = ? WHERE id = ? AND test_result_id IS NULL AND target_name IS NULL";
  catalog.run(sql, resultId, id);
}

/** From now on it takes no rows. */
export function closeTable(catalog: Catalog, id: string): void {
  catalog.run("UPDATE tables SET supports_append = 0 WHERE id = ?", id);
}

/** Removes a table. The files that fed it remember that, and so stay out. Its segments go at the next sweep. */
export function deleteTable(catalog: Catalog, id: string): void {
  catalog.write(() => {
    const row = catalog.get<TableRow>("DELETE FROM tables WHERE id = ? RETURNING *", id);
    if (!row) throw noSuchTable(id);
    const [own] = row.target_name === null ? contributionsTo(catalog, id) : [];
    if (own) rememberRemoved(catalog, own.sourceId, own.part, { ...row, columns: "[]", properties: "{}" });
    retireSegmentsOf(catalog, id);
    catalog.run(
      `UPDATE sources SET withdrawn = 1
       WHERE id IN (SELECT source_id FROM contributions WHERE table_id = @id)
         AND NOT EXISTS (SELECT 1 FROM contributions WHERE source_id = sources.id AND table_id <> @id)`,
      { id },
    );
    catalog.run("UPDATE contributions SET table_id = NULL WHERE table_id = ?", id);
  });
}

/** Brings back the table that a part of a source had, with its id and users' edits, and as yet no columns or rows. */
export function restoreTable(catalog: Catalog, sourceId: number, part: string): TableRow | undefined {
  const row = takeRemoved<TableRow>(catalog, sourceId, part);
  return (
    row &&
    catalog.get<TableRow>(
      `INSERT INTO tables (seq, id, name, workspace, routine, supports_append, metadata_revision, created_at,
         metadata_modified_at, rows_modified_at, properties, edits, columns, test_result_id)
       VALUES (@seq, @id, @name, @workspace, @routine, 0, @metadata_revision, @created_at,
         @metadata_modified_at, @rows_modified_at, @properties, @edits, @columns,
         (SELECT id FROM results WHERE id = @test_result_id)) RETURNING *`,
      row,
    )
  );
}

/** The ids of the tables that grow, or grew, in pieces and whose rows have changed since this time. */
export function appendedSince(catalog: Catalog, time: number): string[] {
  // A growing log's own table gets a segment with each version, too. A closed table's rows with no source came by HTTP.
  const sql = `SELECT id FROM tables WHERE supports_append AND rows_modified_at >= @time
    UNION ALL SELECT id FROM tables WHERE rows_modified_at >= @time
      AND (SELECT count(*) FROM segments WHERE table_id = tables.id AND instr(spans, '[null,')) > 1
    UNION ALL SELECT tables.id FROM bookmarks JOIN sources ON sources.id = bookmarks.source_id AND committed_version > 1
      JOIN contributions USING (source_id) JOIN tables ON tables.id = table_id AND rows_modified_at >= @time`;
  // With a plain UNION, SQLite reads every table in the order of ids, and `serve` asks each second.
  return [...new Set(catalog.all<{ id: string }>(sql, { time }).map(({ id }) => id))];
}
