// The workbooks other than xlsx. SheetJS reads their cells, which then mean what they would in xlsx.
import { UserError } from "../../../table/errors.ts";
import { ByteWindow } from "../byte-window.ts";
import type { GridPart, InputFile, OpenedFile, RowCursor } from "../format.ts";
import { Row } from "../row.ts";
import { CellValues, type Shared } from "../xlsx/cell-values.ts";
import { MergeFiller } from "../xlsx/merges.ts";
import { stylesOf } from "../xlsx/styles.ts";
import { WorkbookProcess } from "./process.ts";
import { type PackedSheet, TEXT_CELL, type WorkbookKind } from "./sheets.ts";

const MOST_FILE_BYTES = 500 * 2 ** 20;
/** Rows between two calls of `fill`, at which a job can pause or stop. */
const ROWS_IN_FILL = 4096;

const workbookProcess = new WorkbookProcess();

class PackedCursor implements RowCursor {
  readonly row = new Row();
  private readonly window = new ByteWindow();
  private readonly sheet: PackedSheet;
  private readonly values: CellValues;
  private readonly filler: MergeFiller;
  private at = 0;
  private rowsLeft = 0;

  constructor(sheet: PackedSheet, shared: Shared) {
    this.sheet = sheet;
    this.values = new CellValues(this.row, this.window, shared);
    this.filler = new MergeFiller(sheet.merges);
  }

  next(): boolean {
    const { row, window, values } = this;
    const { lines, columns, formats, text, offsets } = this.sheet;
    if (this.rowsLeft === 0 || this.at === lines.length) return false;
    this.rowsLeft--;
    row.reset(lines[this.at]);
    window.clearScratch();
    for (; this.at < lines.length && lines[this.at] === row.line; this.at++) {
      const { at } = this;
      const start = window.out;
      window.write(text, offsets[at], offsets[at + 1]);
      const end = window.out;
      if (formats[at] === TEXT_CELL) values.written(columns[at], start);
      // Scanners look at the byte after a cell.
      window.writeCharacter(0);
      if (formats[at] !== TEXT_CELL) values.number(columns[at], formats[at], start, end);
    }
    row.bytes = window.bytes;
    this.filler.apply(row, window);
    return true;
  }

  async fill(): Promise<boolean> {
    this.rowsLeft = ROWS_IN_FILL;
    return this.at < this.sheet.lines.length;
  }

  async close(): Promise<void> {}
}

export async function openWorkbook({ path, size, encoding }: InputFile, kind: WorkbookKind): Promise<OpenedFile> {
  if (size > MOST_FILE_BYTES) {
    throw new UserError({
      kind: "too-large",
      problem: `The workbook is larger than ${MOST_FILE_BYTES >> 20} MB, which is the limit for its format`,
      fix: "Save it as .xlsx or .csv.",
    });
  }
  const { sheets, formats, from1904, warnings } = await workbookProcess.read({ kind, path, encoding });
  const styles = await stylesOf([...formats.keys()], new Map(formats.entries()));
  const shared = { styles, from1904, strings: { bytes: Buffer.alloc(0), offsets: new Int32Array(1) } };
  const parts = sheets.map(
    (sheet): GridPart => ({
      kind: "grid",
      name: kind === "html" ? undefined : sheet.name,
      open: async () => new PackedCursor(sheet, shared),
    }),
  );
  return { parts, findings: warnings.map((message) => ({ message })), close: async () => {} };
}
