import fc from "fast-check";
import { expect, test } from "vitest";
import { readDecimated } from "../../service/tables/query.ts";
import type { Value } from "../../table/batch.ts";
import { DECIMATION_METHODS, type Decimation, DISTRIBUTIONS } from "../../table/query.ts";
import { tries } from "../support/tries.ts";
import { filtersFor, MODEL_TABLES, modelRows, unsigned, unsignedValuesOf } from "./model.ts";
import { counting, storeTable, temporaryService, valuesOf } from "./tables.ts";

const { service } = temporaryService();

/** `rows` are in x order. */
function plainDecimation(rows: Value[][], x: number, ys: number[], options: Required<Decimation>): Value[][] {
  const { method, intervals, distribution } = options;
  const total = rows.length;
  if (intervals === 0) return [];
  if (method === "LOSSY" && total <= intervals) return rows;
  if (method === "LOSSY" && distribution === "EQUAL_FREQUENCY") {
    return Array.from({ length: intervals }, (_, at) => rows[Math.ceil((at * (total - 1)) / (intervals - 1)) || 0]);
  }
  const xs = rows.map((row) => Number(row[x]));
  const partOf = (rank: number) =>
    distribution === "EQUAL_FREQUENCY"
      ? Math.floor((rank * intervals) / total)
      : Math.min(intervals - 1, Math.floor(((xs[rank] - xs[0]) / (xs[total - 1] - xs[0] || 1)) * intervals));
  const kept = new Set();
  for (let part = 0; part < intervals; part++) {
    const members = rows.filter((_, rank) => partOf(rank) === part);
    if (method === "LOSSY") kept.add(members[0]);
    else if (method === "ENTRY_EXIT" || ys.length === 0) kept.add(members[0]).add(members.at(-1));
    for (const y of method === "LOSSY" ? [] : ys) {
      const drawn = (members as number[][]).filter((row) => row[y] !== null && !Number.isNaN(row[y]));
      drawn.sort((a, b) => Number(a[0] - b[0]));
      kept.add(drawn.reduce((least, row) => (row[y] < least[y] ? row : least), drawn[0]));
      kept.add(drawn.reduce((most, row) => (row[y] > most[y] ? row : most), drawn[0]));
    }
  }
  return rows.filter((row) => kept.has(row));
}

test("every method gives what a plain version gives", async () => {
  const axes = ["id", "V", "v", "file_index", "when"];
  const decimations = fc.record({
    method: fc.constantFrom(...DECIMATION_METHODS),
    distribution: fc.constantFrom(...DISTRIBUTIONS),
    intervals: fc.constantFrom(0, 1, 2, 3, 4, 7, 1000),
    xColumn: fc.constantFrom("id", "id", "V", "when"),
    yColumns: fc.subarray(axes, { maxLength: 2 }),
  });
  const cases = MODEL_TABLES.chain((table) => {
    const query = fc.record({ filters: filtersFor(table.columns[0].dataType), decimation: decimations });
    return fc.tuple(fc.constant(table), fc.array(query, { minLength: 4, maxLength: 4 }));
  });
  await fc.assert(
    fc.asyncProperty(cases, async ([{ columns, ...layout }, queries]) => {
      const id = await storeTable(service, columns, layout);
      const at = (name: string) => columns.findIndex((column) => column.name === name);
      for (const { filters, decimation } of queries) {
        const x = at(decimation.xColumn);
        const ordered = unsigned(modelRows(columns, filters, [{ column: decimation.xColumn }]));
        const rows = ordered.filter((row) => row[x] !== null && Number.isFinite(Number(row[x])));
        const want = plainDecimation(rows, x, decimation.yColumns.map(at), decimation);
        expect(await readDecimated(service, id, { filters, decimation }, unsignedValuesOf)).toEqual(want);
        const drawn = [...decimation.yColumns, decimation.xColumn];
        expect(await readDecimated(service, id, { columns: drawn, filters, decimation }, unsignedValuesOf)).toEqual(
          want.map((row) => drawn.map((name) => row[at(name)])),
        );
      }
    }),
    { numRuns: tries(80) },
  );
});

test.each(["MAX_MIN", "ENTRY_EXIT"] as const)("%s keeps a one-sample spike among many rows", async (method) => {
  const index = counting("id", 300_000);
  const values = index.values.map((row) => (row === 171_717 ? 99 : row === 171_718 ? Number.NaN : 0));
  const id = await storeTable(service, [index, { name: "y", dataType: "FLOAT64", values }], { segmentRows: 140_000 });
  const rows = await readDecimated(service, id, { decimation: { method, intervals: 10, yColumns: ["y"] } }, valuesOf);
  expect(rows).toContainEqual([171_717, 99]);
  expect(rows.length).toBe(method === "MAX_MIN" ? 11 : 21);
});

test.each([
  { why: "rises", x: (row) => row >> 2 },
  { why: "falls once, between two batches", x: (row) => (row % 4096) >> 2 },
  { why: "falls", x: (row) => -row },
])("intervals longer than a batch, over an x that $why", async ({ x }) => {
  const index = counting("id", 12_000);
  const y = (row) => (row > 3000 && row < 9000 ? null : (row * 7919) % 101);
  const id = await storeTable(service, [
    index,
    { name: "x", dataType: "INT32", values: index.values.map(x) },
    { name: "y", dataType: "FLOAT64", values: index.values.map(y) },
  ]);
  const rows = index.values.map((row) => [row, x(row) | 0, y(row)]).sort((a, b) => a[1] - b[1]);
  for (const method of ["MAX_MIN", "ENTRY_EXIT"] as const) {
    const decimation = {
      method,
      intervals: 5,
      xColumn: "x",
      yColumns: ["y"],
      distribution: "EQUAL_FREQUENCY" as const,
    };
    expect(await readDecimated(service, id, { decimation }, valuesOf)).toEqual(
      plainDecimation(rows, 1, [2], decimation),
    );
  }
});

test.each(DISTRIBUTIONS)("hundreds of y columns each keep their extremes, by %s", async (distribution) => {
  const ys = Array.from({ length: 300 }, (_, at) => ({
    ...counting(`y${at}`, 1000),
    values: Array.from({ length: 1000 }, (_, row) => Number(row === at * 3 + 1)),
  }));
  const id = await storeTable(service, [counting("id", 1000), ...ys]);
  const decimation = { method: "MAX_MIN", intervals: 1, distribution, yColumns: ys.map((y) => y.name) } as const;
  const rows = await readDecimated(service, id, { decimation }, valuesOf);
  expect(rows.map(([key]) => key)).toEqual([0, ...ys.map((_, at) => at * 3 + 1)]);
});

test("text is refused as an axis", async () => {
  const id = await storeTable(service, [counting("id", 1), { name: "s", dataType: "STRING", values: ["a"] }]);
  await expect(readDecimated(service, id, { decimation: { xColumn: "s" } }, valuesOf)).rejects.toThrow("axis");
});
