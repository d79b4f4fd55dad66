import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import ExcelJS from "exceljs";
import { beforeAll, expect, test } from "vitest";
// SQL runs in a process of its own, which needs the built code.
import { serviceFor } from "../../dist/service/service.js";
import { querySql } from "../../dist/service/sql/query.js";
import { toFile } from "../../dist/service/tables/export.js";
import { sqlText } from "../../storage/query/sql-text.ts";
import { counting, storeTable, temporaryService, valuesOf } from "./tables.ts";

const { service, folder } = temporaryService(serviceFor);
const rowsOf = async (sql: string) => valuesOf(await querySql(service, sql));
let id: string;

beforeAll(async () => {
  id = await storeTable(service, [counting("n", 5), counting("V", 5, 10), counting("v", 5, 20)], { name: "Run-07" });
  await storeTable(service, [counting("n", 1)], { name: "twin" });
  await storeTable(service, [counting("n", 1)], { name: "twin" });
  await storeTable(service, [counting("n", 1)], { name: "a" });
  await storeTable(service, [counting("n", 2)], { name: "A" });
  const row = { name: "row", dataType: "INT64" as const, values: [0n, 1n] };
  const bench = { routine: "bench", generatedIndex: true, segmentRows: 1 };
  const first = [
    row,
    { name: "volts", dataType: "INT32" as const, values: [1, 2] },
    { name: "count", dataType: "INT64" as const, values: [2n ** 53n + 1n, null] },
  ];
  await storeTable(service, first, { ...bench, name: "one", properties: { file: "one.csv", volts: "24" } });
  await storeTable(service, first, { ...bench, name: "two", properties: { file: "it's.csv" } });
  const other = [
    row,
    { name: "count", dataType: "FLOAT64" as const, values: [0.5, 1.5] },
    { name: "volts", dataType: "FLOAT64" as const, values: [1.5, null] },
    { name: "at", dataType: "TIMESTAMP" as const, values: [0, 1] },
  ];
  await storeTable(service, other, { ...bench, name: "three", properties: { file: "three.csv" } });
});

test("tables are found by name, in any case, and by id", async () => {
  const sql = `WITH twin AS (FROM "run-07" WHERE n > 2) SELECT sum(a.n), max(b.n) FROM twin a, "${id}" b; -- done`;
  expect(await rowsOf(sql)).toEqual([[35n, 4]]);
});

test("columns whose names differ only in case are never taken for each other", async () => {
  const result = await querySql(service, 'FROM "Run-07"', { take: 1 });
  expect(result.columns.map(({ name }) => name)).toEqual(["n", "V_1", "v_2"]);
  expect([await valuesOf(result), result.totalRowCount]).toEqual([[[0, 10, 20]], 5]);
  await expect(rowsOf('SELECT v FROM "Run-07"')).rejects.toThrow(/"v" not found.*v_2/s);
});

test.each(["routines.bench", "bench"])("%s unites a routine's tables without loss", async (view) => {
  const result = await querySql(service, `SELECT * EXCLUDE table_id FROM ${view} ORDER BY file, row`);
  const names = ["row", "volts", "count", "count (text)", "at", "file", "volts_2", "table_name"];
  expect(result.columns.map(({ name }) => name)).toEqual(names);
  expect(await valuesOf(result)).toEqual([
    [0n, 1, null, "9007199254740993", null, "it's.csv", null, "two"],
    [1n, 2, null, null, null, "it's.csv", null, "two"],
    [0n, 1, null, "9007199254740993", null, "one.csv", 24, "one"],
    [1n, 2, null, null, null, "one.csv", 24, "one"],
    [0n, 1.5, 0.5, null, 0, "three.csv", null, "three"],
    [1n, null, 1.5, null, 1, "three.csv", null, "three"],
  ]);
});

test.each([
  { why: "a column that is empty in one file", dataType: "STRING", values: [null, null], want: 10.5 },
  { why: "a table with no rows", dataType: "STRING", values: [], want: 10.5 },
  { why: "integers that a float holds", dataType: "INT64", values: [3_000_000_000n, 1n], want: 3e9 },
  { why: "real text", dataType: "STRING", values: [null, "99x"], want: 10.5 },
  { why: "numbers among text", dataType: "STRING", values: ["11.5", "099", "OPEN"], want: 11.5 },
] as const)("a routine's numbers stay numbers: $why", async ({ why, dataType, values, want }) => {
  const store = (column) => storeTable(service, [counting("n", column.values.length), column], { routine: why });
  await store({ name: "v", dataType, values });
  await store({ name: "v", dataType: "FLOAT64", values: [9.5, 10.5] });
  expect(await rowsOf(`SELECT max(v) FROM routines."${why}"`)).toEqual([[want]]);
});

