import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { Database } from "../../storage/query/database.ts";
import { describeSelect } from "../../storage/query/sql/select.ts";
import { sqlText, sqlValue } from "../../storage/query/sql-text.ts";
import { SegmentWriter } from "../../storage/segments/writer.ts";
import { valueAt } from "../../table/batch.ts";
import { formatRow } from "../../table/format.ts";
import { DATA_TYPES } from "../../table/schema.ts";
import { batchOf, TABLES, VALUES } from "../segments/values.ts";

const root = mkdtempSync(join(tmpdir(), "tabledrop-"));
const directory = mkdtempSync(join(root, "segments"));
const database = await Database.open({ scratchDirectory: join(root, "scratch"), directories: [directory] });
const session = await database.session();
afterAll(() => rmSync(root, { recursive: true }));

async function drain(batches) {
  let rows = 0;
  for await (const batch of batches) rows += batch.rowCount;
  return rows;
}

test("a result's batches hold the values that were written", async () => {
  let files = 0;
  await fc.assert(
    fc.asyncProperty(TABLES, async (columns) => {
      const writer = new SegmentWriter(directory, `${files++}.parquet`, columns);
      await writer.write(batchOf(columns));
      const { vectors, rowCount } = await session.read(
        `FROM ${sqlText(join(directory, (await writer.finish()).name))}`,
      );
      const got = vectors.map((vector) => Array.from({ length: rowCount }, (_, row) => valueAt(vector, row)));
      expect(got).toEqual(columns.map((column) => column.values));
    }),
  );
});

test.each(DATA_TYPES)("a %s constant means its value", async (dataType) => {
  await fc.assert(
    fc.asyncProperty(VALUES[dataType], async (value) => {
      expect(valueAt((await session.read(`SELECT ${sqlValue(value, dataType)}`)).vectors[0], 0)).toBe(value);
    }),
    { examples: dataType === "STRING" ? [["it's \0 here"], ["\0a\0".repeat(2_000)]] : [] },
  );
});

test("a stream that fails late says why", async () => {
  const sql = "SELECT CASE WHEN i < 900000 THEN i ELSE error('too far') END FROM range(1000000) t(i)";
  await expect(drain(session.stream(sql))).rejects.toThrow("too far");
});

test("a signal stops a running query, and one that waits its turn", async () => {
  const signal = AbortSignal.timeout(30);
  const sessions = await Promise.all([1, 2, 3].map(() => database.session(signal)));
  const endless = sessions.map((each) => each.read("SELECT max(hash(i))::VARCHAR FROM range(1e15::BIGINT) t(i)"));
  const outcomes = Promise.allSettled(endless);
  expect((await session.read("SELECT 1", "quick")).rowCount).toBe(1);
  expect(await outcomes).toEqual(sessions.map(() => ({ status: "rejected", reason: signal.reason })));
  expect(await drain(session.stream("FROM range(5000)"))).toBe(5000);
});

test("closing a session in mid-query stops the query", async () => {
  const own = await database.session();
  const endless = own.read("SELECT max(hash(i))::VARCHAR FROM range(1e15::BIGINT) t(i)");
  own.close();
  await expect(endless).rejects.toThrow("closed");
});

test("files outside the listed folders, and the settings, are out of reach", async () => {
  writeFileSync(join(root, "other.csv"), "a\n1\n");
  await expect(session.read(`FROM ${sqlText(join(root, "other.csv"))}`)).rejects.toThrow("Permission Error");
  await expect(session.run("SET memory_limit = '9GB'")).rejects.toThrow("locked");
});

test("a SELECT is cast to our types, and large numbers come as text", async () => {
  const described = await describeSelect(
    session,
    "SELECT 1::TINYINT a, 1.50 a, DATE '2026-01-02' d, [1, 2] l; -- done",
  );
  expect(described.columns).toEqual([
    { name: "a", dataType: "INT32" },
    { name: "a", dataType: "STRING", narrowType: "FLOAT64" },
    { name: "d", dataType: "TIMESTAMP", timeZone: null },
    { name: "l", dataType: "STRING" },
  ]);
  expect(formatRow(await session.read(described.sql), 0)).toEqual(["1", "1.50", "2026-01-02T00:00:00.000Z", "[1, 2]"]);
});
