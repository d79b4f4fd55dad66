import fc from "fast-check";
import { expect, test } from "vitest";
import { anyTable } from "./arbitrary.ts";
import { run, table } from "./run.ts";

const people = () =>
  table("age:INT32 who", [
    [30, "bo"],
    [null, "al"],
  ]);

/** `"1,a,5 1,b,"`: rows of ID, FIELD and VALUE. */
function stream(text: string, batchRows?: number) {
  const rows = text.split(" ").map((row) => row.split(",").map((cell) => cell || null));
  return table("ID FIELD VALUE", rows, batchRows);
}

test("table-to-stream counts records from 1, and null stays null", async () => {
  expect(await run([{ "table-to-stream": {} }], people())).toMatchObject({
    spec: "ID:INT64 FIELD VALUE",
    rows: [
      [1n, "age", "30"],
      [1n, "who", "bo"],
      [2n, "age", null],
      [2n, "who", "al"],
    ],
    lines: [2, 2, 3, 3],
  });
});

test("table-to-stream takes its ID from a column", async () => {
  const { spec, rows } = await run([{ "table-to-stream": { id: "who", idName: "key" } }], people());
  expect([spec, rows.join(" ")]).toEqual(["key FIELD VALUE", "bo,age,30 al,age,"]);
});

test.each([
  { why: "sorts, and infers", options: {}, spec: "ID y:FLOAT64 x:INT32 z", rows: "a,,2,007 b,1.5,4," },
  { why: "adjacent runs", options: { sort: false }, spec: "ID y:FLOAT64 x:INT32 z", rows: "b,1.5,, a,,2,007 b,,4," },
  { why: "zeros", options: { zeroForMissing: true }, spec: "ID y:FLOAT64 x:INT32 z", rows: "a,0,2,007 b,1.5,4," },
  {
    why: "a declared schema gives order and types",
    options: { includeId: false, schema: { z: "INT64", x: "FLOAT32", y: "STRING", w: "BOOL" } },
    spec: "z:INT64 x:FLOAT32 y w:BOOL",
    rows: "7,2,, ,4,1.50,",
  },
])("stream-to-table: $why", async ({ options, spec, rows }) => {
  const result = await run([{ "stream-to-table": options }], stream("b,y,1.50 a,x,2 a,z,007 b,x,3 b,x,4"));
  expect([result.spec, result.rows.join(" ")]).toEqual([spec, rows]);
  expect(result.findings).toMatchObject([{ line: 6, message: expect.stringContaining("1 value") }]);
});

test.each([
  { type: "INT32", ids: [10, null, 9, -1], want: [-1, 9, 10, null] },
  { type: "STRING", ids: ["9", "😀", "10", "～", "B", "a"], want: ["10", "9", "B", "a", "～", "😀"] },
  { type: "FLOAT64", ids: [Number.NaN, 1, Number.NaN], want: [1, Number.NaN] },
])("$type IDs sort as their type does", async ({ type, ids, want }) => {
  const cells = ids.map((id) => [id, "f", true]);
  const steps = [{ "stream-to-table": { id: "k", field: "n", value: "v" } }];
  expect((await run(steps, table(`k:${type} n v:BOOL`, cells))).rows).toEqual(want.map((id) => [id, true]));
});

test("a bad row is left out of its record", async () => {
  const schema = { n: "INT32", s: { type: "STRING", size: 2 } };
  const input = stream("a,n,1 a,n,x a,s,abc b,other,1 c,,1 d,s,éé");
  const { rows, bad } = await run([{ "stream-to-table": { schema, name: "back" } }], input, "reject");
  expect(rows.join(" ")).toBe("a,1, d,,éé");
  expect(bad.toSorted((a, b) => Number(a.line) - Number(b.line))).toMatchObject([
    { line: 3, column: "n", value: "x", text: "a,n,x", problem: 'is not an integer that fits INT32 (step "back")' },
    { line: 4, column: "s", value: "abc" },
    { line: 5, column: "FIELD", value: "other" },
    { line: 6, column: "FIELD" },
  ]);
});

test("a record that lacks a field which may not be null is bad", async () => {
  const steps = [{ "stream-to-table": { schema: { n: { type: "INT32", nullable: false }, s: "STRING" } } }];
  await expect(run(steps, stream("b,s,x a,n,1"))).rejects.toThrow('line 2, column "n": The cell is empty');
});

test("a field may not have the ID's name", async () => {
  await expect(run([{ "stream-to-table": {} }], stream("a,ID,1"))).rejects.toThrow('both named "ID"');
  expect((await run([{ "stream-to-table": { includeId: false } }], stream("a,ID,1"))).rows).toEqual([[1]]);
});

test.each([
  { there: {}, back: {}, want: "age:INT32 who" },
  { there: { idName: "n" }, back: { includeId: true }, want: "n:INT64 age:INT32 who" },
  { there: { id: "who" }, back: {}, want: "ID age:INT32" },
  { there: { id: "who" }, back: { schema: "input" }, want: "age:INT32 who" },
  { there: { id: "who" }, back: { schema: "input", includeId: true }, want: "who age:INT32" },
])("the ID after $there and $back", async ({ there, back, want }) => {
  expect((await run([{ "table-to-stream": there }, { "stream-to-table": back }], people())).spec).toBe(want);
});

