import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { queryPage, readRows } from "../../service/tables/query.ts";
import { Database } from "../../storage/query/database.ts";
import { type Value, valueAt } from "../../table/batch.ts";
import type { PageQuery, RowQuery } from "../../table/query.ts";
import type { TestColumn } from "../segments/values.ts";
import { tries } from "../support/tries.ts";
import { filtersFor, MODEL_TABLES, modelRows, ORDERINGS, unsigned, unsignedValuesOf } from "./model.ts";
import { append, counting, storeTable, temporaryService, valuesOf } from "./tables.ts";

const { service } = temporaryService();

test("pages, jumps and streams give what plain filtering and sorting give", async () => {
  const cases = MODEL_TABLES.chain((table) => {
    const query = fc.record({
      filters: filtersFor(table.columns[0].dataType),
      orderBy: ORDERINGS,
      take: fc.integer({ min: 4, max: 20 }),
      skip: fc.nat(20),
    });
    return fc.tuple(fc.constant(table), fc.array(query, { minLength: 3, maxLength: 3 }));
  });
  await fc.assert(
    fc.asyncProperty(cases, async ([{ columns, ...layout }, queries]) => {
      const id = await storeTable(service, columns, layout);
      for (const { skip, take, ...query } of queries) {
        const want = unsigned(modelRows(columns, query.filters, query.orderBy));
        const paged: Value[][] = [];
        let continuationToken: string | null = null;
        do {
          const page = await queryPage(service, id, { ...query, take, continuationToken });
          paged.push(...(await unsignedValuesOf(page)));
          continuationToken = page.continuationToken;
          expect(page.totalRowCount).toBe(want.length);
          expect(continuationToken === null).toBe(paged.length >= want.length);
        } while (continuationToken !== null);
        expect(paged).toEqual(want);
        const jumped = await queryPage(service, id, { ...query, skip, take });
        expect(await unsignedValuesOf(jumped)).toEqual(want.slice(skip, skip + take));
        expect(await readRows(service, id, { ...query, skip }, unsignedValuesOf)).toEqual(want.slice(skip));
      }
    }),
    { numRuns: tries(70) },
  );
});

const QUERIES: (RowQuery & { why: string })[] = [
  { why: "as stored" },
  { why: "backwards", orderBy: [{ column: "id", descending: true }] },
  { why: "filtered", filters: [{ column: "v0", operation: "NOT_EQUALS", value: "2" }], skip: 3 },
  { why: "sorted, from far down", orderBy: [{ column: "v0" }], skip: 123_456 },
  { why: "sorted downwards, from the middle", orderBy: [{ column: "v0", descending: true }], skip: 70_001, take: 9 },
  { why: "sorted, from among the NaNs", orderBy: [{ column: "v0" }], skip: 141_000, take: 9000 },
  { why: "sorted, from among the nulls", orderBy: [{ column: "v0", descending: true }], skip: 149_990 },
  { why: "sorted, from past the end", orderBy: [{ column: "v0" }], skip: 150_001 },
  {
    why: "filtered and backwards, from far down",
    filters: [{ column: "v0", operation: "NOT_EQUALS", value: "2" }],
    orderBy: [{ column: "id", descending: true }],
    skip: 100_000,
    take: 9,
  },
  { why: "filtered, from far down", filters: [{ column: "v0", operation: "NOT_EQUALS", value: "2" }], skip: 123_456 },
  { why: "sorted", orderBy: [{ column: "v0" }] },
  { why: "sorted downwards, all but a few", orderBy: [{ column: "v0", descending: true }], skip: 2, take: 1650 },
];

describe.each([
  { shape: "many row groups", rowCount: 150_000, width: 2, segmentRows: 140_000 },
  { shape: "2,500 columns", rowCount: 1700, width: 2499, segmentRows: 1000, tags: ["slow"] },
  { shape: "more columns than one statement reads", rowCount: 60, width: 260, segmentRows: 40 },
])("a table of $shape", ({ rowCount, width, segmentRows, tags = [] }) => {
  const pool = [2, -0, null, Number.NaN, 0, -1.5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23];
  const indexes = counting("id", rowCount);
  const columns: TestColumn[] = [indexes];
  let id: string;
  beforeAll(async () => {
    for (let at = 0; at < width; at++) {
      const values = indexes.values.map((_, row) => (at === 0 ? pool[row % pool.length] : row + at / 4096));
      columns.push({ name: `v${at}`, dataType: "FLOAT64", values });
    }
    id = await storeTable(service, columns, { segmentRows });
  });

  test.each(QUERIES)("streams $why", { tags }, async ({ why: _, ...query }) => {
    const { filters = [], orderBy = [], skip = 0, take = rowCount } = query;
    // Only the first two columns filter and sort. The first is the row's number, which finds its other cells.
    const want = modelRows(columns.slice(0, 2), [...filters], [...orderBy]).slice(skip, skip + take);
    const maySwapZeros = orderBy.some(({ column }) => column === "v0");
    const isSame = (a: Value, b: Value) => Object.is(a, b) || (maySwapZeros && a === b);
    const wrong = [];
    let seen = 0;
    await readRows(service, id, query, async ({ batches }) => {
      for await (const { rowCount, vectors } of batches) {
        const ids = want.slice(seen, seen + rowCount).map(([own]) => own as number);
        const isRight = ({ values }, at) => ids.every((own, row) => isSame(values[own], valueAt(vectors[at], row)));
        wrong.push(...columns.filter((column, at) => !isRight(column, at)).map(({ name }) => name));
        seen += rowCount;
      }
    });
    expect([seen, wrong]).toEqual([want.length, []]);
  });
});

