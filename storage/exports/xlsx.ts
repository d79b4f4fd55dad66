import { once } from "node:events";
import { createWriteStream } from "node:fs";
import type { Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import ExcelJS from "exceljs";
import { type Value, valueAt } from "../../table/batch.ts";
import { counted, UserError } from "../../table/errors.ts";
import { formatValue } from "../../table/format.ts";
import type { Rows } from "../../table/query.ts";
import type { DataType } from "../../table/schema.ts";

/** A sheet's 1,048,576 rows, less the one for the names. */
const SHEET_ROWS = 1_048_575;
const LONGEST_TEXT = 32_767;
// Excel keeps 15 digits, takes 1900 for a leap year, and has no subnormal numbers.
const LARGEST_INTEGER = 10n ** 15n - 1n;
const FIRST_DATE = Date.UTC(1900, 2, 1);
const END_OF_DATES = Date.UTC(10_000, 0, 1);
const SMALLEST_NUMBER = 2 ** -1022;
const NUMBER_FORMATS: Partial<Record<DataType, string>> = { TIMESTAMP: "yyyy-mm-dd hh:mm:ss.000", INT64: "0" };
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
function cellOf(value: Value, { name, dataType }: Rows["columns"][number]): ExcelJS.CellValue {
  if (value === null || typeof value === "boolean") return value;
  if (typeof value === "bigint") {
    if (value <= LARGEST_INTEGER && value >= -LARGEST_INTEGER) return Number(value);
  } else if (typeof value === "number") {
    if (dataType === "TIMESTAMP") {
      if (value >= FIRST_DATE && value < END_OF_DATES) return new Date(value);
    } else if (value === 0 || (Number.isFinite(value) && Math.abs(value) >= SMALLEST_NUMBER)) {
      return dataType === "FLOAT32" ? Number(formatValue(value, dataType)) : value;
    }
  }
  return textCell(formatValue(value, dataType) as string, name);
}

function addRow(sheet: ExcelJS.Worksheet, cells: ExcelJS.CellValue[]): void {
  const row = sheet.addRow(cells);
  // exceljs would print -0 as 0. The cell stays a number, whatever its model holds.
  for (let at = 0; at < cells.length; at++) if (Object.is(cells[at], -0)) row.getCell(at + 1).model.value = "-0";
  row.commit();
}

function addSheet(workbook: ExcelJS.Workbook, number: number, { columns }: Rows): ExcelJS.Worksheet {
  const sheet = workbook.addWorksheet(`Sheet${number}`, { views: [{ state: "frozen", ySplit: 1 }] });
  sheet.columns = columns.map(({ name, dataType }) => ({
    width: Math.min(40, Math.max(dataType === "TIMESTAMP" ? 24 : 17, name.length + 2)),
    style: NUMBER_FORMATS[dataType] === undefined ? {} : { numFmt: NUMBER_FORMATS[dataType] },
  }));
  addRow(
    sheet,
    columns.map(({ name }) => textCell(name, name)),
  );
  return sheet;
}

/** exceljs takes rows however far behind the zip file is, so this waits on the stream between the two. */
async function caughtUp(sheet: ExcelJS.Worksheet): Promise<void> {
  const [toZip] = (sheet as unknown as { stream: { pipes: Writable[] } }).stream.pipes;
  await (toZip.writableLength > 1 << 20 ? once(toZip, "drain") : setImmediate());
}

/** Rows that do not fit one sheet go on in the next, under the same names. */
export async function writeXlsx(rows: Rows, path: string, sheetRows: number = SHEET_ROWS): Promise<void> {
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
    await workbook.commit();
    await closed;
  } catch (error) {
    file.destroy();
    await closed.catch(() => {});
    throw error;
  }
}
