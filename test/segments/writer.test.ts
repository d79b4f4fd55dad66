import { randomBytes } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import fc from "fast-check";
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from "hyparquet";
import { afterAll, expect, test } from "vitest";
import { Checksum, checksumFile } from "../../storage/disk/checksum.ts";
import { BLOCK_BYTES, CHUNK_BYTES } from "../../storage/disk/direct-writes.ts";
import { addRowNumbers } from "../../storage/segments/amend.ts";
import { Outflow } from "../../storage/segments/outflow.ts";
import { SegmentWriter } from "../../storage/segments/writer.ts";
import { sliceBatch } from "../../table/batch.ts";
import { tries } from "../support/tries.ts";
import { batchOf, TABLES, type TestColumn } from "./values.ts";

const directory = mkdtempSync(join(tmpdir(), "tabledrop-"));
const duckdb = await (await DuckDBInstance.create()).connect();
let files = 0;
afterAll(() => rmSync(directory, { recursive: true }));

async function write(columns: TestColumn[], rowNumbers?: string, batchRows = 1000, options = {}) {
  const writer = new SegmentWriter(directory, `${files++}.parquet`, columns, options);
  const batch = batchOf(columns);
  for (let start = 0; start < batch.rowCount; start += batchRows) {
    await writer.write(sliceBatch(batch, start, Math.min(batch.rowCount, start + batchRows)));
  }
  const segment = await writer.finish(rowNumbers);
  return { segment, path: join(directory, segment.name) };
}

const plain = (value) => (value instanceof Date ? value.getTime() : value);

async function expectToHold(path: string, columns: TestColumn[]) {
  const want = columns.map((column) => column.values);
  const read = await duckdb.runAndReadAll("FROM read_parquet($1)", [path]);
  expect(read.columnNames()).toEqual(columns.map((column) => column.name));
  expect(read.getColumnsJS().map((values) => values.map(plain))).toEqual(want);
  const rows = await parquetReadObjects({ file: await asyncBufferFromFile(path) });
  expect(columns.map(({ name }) => rows.map((row) => plain(row[name])))).toEqual(want);
}

test("DuckDB and hyparquet read back every value, and the statistics are true", async () => {
  await fc.assert(
    fc.asyncProperty(TABLES, async (columns) => {
      const { segment, path } = await write(columns);
      await expectToHold(path, columns);
      expect(segment.checksum).toBe(await checksumFile(path));
      expect(segment.bytes).toBe(readFileSync(path).length);
      const [group] = (await parquetMetadataAsync(await asyncBufferFromFile(path))).row_groups;
      for (const [at, { dataType, values }] of columns.entries()) {
        const sorted = (values.filter((value) => value !== null) as number[]).sort((a, b) => (a < b ? -1 : 1));
        const statistics = group.columns[at].meta_data?.statistics;
        expect(Number(statistics?.null_count)).toBe(values.length - sorted.length);
        if (!["INT32", "INT64", "TIMESTAMP"].includes(dataType)) continue;
        expect([statistics?.min_value, statistics?.max_value].map(plain)).toEqual([sorted[0], sorted.at(-1)]);
      }
    }),
    { numRuns: tries(120) },
  );
});

test("row numbers added later give the same file as row numbers added at once", async () => {
  await fc.assert(
    fc.asyncProperty(TABLES, async (columns) => {
      const atOnce = await write(columns, "row");
      const later = await addRowNumbers(directory, (await write(columns)).segment, "row");
      expect(later).toEqual({ ...atOnce.segment, name: later.name });
    }),
    { numRuns: tries(30) },
  );
});

test.each([1000, 70_000, 140_000])("row numbers run through several row groups, in batches of %i", async (rows) => {
  const values = Array.from({ length: 140_000 }, (_, row) => row / 7);
  const columns: TestColumn[] = [{ name: "v", dataType: "FLOAT64", values }];
  const { segment, path } = await write(columns, undefined, rows);
  await addRowNumbers(directory, segment, "row");
  await expectToHold(path, [
    { name: "row", dataType: "INT64", values: values.map((_, row) => BigInt(row)) },
    ...columns,
  ]);
});

