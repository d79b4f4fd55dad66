import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { parse } from "csv-parse/sync";
import ExcelJS from "exceljs";
import fc from "fast-check";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { expect, test } from "vitest";
import { csvChunks, exportTable, frameJsonChunks } from "../../service/tables/export.ts";
import { writeXlsx } from "../../storage/exports/xlsx.ts";
import type { Value } from "../../table/batch.ts";
import { formatValue } from "../../table/format.ts";
import type { Rows } from "../../table/query.ts";
import type { DataType } from "../../table/schema.ts";
import { counting, storeTable, temporaryService } from "../query/tables.ts";
import { batchOf, TABLES, type TestColumn } from "../segments/values.ts";
import { tries } from "../support/tries.ts";

const { service, folder } = temporaryService();

function rowsOf(columns: TestColumn[]): Rows {
  const batch = batchOf(columns);
  return { columns, batches: [batch], rowCount: batch.rowCount, totalRowCount: batch.rowCount };
}

function cellsOf(columns: TestColumn[]) {
  return columns[0].values.map((_, row) => columns.map(({ values, dataType }) => formatValue(values[row], dataType)));
}

const textOf = async (chunks) => (await buffer(chunks)).toString();

test("CSV and JSON hold the formatter's text for every cell", async () => {
  await fc.assert(
    fc.asyncProperty(TABLES, async (columns) => {
      const names = columns.map((column) => column.name);
      const data = cellsOf(columns);
      const json = JSON.parse(await textOf(frameJsonChunks(rowsOf(columns), { totalRowCount: 7 })));
      expect(json).toEqual({ frame: { columns: names, data }, totalRowCount: 7 });
      const cast = (text: string, { quoting }) => (text === "" && !quoting ? null : text);
      expect(parse(await textOf(csvChunks(rowsOf(columns), { exact: true })), { cast })).toEqual([names, ...data]);
    }),
    { numRuns: tries(40) },
  );
});

test("the fast way of writing decimals agrees with the formatter", async () => {
  const digits = fc.oneof(
    fc.integer(),
    fc.maxSafeInteger(),
    fc.constantFrom(1, 999_999, 9_999_995, 999_999_999_999_999),
  );
  const decimals = fc
    .tuple(digits, fc.integer({ min: -20, max: 10 }))
    .map(([whole, power]) => Number(`${whole}e${power}`));
  const quotients = fc.tuple(decimals, fc.constantFrom(3, 7, 8, 1024)).map(([a, b]) => a / b);
  await fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(decimals, quotients), { minLength: 500, maxLength: 500 }), async (values) => {
      const columns: TestColumn[] = [
        { name: "double", dataType: "FLOAT64", values },
        { name: "single", dataType: "FLOAT32", values: values.map(Math.fround) },
      ];
      expect(JSON.parse(await textOf(frameJsonChunks(rowsOf(columns)))).frame.data).toEqual(cellsOf(columns));
    }),
  );
});

test.each([
  { exact: true, want: '"=id","b"\r\n=1+1,-2\r\n" @x",-1\r\n"",0\r\n,1\r\n' },
  { exact: false, want: `"'=id","b"\r\n'=1+1,-2\r\n"' @x",-1\r\n"",0\r\n,1\r\n` },
])("text that begins like a formula, exact: $exact", async ({ exact, want }) => {
  const text: TestColumn = { name: "=id", dataType: "STRING", values: ["=1+1", " @x", "", null] };
  expect(await textOf(csvChunks(rowsOf([text, counting("b", 4, -2)]), { exact }))).toBe(want);
});

async function sheetsOf(path: string) {
  const { worksheets } = await new ExcelJS.Workbook().xlsx.readFile(path);
  const plain = (value) => value?.richText?.map((run) => run.text).join("") ?? value;
  return worksheets.map((sheet) => sheet.getColumn(1).values.slice(1).map(plain));
}

test.each<[why: string, DataType, Value, unknown]>([
  ["15 digits stay a number", "INT64", 999_999_999_999_999n, 999_999_999_999_999],
  ["16 digits become text", "INT64", -(2n ** 53n) - 1n, "-9007199254740993"],
  ["-0 stays a number, with its sign", "FLOAT64", -0, -0],
  ["NaN", "FLOAT64", Number.NaN, "NaN"],
  ["infinity", "FLOAT32", -Infinity, "-Infinity"],
  ["a subnormal", "FLOAT64", 5e-324, "5e-324"],
  ["17 digits", "FLOAT64", 0.1 + 0.2, 0.1 + 0.2],
  ["FLOAT32 shows no noise", "FLOAT32", Math.fround(0.1), 0.1],
  ["a time", "TIMESTAMP", 1_700_000_000_123, new Date(1_700_000_000_123)],
  ["before Excel's calendar is right", "TIMESTAMP", Date.UTC(1900, 1, 28), "1900-02-28T00:00:00.000Z"],
  ["a formula stays text", "STRING", "=1+1", "=1+1"],
  ["spaces, controls and escapes", "STRING", " a\r\n\u0001_x0041_<😀 ", " a\r\n\u0001_x0041_<😀 "],
  ["false", "BOOL", false, false],
])("xlsx: %s", async (_, dataType, value, want) => {
  const path = join(folder, "cell.xlsx");
  await writeXlsx(rowsOf([{ name: "v", dataType, values: [value] }]), path);
  expect(await sheetsOf(path)).toEqual([["v", want]]);
});

test("xlsx goes on in further sheets", async () => {
  const path = join(folder, "sheets.xlsx");
  await writeXlsx(rowsOf([counting("n", 4)]), path, 2);
  expect(await sheetsOf(path)).toEqual([
    ["n", 0, 1],
    ["n", 2, 3],
  ]);
});

test("a failed export leaves the earlier file, and nothing else", async () => {
  const id = await storeTable(service, [
    counting("id", 1),
    { name: "s", dataType: "STRING", values: ["x".repeat(32_768)] },
  ]);
  const path = join(folder, "kept.xlsx");
  writeFileSync(path, "earlier");
  const before = readdirSync(folder);
  await expect(exportTable(service, id, path)).rejects.toThrow(/column "s".*32,768 characters/);
  expect([readFileSync(path, "utf8"), readdirSync(folder)]).toEqual(["earlier", before]);
});

test.each(["csv", "xlsx", "parquet"])("a missing folder is named for .%s", async (extension) => {
  const id = await storeTable(service, [counting("id", 20_000)]);
  await expect(exportTable(service, id, join(folder, "none", `a.${extension}`))).rejects.toThrow("Create its folder");
});

test.each([0, 5])("Parquet of %i rows has the real names and the whole INDEX", async (rowCount) => {
  const index: TestColumn = { name: "row", dataType: "INT64", values: new Array(rowCount).fill(0n) };
  const layout = { generatedIndex: true, segmentRows: 2 };
  const id = await storeTable(service, [index, counting("V", rowCount), counting("v", rowCount, 7)], layout);
  const path = join(folder, "out.parquet");
  expect(await exportTable(service, id, path)).toBe(rowCount);
  const want = index.values.map((_, row) => ({ row: BigInt(row), V: row, v: row + 7 }));
  expect(await parquetReadObjects({ file: await asyncBufferFromFile(path) })).toEqual(want);
});