test.each([
  { why: "INDEX order", orderBy: [] },
  { why: "another order", orderBy: [{ column: "twin" }] },
])("paging in $why skips and repeats nothing while rows arrive", async ({ orderBy }) => {
  const part = (first: number) => [counting("id", 5, first), counting("twin", 5, first)];
  const id = await storeTable(service, part(100));
  const first = await queryPage(service, id, { orderBy, take: 3 });
  await append(service, id, part(0));
  await append(service, id, part(200));
  const second = await queryPage(service, id, { orderBy, take: 4, continuationToken: first.continuationToken });
  expect((await valuesOf(second)).map(([key]) => key)).toEqual([103, 104, 200, 201]);
  expect(second.totalRowCount).toBe(15);
});

test("columns come as asked, and need not include those that filter and sort", async () => {
  const id = await storeTable(service, [counting("id", 3), counting("a", 3, 10), counting("b", 3, 20)]);
  const filters = [{ column: "a", operation: "LESS_THAN", value: "12" }] as const;
  const page = await queryPage(service, id, {
    columns: ["b", "b"],
    filters,
    orderBy: [{ column: "a", descending: true }],
  });
  expect(await valuesOf(page)).toEqual([
    [21, 21],
    [20, 20],
  ]);
});

test.each<[PageQuery, string]>([
  [{ columns: ["nope"] }, 'There is no column "nope"'],
  [{ orderBy: [{ column: "ID" }] }, 'There is no column "ID"'],
  [{ filters: [{ column: "id", operation: "EQUALS", value: "1.5" }] }, '"1.5" is not an integer'],
  [{ filters: [{ column: "id", operation: "CONTAINS", value: "1" }] }, "CONTAINS cannot be used"],
  [{ filters: [{ column: "id", operation: "LESS_THAN" }] }, "cannot be used with null"],
  [{ filters: [{ column: "v", operation: "EQUALS", value: "NaN" }] }, "cannot be used with NaN"],
  [{ filters: [{ column: "s", operation: "LESS_THAN", value: "a" }] }, "cannot be used with text"],
  [{ take: 10_001 }, "up to 10,000"],
  [{ skip: -1 }, "skip must be a whole number"],
  [{ continuationToken: "abc" }, "continuation token does not belong"],
])("refuses %j", async (query, message) => {
  const id = await storeTable(service, [
    counting("id", 1),
    { name: "v", dataType: "FLOAT64", values: [1] },
    { name: "s", dataType: "STRING", values: ["a"] },
  ]);
  await expect(queryPage(service, id, query)).rejects.toMatchObject({
    name: "UserError",
    message: expect.stringContaining(message),
  });
});

test("a token is refused under another order", async () => {
  const id = await storeTable(service, [counting("id", 3)]);
  const { continuationToken } = await queryPage(service, id, { take: 1 });
  const reversed = { orderBy: [{ column: "id", descending: true }], continuationToken };
  await expect(queryPage(service, id, reversed)).rejects.toThrow("continuation token");
});

test("a stream whose file vanishes fails, and gives up its lease", async () => {
  const id = await storeTable(service, [counting("id", 30_000)], { segmentRows: 20_000 });
  const { directory, segments } = service.store.unleasedSnapshot(id);
  rmSync(join(directory, segments[1].name));
  await expect(readRows(service, id, {}, valuesOf)).rejects.toThrow(segments[1].name);
  expect(readdirSync(service.store.presence.enter()).filter((name) => name.startsWith("lease"))).toEqual([]);
});

test("a signal ends a stream with its reason", async () => {
  const id = await storeTable(service, [counting("id", 30_000)]);
  const stop = new AbortController();
  const consume = async ({ batches }) => {
    for await (const _ of batches) stop.abort(new Error("gone"));
  };
  await expect(readRows(service, id, {}, consume, stop.signal)).rejects.toThrow("gone");
});

test("a small table is sorted while slow queries take every turn that they may", async () => {
  const id = await storeTable(service, [counting("id", 3), counting("v", 3)]);
  const database = await Database.open({ scratchDirectory: service.store.staging().scratchDirectory });
  const sessions = await Promise.all([1, 2, 3].map(() => database.session()));
  const endless = Promise.allSettled(
    sessions.map((each) => each.read("SELECT max(hash(i))::VARCHAR FROM range(1e15::BIGINT) t(i)")),
  );
  onTestFinished(async () => {
    for (const session of sessions) session.close();
    await endless;
  });
  const page = await queryPage(service, id, { orderBy: [{ column: "v", descending: true }], take: 1 });
  expect(await valuesOf(page)).toEqual([[2, 2]]);
});
