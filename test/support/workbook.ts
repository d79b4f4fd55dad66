import ExcelJS from "exceljs";

/** An .xlsx file, from the rows of each sheet by its name. */
export async function workbook(sheets) {
  const book = new ExcelJS.Workbook();
  for (const [name, rows] of Object.entries(sheets)) book.addWorksheet(name).addRows(rows);
  return Buffer.from(await book.xlsx.writeBuffer());
}
