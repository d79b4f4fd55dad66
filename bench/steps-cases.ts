import type { StepConfig } from "../jobs/job.ts";
import type { InputName } from "./steps-inputs.ts";

export interface StepCase {
  name: string;
  input: InputName;
  steps: StepConfig[];
  /** The same operation in DuckDB, over `input`. */
  sql: string;
}

const TYPES = {
  time: "TIMESTAMP",
  v1: "DOUBLE",
  v2: "DOUBLE",
  v3: "DOUBLE",
  v4: "DOUBLE",
  count: "INTEGER",
  state: "VARCHAR",
  ok: "BOOLEAN",
};
const NAMES = Object.keys(TYPES);
const NUMBERED = "(SELECT row_number() OVER () AS n, * FROM input)";
const JOINED = `concat_ws(',', ${NAMES.join()})`;

const PIVOTED = `SELECT ID, ${Object.entries(TYPES).map(
  ([name, type]) => `any_value(VALUE) FILTER (FIELD = '${name}')::${type} AS "${name}"`,
)} FROM input GROUP BY ID ORDER BY ID`;

const valuesOfType = (type: string): string =>
  `unnest([${Object.entries(TYPES).map(([name, own]) => (own === type ? name : "NULL"))}]::${type}[])`;

const META = `SELECT n, unnest(range(8)), unnest(['${NAMES.join("','")}']), unnest(['${Object.values(TYPES).join("','")}']),
  NULL::VARCHAR AS byte, NULL::VARCHAR AS decimal, NULL::BIGINT AS long, ${[...new Set(Object.values(TYPES))].map(valuesOfType)}
  FROM ${NUMBERED}`;

const FILTER = "SELECT time, v1 * v2 AS power, state FROM input WHERE ok";
const SUMMARY =
  "SELECT state, count(*) AS n, avg(v1) AS mean, max(v2) AS peak FROM input GROUP BY state ORDER BY state";

export const CASES: StepCase[] = [
  {
    name: "pivot",
    input: "long",
    steps: [{ pivot: { into: { volts: "v*" }, nameColumn: "channel" } }],
    sql: "UNPIVOT input ON v1, v2, v3, v4 INTO NAME channel VALUE volts",
  },
  {
    name: "pivot, 20,000 columns",
    input: "wide",
    steps: [{ pivot: { into: { volts: "v*" }, nameColumn: "channel" } }],
    sql: "UNPIVOT input ON COLUMNS(* EXCLUDE unit) INTO NAME channel VALUE volts",
  },
  {
    name: "table-to-stream",
    input: "long",
    steps: [{ "table-to-stream": {} }],
    sql: `UNPIVOT (SELECT n, COLUMNS(* EXCLUDE n)::VARCHAR FROM ${NUMBERED}) ON COLUMNS(* EXCLUDE n)`,
  },
  { name: "stream-to-table", input: "stream", steps: [{ "stream-to-table": {} }], sql: PIVOTED },
  { name: "stream-to-table, unsorted", input: "shuffled", steps: [{ "stream-to-table": {} }], sql: PIVOTED },
  { name: "meta-pivot", input: "long", steps: [{ "meta-pivot": {} }], sql: META },
  { name: "csv-join", input: "long", steps: [{ "csv-join": {} }], sql: `SELECT ${JOINED} FROM input` },
  {
    name: "csv-join, RSTREAM of 3",
    input: "long",
    steps: [{ "csv-join": { window: 3 } }],
    sql: `SELECT unnest(list(${JOINED}) OVER (ROWS 2 PRECEDING)) FROM input`,
  },
  {
    name: "csv-join, ISTREAM of 5,000,000",
    input: "long",
    steps: [{ "csv-join": { window: 5_000_000, operator: "ISTREAM" } }],
    sql: `SELECT csv FROM (SELECT ${JOINED} AS csv FROM input) QUALIFY csv IS DISTINCT FROM lag(csv, 5000000) OVER ()`,
  },
  { name: "sql, filter", input: "long", steps: [{ sql: FILTER }], sql: FILTER },
  { name: "sql, summary", input: "long", steps: [{ sql: SUMMARY }], sql: SUMMARY },
];