test.each([
  { why: "the last byte before it", length: CHUNK_BYTES },
  { why: "one byte", length: CHUNK_BYTES + 1 },
  { why: "one block", length: CHUNK_BYTES + BLOCK_BYTES },
  { why: "a byte short of a chunk", length: 2 * CHUNK_BYTES - 1 },
  { why: "whole chunks", length: 3 * CHUNK_BYTES },
  { why: "more chunks than may be under way", length: 9 * CHUNK_BYTES + BLOCK_BYTES + 7 },
])("bytes that bypass the cache all arrive: $why", async ({ length }) => {
  const bytes = randomBytes(length);
  for (const step of [100_003, CHUNK_BYTES, length]) {
    const path = join(directory, "bytes");
    const outflow = new Outflow(path, true);
    for (let at = 0; at < length; at += step) {
      const piece = Buffer.from(bytes.subarray(at, at + step));
      outflow.add(piece);
      piece.fill(0);
      await outflow.drain();
    }
    await outflow.finish();
    expect([outflow.length, readFileSync(path).equals(bytes)]).toEqual([length, true]);
  }
});

/** About 14 MB that do not compress. */
const longColumns = (seed: number): TestColumn[] =>
  Array.from({ length: 12 }, (_, at) => ({
    name: `v${at}`,
    dataType: "FLOAT64",
    values: Array.from({ length: 150_000 }, (_, row) => Math.sin(seed + at + row * 1.1)),
  }));

test("long segments that bypass the cache side by side equal those that do not, and take row numbers", {
  tags: ["slow"],
}, async () => {
  const tables = [longColumns(0), longColumns(0.5)];
  const written = await Promise.all(
    tables.map((columns) => write(columns, undefined, 70_000, { bypassesCache: true })),
  );
  for (const [at, { segment, path }] of written.entries()) {
    expect(segment.bytes).toBeGreaterThan(6 * CHUNK_BYTES);
    expect(await checksumFile(path)).toBe(segment.checksum);
    const { segment: cached } = await write(tables[at], "row", 70_000);
    expect(await addRowNumbers(directory, segment, "row")).toEqual({ ...cached, name: segment.name });
    const read = await duckdb.runAndReadAll("SELECT v11 FROM read_parquet($1) ORDER BY row", [path]);
    expect(read.getColumnsJS()[0]).toEqual(tables[at][11].values);
  }
});

test("the caller may reuse a batch's memory, and mark a null with any byte", async () => {
  const values = Float64Array.of(1, 2);
  const nulls = Uint8Array.of(0, 200);
  const writer = new SegmentWriter(directory, "reused.parquet", [{ name: "v", dataType: "FLOAT64" }]);
  await writer.write({ rowCount: 2, vectors: [{ dataType: "FLOAT64", values, nulls }] });
  values.fill(9);
  nulls.fill(0);
  await writer.finish();
  await expectToHold(join(directory, "reused.parquet"), [{ name: "v", dataType: "FLOAT64", values: [1, null] }]);
});

test("abort leaves no file, also while writes are under way", async () => {
  const columns = longColumns(0);
  const writer = new SegmentWriter(directory, "aborted.parquet", columns, { bypassesCache: true });
  await writer.write(batchOf(columns));
  expect(existsSync(join(directory, "aborted.parquet"))).toBe(true);
  await writer.abort();
  expect(existsSync(join(directory, "aborted.parquet"))).toBe(false);
});

test("a checksum does not depend on how the bytes arrive, and begins with their XXH3-64", () => {
  const bytes = Uint8Array.from({ length: 5000 }, (_, at) => at);
  const pieces = new Checksum().update(bytes.subarray(0, 77));
  expect(pieces.digest()).not.toBe(new Checksum().update(bytes).digest());
  expect(pieces.update(bytes.subarray(77)).digest()).toBe(new Checksum().update(bytes).digest());
  expect(new Checksum().digest()).toMatch(/^2d06800538d394c2[0-9a-f]{16}$/);
});
