// Statements over test results, for a scan thread.
import { checkWhole } from "../../table/query.ts";
import { RESULT_TEXTS, STATUS_TYPES } from "../../table/test-result.ts";
import { type LinqField, type LinqFields, type LinqFilter, linqCondition } from "./linq/translate.ts";
import { cutPage, type Place, placeOf } from "./page-token.ts";
import type { ResultRow } from "./results.ts";

const DEFAULT_PAGE_RESULTS = 1_000;
const MAX_PAGE_RESULTS = 10_000;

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

export interface ResultQuery extends LinqFilter {
  /** One of `RESULT_SCALARS`. Default: the order in which they were made. */
  orderBy?: string;
  descending?: boolean;
  take?: number;
  continuationToken?: string;
}

export interface Selection {
  sql: string;
  values: Record<string, unknown>;
}

function matching(query: LinqFilter): Selection {
  const { sql, values } = linqCondition(query, FIELDS);
  return { sql: `FROM results AS r WHERE wanted() AND ${sql}`, values };
}

export function selectResultCount(query: LinqFilter): Selection {
  const { sql, values } = matching(query);
  return { sql: `SELECT count(*) AS count ${sql}`, values };
}

/** The different values that one of `RESULT_SCALARS` has, in order. */
export function selectResultValues(query: LinqFilter, field: string, startsWith: string): Selection {
  const { sql, values } = matching(query);
  const own = SCALARS[field];
  const value = own.type === "time" ? `strftime('%Y-%m-%dT%H:%M:%fZ', ${own.sql} / 1000.0, 'unixepoch')` : own.sql;
  return {
    sql: `SELECT DISTINCT CAST(${value} AS TEXT) AS value ${sql} AND instr(${value}, @startsWith) = 1 ORDER BY ${value}`,
    values: { ...values, startsWith },
  };
}

type Placed = ResultRow & Place;

export function selectResultPage(
  query: ResultQuery,
): Selection & { pageOf(rows: Placed[]): { rows: ResultRow[]; continuationToken: string | null } } {
  const { orderBy, take = DEFAULT_PAGE_RESULTS, continuationToken: token } = query;
  checkWhole("take", take, MAX_PAGE_RESULTS);
  const [direction, beyond] = query.descending ? ["DESC", "<"] : ["ASC", ">"];
  // A missing value sorts first. Null would compare with nothing, and so end the paging.
  const key = orderBy === undefined ? "r.seq" : `coalesce(${SCALARS[orderBy].sql}, -1e308)`;
  const order = `${orderBy} ${direction}`;
  const { sql, values } = matching(query);
  return {
    sql: `SELECT *, ${key} AS key ${sql} ${token ? `AND (${key}, r.seq) ${beyond} (@key, @seq)` : ""}
          ORDER BY key ${direction}, r.seq ${direction} LIMIT @take + 1`,
    values: { ...values, ...(token && placeOf(token, order)), take },
    pageOf: (rows) => cutPage(rows, take, order, token),
  };
}
