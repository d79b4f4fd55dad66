import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../table/errors.ts";
import { tries } from "../support/tries.ts";
import { anyTable } from "./arbitrary.ts";
import { fields, run, table } from "./run.ts";

const readings = () =>
  table("unit n:INT64", [
    ["b", 2n ** 62n],
    ["a", 1n],
    ["b", 2n ** 62n + 1n],
  ]);

test.each([
  { sql: "SELECT unit AS u FROM input WHERE n > 1; -- done", spec: "u", rows: "b b" },
  { sql: "SELECT sum(n) AS s FROM input WHERE unit = 'a'", spec: "s:INT64", rows: "1" },
  { sql: "SELECT sum(n) AS s FROM input", spec: "s", rows: "9223372036854775810" },
  { sql: "SELECT n * 0.1 AS d FROM input WHERE n = 1", spec: "d:FLOAT64", rows: "0.1" },
  { sql: "SELECT n * 0.1 AS d FROM input LIMIT 1", spec: "d", rows: "461168601842738790.4" },
  {
    sql: "SELECT list(unit) AS l, DATE '1970-01-02' AS d FROM input",
    spec: "l d:TIMESTAMP",
    rows: "[b, a, b],86400000",
  },
  { sql: "FROM input WHERE false", spec: "unit n:INT64", rows: "" },
])("$sql", async ({ sql, spec, rows }) => {
  const result = await run([{ sql }], readings());
  expect([result.spec, result.rows.join(" ")]).toEqual([spec, rows]);
});

test.each([
  { way: "in memory", pad: "", files: 0 },
  { way: "through a scratch file", pad: "x".repeat(300_000), files: 1 },
])("SELECT * changes nothing, $way", async ({ pad, files }) => {
  await fc.assert(
    fc.asyncProperty(anyTable, async ({ spec, rows, batchRows }) => {
      const padded = table(
        `${spec} padding`,
        rows.map((row, at) => [...row, at === 0 ? pad : ""]),
        batchRows,
      );
      const result = await run([{ sql: { query: "SELECT * EXCLUDE (padding) FROM input" } }], padded);
      expect({ spec: result.spec, rows: result.rows }).toEqual({ spec, rows });
      expect(result.scratchFiles()).toHaveLength(rows.length > 0 ? files : 0);
    }),
    { numRuns: tries(20) },
  );
});

test("small files that share a connection see nothing of each other", async () => {
  const sql = "SELECT sum(n) AS total, getvariable('gain') AS gain, getvariable('G' || 'ain') AS same FROM input";
  const ask = async (n: number, ...variables) => {
    const rows = Array.from({ length: 3000 }, (_, at) => [at % 1000 === 999 ? n : null]);
    const result = await run([{ sql }], table("n:INT32", rows, 3000), "fail", variables);
    return `${result.spec.split(" ")[1]} ${result.rows} ${result.scratchFiles()}`.trim();
  };
  const gain = (dataType: string, text: string) => ({ name: "Gain", dataType, text });
  expect(await ask(1, gain("INT32", "2"))).toBe("gain:INT32 3,2,2");
  expect(await ask(2, gain("STRING", "high"))).toBe("gain 6,high,high");
  expect(await ask(3)).toMatch(/ 9,,$/);
  expect(await Promise.all([4, 5].map((n) => ask(n, gain("INT32", `${n}`))))).toEqual([
    "gain:INT32 12,4,4",
    "gain:INT32 15,5,5",
  ]);
});

test("a small input's large result is whole, and a failure does not reach the next file", async () => {
  const sql = "SELECT range * v::INT AS n FROM input, range(60000)";
  await expect(run([{ sql }], table("v", [["x"]]))).rejects.toThrow("Could not convert");
  expect((await run([{ sql }], table("v", [["1"]]))).rows).toHaveLength(60_000);
});