test("each column of a routine is judged by its own values", async () => {
  const store = (...columns) => storeTable(service, [counting("n", 1), ...columns], { routine: "several" });
  const names = ["empty", "text", "small", "huge"];
  const odd = [
    ["STRING", null],
    ["STRING", "x"],
    ["INT64", 1n],
    ["INT64", 2n ** 60n],
  ];
  await store(...odd.map(([dataType, value], at) => ({ name: names[at], dataType, values: [value] })));
  await store(...names.map((name) => ({ name, dataType: "FLOAT64", values: [0.5] })));
  const { columns } = await querySql(service, `SELECT COLUMNS('${names.join("|")}') FROM routines.several`);
  const numbers = columns.filter(({ dataType }) => dataType === "FLOAT64");
  expect(numbers.map(({ name }) => name)).toEqual(names);
  expect(await rowsOf('SELECT max("text (text)"), max(small), max("huge (text)") FROM routines.several')).toEqual([
    ["x", 1, String(2n ** 60n)],
  ]);
});

test("sums, counts and decimals are numbers, unless one of their values has too many digits", async () => {
  const selected = [
    ["-sum(i) OVER ()", "INT64", -4_498_500n],
    ["count_if(i < 3) OVER ()", "INT64", 3n],
    ["i::UBIGINT", "INT64", 0n],
    ["i::BIGNUM", "INT64", 0n],
    ["i * 0.10 - 7", "FLOAT64", -7],
    ["-.5", "FLOAT64", -0.5],
    ["NULL::DECIMAL", "FLOAT64", null],
    // Only the last row, in a later batch, is too large.
    ["9223372036854772809::HUGEINT + i", "STRING", "9223372036854772809"],
    ["if(i < 2999, 0.5, 0.12345678901234567891)", "STRING", "0.50000000000000000000"],
  ];
  const result = await querySql(service, `SELECT ${selected.map(([sql]) => sql)} FROM range(3000) t(i) ORDER BY i`);
  expect(result.columns.map(({ dataType }) => dataType)).toEqual(selected.map(([, dataType]) => dataType));
  const rows = await valuesOf(result);
  expect([rows.length, rows[0]]).toEqual([3000, selected.map(([, , first]) => first)]);
});

test("a negative sum is a number in a CSV and a workbook", async () => {
  const rows = await querySql(service, 'SELECT -sum(n) AS s FROM "Run-07"');
  const [csv, xlsx] = ["csv", "xlsx"].map((extension) => join(folder, `sum.${extension}`));
  for (const path of [csv, xlsx]) await toFile(path, {})(rows);
  expect(readFileSync(csv, "utf8")).toBe('"s"\r\n-10\r\n');
  expect((await new ExcelJS.Workbook().xlsx.readFile(xlsx)).worksheets[0].getCell("A2").value).toBe(-10);
});

test.each([
  ["SELEC 1", "syntax error"],
  ["SELECT 1; SELECT 2", "single SELECT"],
  ["DROP VIEW one", "single SELECT"],
  ["", "single SELECT"],
  ["FROM nothing", 'There is no table "nothing"'],
  ["FROM twin", '2 tables are named "twin"'],
  ['FROM "a", "A" b', "cannot tell"],
  ["FROM routines.default", "has no tables yet"],
  ["FROM information_schema.tables", "There is no table"],
  ["FROM (SHOW TABLES)", "cannot list the tables"],
  ["SELECT 'x'::INT FROM one", "Could not convert"],
  ["FROM range(1000001)", "larger than 1,000,000 rows"],
])("refuses %j", async (sql, message) => {
  const refusal = { name: "UserError", message: expect.stringContaining(message) };
  await expect(querySql(service, sql, { take: Infinity })).rejects.toMatchObject(refusal);
});

test.each([
  ["SELECT 'ä😀', 1\r\n\tFROM one WHERE WHERE", 2, 17],
  ["SELECT 1 +\n", 1, 11],
  ["SELECT '温度😀', nope FROM one", 1, 15],
  [`SELECT 1,\n  ${"1 + ".repeat(60)}nope${" + 1".repeat(60)} FROM one`, 2, 243],
  [`SELECT ${"1 + ".repeat(60)}) + 2`, 1, 248],
  ['SELECT nothing\nFROM "nothing"', 2, 6],
  ["SELECT 'x'::INT FROM one", undefined, undefined],
])("places the mistake in %j", async (sql, line, character) => {
  const { fault } = await querySql(service, sql).catch((error) => error);
  expect([fault.line, fault.character]).toEqual([line, character]);
});

test("files are neither read nor written", async () => {
  const path = join(folder, "private.csv");
  writeFileSync(path, "a\n1\n");
  const before = readdirSync(folder);
  await expect(rowsOf(`FROM read_csv(${sqlText(path)})`)).rejects.toThrow("not allowed");
  await expect(rowsOf(`FROM ${sqlText(path)}`)).rejects.toThrow("There is no table");
  await expect(rowsOf(`COPY one TO ${sqlText(join(folder, "out.csv"))}`)).rejects.toThrow("single SELECT");
  expect(readdirSync(folder)).toEqual(before);
});

test("a timeout and a signal each stop an endless query, and leave nothing behind", { tags: ["slow"] }, async () => {
  const endless = "SELECT max(hash(i)) FROM range(1e15::BIGINT) t(i)";
  await expect(querySql(service, endless, { timeoutSeconds: 0.5 })).rejects.toThrow("stopped after 0.5 seconds");
  await expect(querySql(service, endless, {}, AbortSignal.timeout(300))).rejects.toMatchObject({
    name: "TimeoutError",
  });
  expect(readdirSync(service.store.presence.enter()).filter((name) => !name.startsWith("lock"))).toEqual([]);
});
