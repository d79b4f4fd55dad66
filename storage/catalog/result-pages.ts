import { RESULT_TEXTS, STATUS_TYPES, type TestResult } from "../../table/test-result.ts";
import { type LinqField, type LinqFields, type LinqFilter, linqCondition } from "./linq/translate.ts";
import { type Paging, readListPage, type Scan } from "./page-token.ts";
import { type ResultRow, resultOf } from "./results.ts";

const text = (path: string): LinqField & { sql: string } => ({ type: "text", sql: `(r.fields ->> '$.${path}')` });
const list = (key: string): LinqField => ({
  type: "list",
  sql: `(r.fields -> '${key}')`,
  item: (sql) => ({ type: "text", sql }),
});

/** The fields that hold one value, which results can be sorted by too. */
const SCALARS = {
  id: { type: "text", sql: "r.id" },
  startedAt: { type: "time", sql: "r.started_at" },
  updatedAt: { type: "time", sql: "r.updated_at" },
  totalTimeInSeconds: { type: "number", sql: "(r.fields ->> 'totalTimeInSeconds')" },
  ...Object.fromEntries(RESULT_TEXTS.map((key) => [key, text(key)])),
} as Record<string, LinqField & { sql: string }>;

export const RESULT_SCALARS = Object.keys(SCALARS);

const FIELDS: LinqFields = {
  ...SCALARS,
  status: {
    type: "record",
    fields: {
      statusType: { type: "text", sql: text("status.statusType").sql, members: STATUS_TYPES },
      statusName: text("status.statusName"),
    },
  },
  startedWithin: { type: "age", sql: "r.started_at" },
  updatedWithin: { type: "age", sql: "r.updated_at" },
  workspace: text("workspace"),
  workspaceId: text("workspace"),
  properties: { type: "map", sql: "(r.fields -> 'properties')" },
  keywords: list("keywords"),
  fileIds: list("fileIds"),
  dataTableIds: list("dataTableIds"),
};

/** `orderBy` is one of `RESULT_SCALARS`. By default, results come in the order in which they were made. */
export interface ResultQuery extends LinqFilter, Paging {
  returnCount?: boolean;
}

export interface ResultPage {
  results: TestResult[];
  /** Null on the last page. */
  continuationToken: string | null;
  totalCount?: number;
}

function matching(query: LinqFilter): { matches: string; values: Record<string, unknown> } {
  const { sql, values } = linqCondition(query, FIELDS);
  return { matches: `FROM results AS r WHERE wanted() AND ${sql}`, values };
}

/** The different values that one of `RESULT_SCALARS` has among the results that match, in order. */
export async function resultValues(
  scan: Scan,
  { field, startsWith = "", ...query }: LinqFilter & { field: string; startsWith?: string },
): Promise<string[]> {
  const { matches, values } = matching(query);
  const own = SCALARS[field];
  const value = own.type === "time" ? `strftime('%Y-%m-%dT%H:%M:%fZ', ${own.sql} / 1000.0, 'unixepoch')` : own.sql;
  const sql = `SELECT DISTINCT CAST(${value} AS TEXT) AS value ${matches}
    AND instr(${value}, @startsWith) = 1 ORDER BY ${value}`;
  return (await scan<{ value: string }>(sql, { ...values, startsWith })).map((row) => row.value);
}

export async function resultPage(scan: Scan, query: ResultQuery): Promise<ResultPage> {
  // A missing value sorts first. Null would compare with nothing, and so end the paging.
  const key = query.orderBy === undefined ? "seq" : `coalesce(${SCALARS[query.orderBy].sql}, -1e308)`;
  const { matches, values } = matching(query);
  const page = await readListPage<ResultRow>(scan, { columns: "*", matches, values, key }, query);
  const [all] = query.returnCount ? await scan<{ count: number }>(`SELECT count(*) AS count ${matches}`, values) : [];
  return { results: page.rows.map(resultOf), continuationToken: page.continuationToken, totalCount: all?.count };
}
