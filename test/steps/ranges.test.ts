// @module-tag slow
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import type { Recipe } from "../../jobs/job.ts";
import { createJobRunner } from "../../jobs/run/runner.ts";
import { compareCells } from "../../jobs/steps/compare.ts";
import { orderOf } from "../../jobs/steps/stream-to-table/id-order.ts";
import { type Value, vectorOf } from "../../table/batch.ts";
import type { DataType } from "../../table/schema.ts";

const root = mkdtempSync(join(tmpdir(), "tabledrop-ranges-"));
const runner = createJobRunner({ threads: 3 });
afterAll(async () => {
  await runner.close();
  rmSync(root, { recursive: true, force: true });
});

async function preview(lines: string[], recipe: Recipe) {
  const path = join(root, "input.csv");
  writeFileSync(path, `${lines.join("\n")}\n`);
  const output = { kind: "preview", rows: 1e9 } as const;
  const result = await runner.run({ file: { path, name: "a.csv" }, recipe, output, scratchDirectory: join(root, "s") });
  const [{ columns, data = [] }] = result.tables;
  const skipped = columns[0].properties.generated ? 1 : 0;
  const spec = columns.slice(skipped).map(({ name, dataType }) => `${name}:${dataType}`);
  return { ...result, spec: spec.join(" "), rows: data.map((row) => row.slice(skipped).join()) };
}

test.each<[DataType, fc.Arbitrary<Value>]>([
  ["STRING", fc.string({ unit: fc.constantFrom("a", "b", "\0", "é", "😀"), maxLength: 5 })],
  ["FLOAT64", fc.oneof(fc.double(), fc.constantFrom(0, -0, Number.NaN, Infinity))],
  ["INT32", fc.integer()],
  ["INT64", fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)],
  ["BOOL", fc.boolean()],
])("the radix sort of %s agrees with a plain stable one", (dataType, value) => {
  fc.assert(
    fc.property(fc.array(fc.option(value), { maxLength: 300, size: "max" }), (values) => {
      const ids = vectorOf(dataType, values);
      expect([...orderOf(ids, true)]).toEqual([...values.keys()].sort((a, b) => compareCells(ids, a, ids, b)));
    }),
  );
});

// Enough for three ranges.
const CELLS = 60_000;
const PADDING = "x".repeat(100);
const scrambled = (at: number) => Math.imul(at, 0x9e3779b1) >>> 8;

test.each<{ why: string; idOf: (at: number) => number; sort?: boolean }>([
  { why: "sorted, with records across the cuts", idOf: (at) => Math.floor(at / 7) },
  { why: "records in any order", idOf: (at) => scrambled(Math.floor(at / 7)) },
  { why: "cells in any order, many repeated", idOf: (at) => scrambled(at) % 5_000 },
  { why: "one ID has most of the cells", idOf: (at) => (at % 50 ? 5 : scrambled(at) % 11) },
  { why: "adjacent runs only", idOf: (at) => Math.floor(at / 7) % 100, sort: false },
])("a stream read in ranges: $why", async ({ idOf, sort = true }) => {
  // Each range meets the fields in another order, and only the last knows `late`.
  const fieldOf = (at: number) => (at > CELLS - 9 ? 3 : at < 3 ? at : scrambled(at + 1) % 3);
  const names = ["a", "b", "c", "late"].map((name) => name + PADDING);
  const cells = Array.from({ length: CELLS }, (_, at) => [idOf(at), fieldOf(at), at === CELLS - 20 ? 0.5 : at]);
  const want: (number | null)[][] = [];
  for (const [id, field, value] of sort ? cells.toSorted(([a], [b]) => a - b) : cells) {
    if (want.at(-1)?.[0] !== id) want.push([id, null, null, null, null]);
    want[want.length - 1][field + 1] = value;
  }
  const lines = ["ID,FIELD,VALUE", ...cells.map(([id, field, value]) => `${id},${names[field]},${value}`)];
  const { spec, rows } = await preview(lines, { steps: [{ "stream-to-table": { sort } }] });
  const types = names.map((name, at) => `${name}:${at === fieldOf(CELLS - 20) ? "FLOAT64" : "INT32"}`);
  expect(spec).toBe(`ID:INT32 ${types.join(" ")}`);
  expect(rows.join("\n") === want.join("\n")).toBe(true);
});

