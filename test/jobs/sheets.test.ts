import ExcelJS from "exceljs";
import { expect, test } from "vitest";
import { read } from "../support/read.ts";

async function workbookOf(sheets) {
  const workbook = new ExcelJS.Workbook();
  for (const [name, rows] of Object.entries(sheets)) workbook.addWorksheet(name).addRows(rows);
  return Buffer.from(await workbook.xlsx.writeBuffer());
}

const DATA = [
  ["a", "b"],
  [1, 2],
];

test("each sheet that holds data is a table, named after it if there are several", async () => {
  const bytes = await workbookOf({ One: DATA, Empty: [], Two: DATA });
  expect((await read(bytes)).tables.map(({ name, part }) => [name, part])).toEqual([
    ["file_One", "One"],
    ["file_Two", "Two"],
  ]);
  expect((await read(bytes, { read: { parts: ["two"] } })).tables).toMatchObject([{ name: "file", part: "Two" }]);
  await expect(read(bytes, { read: { parts: ["Three"] } })).rejects.toThrow('"One", "Empty", "Two"');
});

test("a sheet with only a note is a finding, and leaves the table its name", async () => {
  const { tables, findings } = await read(await workbookOf({ About: [["Exported on Monday"]], Data: DATA }));
  expect(tables).toMatchObject([{ name: "file", part: "Data", rowCount: 1 }]);
  expect(findings).toEqual([{ message: expect.stringContaining("Exported on Monday") }]);
});