test("there and back returns the same columns, types and values", async () => {
  const steps = [{ "table-to-stream": {} }, { "stream-to-table": { schema: "input" } }];
  await fc.assert(
    fc.asyncProperty(anyTable, async ({ spec, rows, batchRows }) => {
      const result = await run(steps, table(spec, rows, batchRows));
      expect({ spec: result.spec, rows: result.rows }).toEqual({ spec, rows });
    }),
  );
});

test("records agree with a plain model, however the stream is cut into batches", async () => {
  const cell = fc.tuple(
    fc.constantFrom("a", "b", "c"),
    fc.constantFrom("x", "y"),
    fc.constantFrom("1", "2", "bad", null),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(cell), fc.boolean(), fc.integer({ min: 1, max: 5 }), async (cells, sort, batchRows) => {
      const records: { id: string; values: Record<string, number | null> }[] = [];
      for (const [id, field, value] of sort ? cells.toSorted(([a], [b]) => a.localeCompare(b)) : cells) {
        if (records.at(-1)?.id !== id) records.push({ id, values: {} });
        if (value !== "bad") records[records.length - 1].values[field] = value === null ? null : Number(value);
      }
      const want = records.flatMap(({ id, values: { x, y } }) =>
        x === undefined && y === undefined ? [] : [[id, x ?? null, y ?? null]],
      );
      const steps = [{ "stream-to-table": { sort, schema: { x: "INT32", y: "INT32" } } }];
      expect((await run(steps, table("ID FIELD VALUE", cells, batchRows), "reject")).rows).toEqual(want);
    }),
  );
});

test("a sparse stream of many fields", async () => {
  const cells = Array.from({ length: 1500 }, (_, at) => [at, `f${at}`, String(at)]);
  const { rows } = await run([{ "stream-to-table": {} }], table("ID:INT32 FIELD VALUE", cells, 1500));
  expect(rows.map((row) => [row.findLastIndex((value) => value !== null), row.filter((v) => v !== null)])).toEqual(
    cells.map((_, at) => [at + 1, [at, at]]),
  );
});

const noon = Date.UTC(2026, 3, 3, 12);

test.each([
  { why: "decimal comma", values: ["3,31", "1.234", "N/A"], want: [3.31, 1234, null] },
  { why: "a date's order shows", values: ["03.04.2026 12:00", "13.04.2026 12:00"], want: [noon, noon + 864e6] },
  { why: "a date in doubt stays text", values: ["03/04/2026"], want: ["03/04/2026"] },
  { why: "microseconds stay", values: ["2026-04-03T12:00:00.000001Z"], want: ["2026-04-03T12:00:00.000001Z"] },
  { why: "a given mark", type: "FLOAT64", spelling: { decimal: "," }, values: ["1.234", "0,5"], want: [1234, 0.5] },
  { why: "a given order", type: "TIMESTAMP", spelling: { dateOrder: "MDY" }, values: ["4/3/2026 12:00"], want: [noon] },
  {
    why: "a given zone",
    spelling: { timeZone: "Europe/Berlin" },
    values: ["2026-04-03 14:00:00", "2026-04-03T12:00:00Z", "2026-03-29 02:30:00"],
    want: [noon, noon],
    problem: "is a time that the clocks skipped",
  },
  { why: "no guess when declared", type: "FLOAT64", values: ["1,234"], want: [], problem: "is not a number" },
  { why: "nor of a date", type: "TIMESTAMP", values: ["03/04/2026"], want: [], problem: "is not a time" },
])("values as a file spells them: $why", async ({ type, spelling, values, want, problem }) => {
  const steps = [{ "stream-to-table": { includeId: false, spelling, schema: type && { v: type } } }];
  const cells = values.map((value, at) => [at, "v", value]);
  const { rows, bad } = await run(steps, table("ID:INT32 FIELD VALUE", cells), "reject");
  expect(rows.flat()).toEqual(want);
  expect(bad).toMatchObject(problem ? [{ value: values.at(-1), problem: expect.stringContaining(problem) }] : []);
});

test("a field of numbers keeps its odd cells beside it, and they are never made 0", async () => {
  const rows = "a,v,1.5 b,v,OL c,v,2.5 d,v,9.9E37 e,v,<0.1 e,w,x f,w,7 g,v,N/A g,w,y";
  const result = await run([{ "stream-to-table": { zeroForMissing: true } }], stream(rows));
  expect(result.schema.map(({ name, dataType }) => `${name}:${dataType}`).join()).toBe(
    "ID:STRING,v:FLOAT64,v (text):STRING,w:STRING",
  );
  expect(result.rows.join(" ")).toBe("a,1.5,, b,,OL, c,2.5,, d,,9.9E37, e,,<0.1,x f,0,,7 g,0,,y");
  expect(result.findings).toMatchObject([{ column: "v" }]);
});
