import { quote, UserError } from "../../table/errors.ts";
import type { TestResult } from "../../table/test-result.ts";
import { type Catalog, newId } from "./catalog.ts";
import { changedProperties, isoTime, type PropertyChanges } from "./fields.ts";
import { RESULT_PART, rememberRemoved, takeRemoved } from "./removed.ts";
import { DEFAULT_WORKSPACE } from "./schema.ts";

export interface ResultRow {
  seq: number;
  id: string;
  source_id: number | null;
  started_at: number;
  updated_at: number;
  /** The rest of the result, as JSON. */
  fields: string;
  /** Tells a source's results apart, from one version of its file to the next. */
  unit_key: string;
}

type Fields = Omit<TestResult, "id" | "startedAt" | "updatedAt">;

/** What is absent stays as it is. */
export interface ResultChanges extends Partial<Omit<Fields, "properties">> {
  /** In milliseconds. */
  startedAt?: number;
  properties?: PropertyChanges;
}

export type NewResult = ResultChanges & Pick<Fields, "programName" | "status">;

const EMPTY = { keywords: [], properties: {}, fileIds: [], dataTableIds: [], workspace: DEFAULT_WORKSPACE };

export function resultOf(row: ResultRow): TestResult {
  return {
    id: row.id,
    ...JSON.parse(row.fields),
    startedAt: isoTime(row.started_at),
    updatedAt: isoTime(row.updated_at),
  };
}

export function findResult(catalog: Catalog, id: string): ResultRow {
  const row = catalog.get<ResultRow>("SELECT * FROM results WHERE id = ?", id);
  if (row) return row;
  throw new UserError({ kind: "not-found", problem: `There is no test result ${quote(id)}` });
}

export function hasResults(catalog: Catalog, sourceId: number): boolean {
  return catalog.get("SELECT 1 FROM results WHERE source_id = ?", sourceId) !== undefined;
}

export function resultsOfSource(catalog: Catalog, sourceId: number): ResultRow[] {
  return catalog.all("SELECT * FROM results WHERE source_id = ?", sourceId);
}

/** Lists and properties are added to, unless `replace` is set. */
function merged(before: Partial<Fields>, changes: ResultChanges, replace: boolean): string {
  const fields: Partial<Fields> & Pick<Fields, keyof typeof EMPTY> = Object.assign({}, EMPTY, before);
  for (const [key, value] of Object.entries(changes))
    if (value !== undefined && key !== "startedAt") (fields as Record<string, unknown>)[key] = value;
  fields.properties = changedProperties(
    (replace && changes.properties ? undefined : before.properties) ?? {},
    changes.properties,
  );
  for (const list of replace ? [] : (["keywords", "fileIds", "dataTableIds"] as const)) {
    fields[list] = [...new Set([...(before[list] ?? []), ...fields[list]])];
  }
  return JSON.stringify(fields);
}

/** A file's result, and the key that it has among the others of its source. */
export interface SourcePlace {
  sourceId: number;
  unitKey: string;
}

/** Without RETURNING, for which SQLite would walk its savepoint's whole journal after each of a wafer's rows. */
function insertRow(catalog: Catalog, row: Omit<ResultRow, "seq"> & { seq: number | null }): ResultRow {
  const sql = "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?)";
  const { seq, id, source_id, started_at, updated_at, fields, unit_key } = row;
  row.seq = catalog.insert(sql, seq, id, source_id, started_at, updated_at, fields, unit_key);
  return row as ResultRow;
}

export function createResult(catalog: Catalog, result: NewResult, place?: SourcePlace): ResultRow {
  const now = Date.now();
  return insertRow(catalog, {
    seq: null,
    id: newId(),
    source_id: place?.sourceId ?? null,
    started_at: result.startedAt ?? now,
    updated_at: now,
    fields: merged({}, result, true),
    unit_key: place?.unitKey ?? "",
  });
}

function updateRow(catalog: Catalog, row: ResultRow): ResultRow {
  const sql =
    "UPDATE results SET source_id = ?, unit_key = ?, started_at = ?, updated_at = ?, fields = ? WHERE seq = ?";
  const updated = { ...row, updated_at: Date.now() };
  catalog.run(sql, row.source_id, row.unit_key, row.started_at, updated.updated_at, row.fields, row.seq);
  return updated;
}

export function modifyResult(catalog: Catalog, row: ResultRow, changes: ResultChanges, replace: boolean): ResultRow {
  const fields = merged(JSON.parse(row.fields), changes, replace);
  return updateRow(catalog, { ...row, fields, started_at: changes.startedAt ?? row.started_at });
}

/** Makes a result that of a later version of its file. It keeps its id, its keywords and the properties that users added. */
export function renewResult(catalog: Catalog, row: ResultRow, result: NewResult, place: SourcePlace): ResultRow {
  const before: Fields = JSON.parse(row.fields);
  const fields = merged(before, { ...result, properties: { ...before.properties, ...result.properties } }, true);
  const { startedAt = row.started_at } = result;
  const isInPlace = row.source_id === place.sourceId && row.unit_key === place.unitKey;
  if (isInPlace && fields === row.fields && startedAt === row.started_at) return row;
  return updateRow(catalog, {
    ...row,
    fields,
    started_at: startedAt,
    source_id: place.sourceId,
    unit_key: place.unitKey,
  });
}

function idsOf(rows: readonly ResultRow[]): string {
  return JSON.stringify(rows.map(({ id }) => id));
}

export function unlinkResults(catalog: Catalog, rows: readonly ResultRow[]): void {
  catalog.run(
    "UPDATE tables SET test_result_id = NULL WHERE test_result_id IN (SELECT value FROM json_each(?))",
    idsOf(rows),
  );
}

/** Their files and tables stay. */
export function deleteResults(catalog: Catalog, rows: readonly ResultRow[]): void {
  if (rows.length === 0) return;
  catalog.run("DELETE FROM results WHERE id IN (SELECT value FROM json_each(?))", idsOf(rows));
  unlinkResults(catalog, rows);
}

/** Deletes a source's results, in such a way that `restoreResults` can bring them back. */
export function removeResultsOf(catalog: Catalog, sourceId: number): void {
  const rows = resultsOfSource(catalog, sourceId);
  if (rows.length > 0) rememberRemoved(catalog, sourceId, RESULT_PART, rows);
  deleteResults(catalog, rows);
}

export function restoreResults(catalog: Catalog, sourceId: number): ResultRow[] {
  const rows = takeRemoved<ResultRow[]>(catalog, sourceId, RESULT_PART) ?? [];
  return rows.map((row) => insertRow(catalog, { ...row, source_id: sourceId }));
}
