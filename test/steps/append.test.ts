import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildPipeline } from "../../jobs/steps/pipeline.ts";
import { previewWith } from "../../service/runs/preview.ts";
import { station } from "../support/station.ts";
import { fields } from "./run.ts";

const STREAMS = ["ID,FIELD,VALUE\nu1,sn,A1\nu1,v,0\n", "ID,FIELD,VALUE\nu2,sn,1.10\nu2,v,0.5\n"];
const TABLES = ["sn,v\nA1,0\n", "sn,v\n1.10,0.5\n"];

const sql = (why: string, query: string) => ({ why, steps: [{ sql: query }], files: TABLES });

/** A station whose routine has these steps, and whose appending table holds the first file. */
async function afterFirstFile(steps: unknown[], [first]: string[]) {
  const lab = await station({ steps, table: { append: true } });
  await lab.ingest("0.csv", first);
  await lab.holds(1);
  return lab;
}

test.each([
  { why: "inferred fields", steps: ["stream-to-table"], files: STREAMS },
  { why: "inferred fields, then sql", steps: ["stream-to-table", { sql: "FROM input" }], files: STREAMS },
  { why: "a pivot's glob", steps: [{ pivot: { into: { sn: "s*" } } }], files: TABLES },
  {
    why: "renamed by sql",
    steps: [{ sql: "SELECT a AS sn, v FROM input" }],
    files: TABLES.map((text) => text.replace("sn", "a")),
  },
  sql("a CTE and a join", "WITH c AS (FROM input) SELECT a.sn, b.v + 0 AS v FROM c a JOIN input b USING (v)"),
  { why: "a round trip", steps: ["table-to-stream", "stream-to-table"], files: TABLES },
  {
    why: "a round trip by ID, through sql",
    steps: [{ "table-to-stream": { id: "sn" } }, { sql: "FROM input" }, { "stream-to-table": { schema: "input" } }],
    files: TABLES,
  },
])("a later file keeps its spelling and its fractions: $why", async ({ steps, files }) => {
  const lab = await afterFirstFile(steps, files);
  const file = { path: join(lab.root, "1.csv"), name: "1.csv" };
  writeFileSync(file.path, files[1]);
  const preview = await previewWith(lab.service, lab.service.config.routines[0], file, 0, {});
  expect(preview.tables[0].data[0]).toContain("1.10");
  await lab.ingest("1.csv", files[1]);
  await lab.holds(2);
  expect(await lab.rows("bench", ["sn", "v"])).toEqual(["A1,0", "1.10,0.5"]);
});

test("a file whose spelling cannot be followed into a text column fails", async () => {
  const lab = await afterFirstFile([{ sql: "SELECT COLUMNS('sn|v') FROM input" }], TABLES);
  const { status, error } = await lab.ingest("1.csv", TABLES[1]);
  expect(status).toBe("failed");
  expect(error).toMatch(/column "sn": The table has text here, but the query gives FLOAT64.*read\.columns/s);
});

test.each<[steps: string | object[], sources: string]>([
  ["SELECT A AS x FROM input", "a"],
  ["SELECT a * 2 AS x, b AS y FROM input", ""],
  ["SELECT a::VARCHAR AS x FROM input", ""],
  ["SELECT a AS y, y AS x FROM input", "a"],
  ["WITH one(p, q) AS (SELECT a, b FROM input), two AS (SELECT q AS x FROM one) FROM two", "b"],
  ["WITH input AS (SELECT c AS x FROM input) FROM input", "c"],
  ["SELECT r.x FROM (SELECT a AS x FROM input) l, (SELECT b AS x FROM input) r", "b"],
  ["FROM (SELECT a AS x FROM input) FULL JOIN (SELECT b AS x FROM input) USING (x)", "a b"],
  ["SELECT * RENAME (c AS x) FROM input", "c"],
  ["SELECT * FROM input t(y, x)", "b"],
  ["SELECT a AS x FROM input UNION ALL SELECT c FROM input", "a c"],
  ["SELECT a FROM input UNION ALL BY NAME SELECT c AS x FROM input", "c"],
  ["SELECT CASE WHEN a > 0 THEN b ELSE coalesce(c, 'none') END AS x FROM input", "b c"],
  ["SELECT max(a) AS x FROM input", ""],
  ["SELECT arg_max(a, b, 3) AS x FROM input", ""],
  ["SUMMARIZE input", ""],
  ["SELECT arg_max(a, b) AS x FROM input", "a"],
  ["SELECT (SELECT first(c) FROM input) AS x", "c"],
  ["UNPIVOT (SELECT a AS x, b FROM input) ON b", "a"],
  [[{ sql: "SELECT a AS p1, b AS p2, c FROM input" }, { pivot: { into: { x: "p*" } } }], "a b"],
  [[{ pivot: { into: { x: "*" }, keep: "a" } }], "b c"],
  [[{ sql: "SELECT b AS x FROM input" }, { "table-to-stream": {} }, { "stream-to-table": {} }], "b"],
  [[{ sql: "SELECT b AS x FROM input" }, { "table-to-stream": {} }, { sql: "SELECT VALUE AS x FROM input" }], ""],
  [
    [
      { sql: "SELECT b AS x FROM input" },
      { "table-to-stream": {} },
      { sql: "SELECT * REPLACE (VALUE::DOUBLE * 2 AS VALUE) FROM input" },
      { "stream-to-table": {} },
    ],
    "",
  ],
])("the columns that reach x unchanged through %j", async (steps, sources) => {
  const pipeline = await buildPipeline(typeof steps === "string" ? [{ sql: steps }] : steps);
  expect((await pipeline.sourcesOf(["x"], fields("a b c"))).join(" ")).toBe(sources);
});