test("a wide stream that comes field by field", async () => {
  const cells = Array.from({ length: CELLS }, (_, at) => `${at % 400},f${Math.floor(at / 400)}${PADDING},${at}`);
  const { rows } = await preview(["ID,FIELD,VALUE", ...cells], { steps: [{ "stream-to-table": {} }] });
  const want = Array.from({ length: 400 }, (_, id) => [
    id,
    ...Array.from({ length: CELLS / 400 }, (_, at) => at * 400 + id),
  ]);
  expect(rows.join("\n") === want.join("\n")).toBe(true);
});

test("bad rows of later ranges keep their lines and their text", async () => {
  const lines = ["ID,FIELD,VALUE", ...Array.from({ length: CELLS }, (_, at) => `${CELLS - at},n${PADDING},${at}`)];
  lines[50_000] = `"7",n${PADDING},oops`;
  lines[57_000] = `"8",other,1`;
  const steps = [{ "stream-to-table": { schema: { [`n${PADDING}`]: "INT32" } } }];
  const { rejects, rows } = await preview(lines, { steps, read: { onBadRow: "reject" } });
  expect(rejects).toMatchObject([50_000, 57_000].map((at) => ({ line: at + 1, text: lines[at] })));
  expect(rows.length).toBe(CELLS - 2);
});

test("sql sees all the ranges in order, with the types that the last one settles", async () => {
  const lines = ["n,a,b", ...Array.from({ length: CELLS }, (_, at) => `${at},${at},${PADDING}`), "-1,0.5,end"];
  const { spec, rows } = await preview(lines, {
    steps: [{ pivot: { into: { v: ["a"] } } }, { sql: "SELECT n, v FROM input WHERE n % 25000 = 0 OR n < 0" }],
  });
  expect([spec, rows]).toEqual(["n:INT32 v:FLOAT64", ["0,0", "25000,25000", "50000,50000", "-1,0.5"]]);
});

test("there, through sql and back, in ranges, with a declared INDEX that repeats", async () => {
  const lines = ["n,k,b", ...Array.from({ length: CELLS }, (_, at) => `${at},${at % (CELLS - 1)},${PADDING}`)];
  const back = { "stream-to-table": { schema: "input" } };
  const { rows, rejects } = await preview(lines, {
    steps: [{ "table-to-stream": { id: "n" } }, { sql: "FROM input" }, back],
    read: { onBadRow: "reject" },
    table: { index: "k" },
  });
  expect(rows.join("\n") === lines.slice(1, -1).join("\n")).toBe(true);
  expect(rejects).toMatchObject([{ reason: expect.stringContaining("in the INDEX already") }]);
});

test("a record that spans many batches counts each bad and each replaced value once, and keeps its first line", async () => {
  const field = `n${PADDING.slice(0, 14)}`;
  const cells = Array.from({ length: 240_000 }, (_, at) => `7,${field},${at % 50_000 === 49_999 ? "oops" : at}`);
  const schema = { [field]: "INT32", never: { type: "INT32", nullable: false } };
  const { rejects, findings } = await preview(["ID,FIELD,VALUE", ...cells], {
    steps: [{ "stream-to-table": { schema } }],
    read: { onBadRow: "reject" },
  });
  expect(rejects.map(({ line }) => line)).toEqual([2, 50_001, 100_001, 150_001, 200_001]);
  expect(findings).toContainEqual({ line: 3, message: expect.stringContaining("239,995 values gave way") });
});