test("rows keep their order across row groups", async () => {
  const rows = Array.from({ length: 300_000 }, (_, at) => [(at * 7919) % 300_000]);
  const result = await run([{ sql: "SELECT n FROM input WHERE n >= 0" }], table("n:INT32", rows, 70_000));
  expect(result.rows.join()).toBe(rows.join());
});

test("names that differ only in case both come through, and neither is taken for the other", async () => {
  const input = () => table("V v", [["big", "small"]]);
  expect(await run([{ sql: "SELECT *, v_2 AS second FROM input" }], input())).toMatchObject({
    spec: "V v second",
    rows: [["big", "small", "small"]],
    findings: [{ column: "V" }, { column: "v" }],
  });
  await expect(run([{ sql: "SELECT v FROM input" }], input())).rejects.toThrow(/"v" not found.*v_2/s);
});

test.each([
  { sql: "SELECT v FROM input ORDER BY v", want: [-1, 0, 3] },
  { sql: "SELECT v FROM input /* é */ ORDER BY 1 DESC; -- done", want: [3, 0, -1] },
  { sql: "WITH c AS (FROM input ORDER BY v) SELECT v AS w FROM c", want: [-1, 0, 3] },
])("a sort keeps its order: $sql", async ({ sql, want }) => {
  const input = table("v:FLOAT64", [[3], [0], [-1]]);
  expect((await run([{ sql }], input)).rows.map(([value]) => value)).toEqual(want);
});

test.each([
  { select: "*", want: ["V", "V"] },
  { select: "A AS renamed, b * 1000 AS b", want: ["V", undefined] },
  { select: "* REPLACE (a * 1000 AS a)", want: [undefined, "V"] },
  { select: "* EXCLUDE (a), 1 AS a", want: ["V", undefined] },
  { select: "COLUMNS(*) * 1000", want: [undefined, undefined] },
  { select: "arg_max(a, b) AS at_peak, count(b) AS n", want: ["V", undefined] },
  { select: "if(b > 0, a, NULL) AS x, if(b > 0, a, a * 1000) AS y", want: ["V", undefined] },
  { select: "* FROM (SELECT a AS b, b * 1000 AS a FROM input) UNION SELECT a, b", want: ["V", undefined] },
  {
    select: "x.a, input.b FROM (SELECT a * 1000 AS a FROM input) x JOIN input USING (a) UNION SELECT a, b",
    want: [undefined, "V"],
  },
])("only an unchanged column keeps its unit: $select", async ({ select, want }) => {
  const schema = fields("a:FLOAT64 b:FLOAT64").map((field) => ({ ...field, properties: { unit: "V" } }));
  const result = await run([{ sql: `SELECT ${select} FROM input` }], table(schema, []));
  expect(result.schema.map(({ properties }) => properties.unit)).toEqual(want);
});

test.each([
  { sql: "SELECT units FROM input", want: /"units" not found.*\(step "mine"\)\.\nCandidate bindings: "unit"/ },
  { sql: "SELECT unit::INT FROM input", want: /Could not convert string 'b'/ },
  { sql: "SELECT 1; SELECT 2", want: /single SELECT/ },
  { sql: "COPY input TO 'out.csv'", want: /single SELECT/ },
  { sql: "FROM read_text('package.json')", want: /reads only the table named input/ },
  { sql: "SELECT n, n FROM input", want: /Two columns would be named "n"/ },
  { sql: "SELECT if(range = 900000, error('late'), 1) FROM range(1000000)", want: /late/ },
])("refused: $sql", async ({ sql, want }) => {
  const error = await run([{ sql, name: "mine" }], readings()).catch((thrown) => thrown);
  expect(error.message).toMatch(want);
  expect(error).toBeInstanceOf(UserError);
});

test("a join that would pass the row limit is refused", { tags: ["slow"] }, async () => {
  const sql = "SELECT 1 FROM input, range(100000), range(100000)";
  const error = await run([{ sql }], readings()).catch((thrown) => thrown);
  expect(error.message).toMatch(/the limit is 1,000,000,000 rows/);
  expect(error).toBeInstanceOf(UserError);
});
