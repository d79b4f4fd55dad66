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

export function resultOfSource(catalog: Catalog, sourceId: number): ResultRow | undefined {
  return catalog.get("SELECT * FROM results WHERE source_id = ?", sourceId);
}

/** Lists and properties are added to, unless `replace` is set. */
function merged(before: Partial<Fields>, { startedAt: _, ...changes }: ResultChanges, replace: boolean): string {
  const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
  const fields = { ...EMPTY, ...before, ...given };
  fields.properties = changedProperties(
    (replace && changes.properties ? undefined : before.properties) ?? {},
    changes.properties,
  );
  for (const list of replace ? [] : (["keywords", "fileIds", "dataTableIds"] as const)) {
    fields[list] = [...new Set([...(before[list] ?? []), ...fields[list]])];
  }
  return JSON.stringify(fields);
}

export function createResult(catalog: Catalog, result: NewResult, sourceId: number | null = null): ResultRow {
  const now = Date.now();
  const sql = "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?) RETURNING *";
  return catalog.all<ResultRow>(sql, newId(), sourceId, result.startedAt ?? now, now, merged({}, result, true))[0];
}

export function modifyResult(catalog: Catalog, row: ResultRow, changes: ResultChanges, replace: boolean): ResultRow {
  const sql = "UPDATE results SET source_id = ?, started_at = ?, updated_at = ?, fields = ? WHERE id = ? RETURNING *";
  const fields = merged(JSON.parse(row.fields), changes, replace);
  return catalog.all<ResultRow>(sql, row.source_id, changes.startedAt ?? row.started_at, Date.now(), fields, row.id)[0];
}

/** Its files and tables stay. */
export function deleteResult(catalog: Catalog, { id }: ResultRow): void {
  catalog.run("DELETE FROM results WHERE id = ?", id);
  catalog.run("UPDATE tables SET test_result_id = NULL WHERE test_result_id = ?", id);
}

/** Deletes a source's result, in such a way that `restoreResult` can bring it back. */
export function removeResultOf(catalog: Catalog, sourceId: number): void {
  const row = resultOfSource(catalog, sourceId);
  if (!row) return;
  rememberRemoved(catalog, sourceId, RESULT_PART, row);
  deleteResult(catalog, row);
}

export function restoreResult(catalog: Catalog, sourceId: number): ResultRow | undefined {
  const row = takeRemoved<ResultRow>(catalog, sourceId, RESULT_PART);
  const sql = "INSERT INTO results VALUES (@seq, @id, @source_id, @started_at, @updated_at, @fields) RETURNING *";
  return row && catalog.get<ResultRow>(sql, { ...row, source_id: sourceId });
}
