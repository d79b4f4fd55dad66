// Stored files as users list, describe and delete them.
import { quote, UserError } from "../../table/errors.ts";
import { checkWhole } from "../../table/query.ts";
import type { Properties } from "../../table/schema.ts";
import type { Catalog } from "./catalog.ts";
import { changedProperties, isoTime, type PropertyChanges } from "./fields.ts";
import { type LinqFields, type LinqFilter, linqCondition } from "./linq/translate.ts";
import type { Scan } from "./page-token.ts";

const DEFAULT_PAGE_FILES = 1_000;
const MAX_PAGE_FILES = 10_000;

/** SQLite cannot search from the end. Trimming every character but dots and slashes off the end finds the last one. */
const STEM = "rtrim(f.name, replace(replace(f.name, '.', ''), '/', ''))";
const EXTENSION = `iif(${STEM} LIKE '%.', substr(f.name, length(${STEM}) + 1), '')`;

const SORT_KEYS = {
  id: "f.id",
  name: "f.name",
  extension: EXTENSION,
  size: "f.size",
  created: "f.rowid",
  updated: "f.updated_at",
  workspace: "f.workspace",
};

const FIELDS: LinqFields = {
  id: { type: "text", sql: "f.id" },
  name: { type: "text", sql: "f.name" },
  extension: { type: "text", sql: EXTENSION },
  size: { type: "number", sql: "f.size" },
  created: { type: "time", sql: "f.created_at" },
  updated: { type: "time", sql: "f.updated_at" },
  // There are no users.
  userId: { type: "text", sql: "NULL" },
  workspace: { type: "text", sql: "f.workspace" },
  properties: { type: "map", sql: "json_set(f.properties, '$.Name', f.name)" },
};

export interface FileRow {
  id: string;
  name: string;
  stored_name: string;
  size: number;
  workspace: string;
  properties: string;
  revision: number;
  created_at: number;
  updated_at: number;
  deleted: number;
}

export interface ListedFile {
  id: string;
  size: number;
  workspace: string;
  /** `Name` is among them. */
  properties: Properties;
  revision: number;
  created: string;
  updated: string;
}

export interface FileQuery extends LinqFilter {
  /** Only these. Absent or empty means any. */
  ids?: readonly string[];
  orderBy: keyof typeof SORT_KEYS;
  descending: boolean;
  skip?: number;
  /** 0 means the default. */
  take?: number;
}

export interface FileChanges {
  properties?: PropertyChanges;
  /** Drops the properties that are not listed, except `Name`. */
  replace?: boolean;
  workspace?: string;
  expectedRevision?: number;
}

export function fileOf(row: FileRow): ListedFile {
  const { id, size, workspace, revision } = row;
  const properties = { Name: row.name, ...JSON.parse(row.properties) };
  return {
    id,
    size,
    workspace,
    properties,
    revision,
    created: isoTime(row.created_at),
    updated: isoTime(row.updated_at),
  };
}

export function fileRow(catalog: Catalog, id: string): FileRow | undefined {
  return catalog.get("SELECT * FROM files WHERE id = ?", id.toLowerCase());
}

export function noSuchFile(id: string): UserError {
  return new UserError({ kind: "not-found", problem: `There is no file ${quote(id)}` });
}

export function findFile(catalog: Catalog, id: string): FileRow {
  const row = fileRow(catalog, id);
  if (!row || row.deleted) throw noSuchFile(id);
  return row;
}

/** A page of the files that match. `totalCount` counts them all. `scan` must offer `wanted()`. */
export async function filePage(scan: Scan, query: FileQuery): Promise<{ files: ListedFile[]; totalCount: number }> {
  const { ids = [], orderBy, descending, skip = 0 } = query;
  const take = query.take || DEFAULT_PAGE_FILES;
  checkWhole("take", take, MAX_PAGE_FILES);
  const filter = linqCondition(query, FIELDS);
  const among = ids.length > 0 ? "f.id IN (SELECT lower(value) FROM json_each(@ids))" : "TRUE";
  const matches = `FROM files AS f WHERE wanted() AND NOT deleted AND ${among} AND ${filter.sql}`;
  const direction = descending ? "DESC" : "ASC";
  const values = { ...filter.values, ids: JSON.stringify(ids), skip, take };
  const order = `${SORT_KEYS[orderBy]} ${direction}, f.rowid ${direction}`;
  const rows = await scan<FileRow>(`SELECT * ${matches} ORDER BY ${order} LIMIT @take OFFSET @skip`, values);
  const [{ count }] = await scan<{ count: number }>(`SELECT count(*) AS count ${matches}`, values);
  return { files: rows.map(fileOf), totalCount: count };
}

export function modifyFile(catalog: Catalog, id: string, changes: FileChanges): void {
  const row = findFile(catalog, id);
  if ((changes.expectedRevision ?? row.revision) !== row.revision) {
    throw new UserError({
      kind: "conflict",
      problem: `The file's revision is ${row.revision}, not ${changes.expectedRevision}`,
      fix: "Read the file's metadata again, then repeat the change.",
    });
  }
  const { Name, ...others } = changedProperties(changes.replace ? {} : JSON.parse(row.properties), changes.properties);
  catalog.run(
    "UPDATE files SET name = ?, properties = ?, workspace = ?, updated_at = ?, revision = revision + 1 WHERE id = ?",
    ...[Name || row.name, JSON.stringify(others), changes.workspace || row.workspace, Date.now(), row.id],
  );
}

/** Unlists a file. `releaseDeletedFiles` lets its copy go. */
export function markFileDeleted(catalog: Catalog, id: string): void {
  catalog.run("UPDATE files SET deleted = 1 WHERE id = ?", findFile(catalog, id).id);
}
