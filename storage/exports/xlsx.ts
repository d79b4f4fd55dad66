import { once } from "node:events";
import { createWriteStream } from "node:fs";
import type { Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import ExcelJS from "exceljs";
import { type Value, valueAt } from "../../table/batch.ts";
import { counted, UserError } from "../../table/errors.ts";
import { formatValue } from "../../table/format.ts";
import { type RowColumn, type Rows, unitOf } from "../../table/query.ts";
import type { DataType } from "../../table/schema.ts";
import { cellText, clockOf } from "./clock.ts";

const SHEET_ROWS = 1_048_576;
const LONGEST_TEXT = 32_767;
// Excel keeps 15 digits, takes 1900 for a leap year, and has no subnormal numbers.
const LARGEST_INTEGER = 10n ** 15n - 1n;
const FIRST_DATE = Date.UTC(1900, 2, 1);
const END_OF_DATES = Date.UTC(10_000, 0, 1);
const SMALLEST_NUMBER = 2 ** -1022;
const NUMBER_FORMATS: Partial<Record<DataType, string>> = { TIMESTAMP: "yyyy-mm-dd hh:mm:ss.000", INT64: "0" };
/** As many characters as surely fit a cell, which counts some as two. */
const CELL_OF_TEXT = /.{1,16000}/gsu;
const CELLS_BETWEEN_PAUSES = 5000;
// What XML cannot hold or would change, and an underscore that would be taken for such an escape.
const NEEDS_ESCAPE = /[^\t\n -~\u0080-\ufffd]|_(?=x[0-9a-fA-F]{4})/g;

function textCell(text: string, column: string): ExcelJS.CellValue {
  if (text.length > LONGEST_TEXT) {
    throw new UserError({
      column,
      value: text,
      problem: `has ${counted(text.length, "character")}, and a spreadsheet cell holds ${counted(LONGEST_TEXT, "character")}`,
      fix: "Export to .csv or .parquet, or leave the column out with --columns.",
    });
  }
  const escaped = text.replace(
    NEEDS_ESCAPE,
    (c) => `_x${c.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`,
  );
  // Rich text is the one form in which exceljs streams an inline string, which keeps its spaces.
  return { richText: [{ text: escaped }] };
}

/** A value that a spreadsheet would change is written as text. */
function cellOf(value: Value, column: RowColumn): ExcelJS.CellValue {
  const { name, dataType } = column;
  if (value === null || typeof value === "boolean") return value;
  if (typeof value === "bigint") {
    if (value <= LARGEST_INTEGER && value >= -LARGEST_INTEGER) return Number(value);
  } else if (typeof value === "number") {
    if (dataType === "TIMESTAMP") {
      const shown = value + clockOf(column).offsetAt(value);
      if (shown >= FIRST_DATE && shown < END_OF_DATES) return new Date(shown);
    } else if (value === 0 || (Number.isFinite(value) && Math.abs(value) >= SMALLEST_NUMBER)) {
      return dataType === "FLOAT32" ? Number(formatValue(value, dataType)) : value;
    }
  }
  return textCell(cellText(value, column) as string, name);
}

function addRow(sheet: ExcelJS.Worksheet, cells: ExcelJS.CellValue[]): void {
  const row = sheet.addRow(cells);
  // exceljs would print -0 as 0. The cell stays a number, whatever its model holds.
  for (let at = 0; at < cells.length; at++) if (Object.is(cells[at], -0)) row.getCell(at + 1).model.value = "-0";
  row.commit();
}

/** The names, and below them the units if any column has one. A cell's time shows no zone, so that stands there too. */
function headingsOf({ columns }: Rows): (string | undefined)[][] {
  const names = columns.map(({ name }) => name);
  if (!columns.some(({ properties, timeZone }) => properties?.unit || timeZone)) return [names];
  return [names, columns.map(unitOf)];
}

/** A row for each property of the table, then of its columns. A value too long for a cell goes on in the next row. */
function addProperties(workbook: ExcelJS.Workbook, { columns, properties = {} }: Rows): void {
  const ofColumns = columns.flatMap(({ name, properties = {} }) =>
    Object.entries(properties).map(([key, value]) => [key, value, name]),
  );
  const entries = [...Object.entries(properties), ...ofColumns];
  if (entries.length === 0) return;
  const sheet = workbook.addWorksheet("Properties");
  sheet.columns = [{ width: 30 }, { width: 50 }, { width: 30 }];
  for (const [key, value, column] of [["Property", "Value", "Column"], ...entries]) {
    for (const part of value.match(CELL_OF_TEXT) ?? [""]) {
      addRow(
        sheet,
        [key, part, column].map((text) => (text ? textCell(text, key) : null)),
      );
    }
  }
}

function addSheet(workbook: ExcelJS.Workbook, number: number, rows: Rows): ExcelJS.Worksheet {
  const { columns } = rows;
  const headings = headingsOf(rows);
  const sheet = workbook.addWorksheet(`Sheet${number}`, { views: [{ state: "frozen", ySplit: headings.length }] });
  sheet.columns = columns.map(({ name, dataType }) => ({
    width: Math.min(40, Math.max(dataType === "TIMESTAMP" ? 24 : 17, name.length + 2)),
    style: NUMBER_FORMATS[dataType] === undefined ? {} : { numFmt: NUMBER_FORMATS[dataType] },
  }));
  for (const texts of headings)
    addRow(
      sheet,
      texts.map((text, at) => (text ? textCell(text, columns[at].name) : null)),
    );
  return sheet;
}

/** exceljs takes rows however far behind the zip file is, so this waits on the stream between the two. */
async function caughtUp(sheet: ExcelJS.Worksheet): Promise<void> {
  const [toZip] = (sheet as unknown as { stream: { pipes: Writable[] } }).stream.pipes;
  await (toZip.writableLength > 1 << 20 ? once(toZip, "drain") : setImmediate());
}

/** Rows that do not fit one sheet go on in the next, under the same names and units. */
export async function writeXlsx(
  rows: Rows,
  path: string,
  sheetRows: number = SHEET_ROWS - headingsOf(rows).length,
): Promise<void> {
  const file = createWriteStream(path, { flush: true });
  const closed = finished(file);
  const failed = new Promise<never>((_, reject) => closed.catch(reject));
  failed.catch(() => {});
  try {
    const workbook = new ExcelJS.stream.xlsx.WorkbookWriter({ stream: file, useStyles: true });
    let sheet = addSheet(workbook, 1, rows);
    let written = 0;
    const rowsBetweenPauses = Math.ceil(CELLS_BETWEEN_PAUSES / rows.columns.length);
    for await (const { rowCount, vectors } of rows.batches) {
      for (let row = 0; row < rowCount; row++) {
        if (written > 0 && written % sheetRows === 0) {
          sheet.commit();
          sheet = addSheet(workbook, written / sheetRows + 1, rows);
        }
        addRow(
          sheet,
          vectors.map((vector, at) => cellOf(valueAt(vector, row), rows.columns[at])),
        );
        if (++written % rowsBetweenPauses === 0) await Promise.race([caughtUp(sheet), failed]);
      }
    }
    sheet.commit();
    addProperties(workbook, rows);
    await workbook.commit();
    await closed;
  } catch (error) {
    file.destroy();
    await closed.catch(() => {});
    throw error;
  }
}
