import { counted } from "../table/errors.ts";
import { printable } from "../table/printable.ts";
import type { Rows } from "../table/query.ts";
import { NUMERIC_TYPES } from "../table/schema.ts";
import { Alignment, shortened, type TextRow, terminalWidth, WIDEST_CELL } from "./aligned.ts";
import { printNote, write } from "./output.ts";

/** How many cells to print in one call, so that its text stays short. */
export const CELLS_AT_ONCE = 50_000;

/** Prints a table's rows. A terminal gets the columns that fit and long text cut short; a pipe gets everything. */
export class RowPrinter {
  readonly #columns: Rows["columns"];
  #alignment: Alignment | undefined;
  #shownColumns = 0;

  constructor(columns: Rows["columns"]) {
    this.#columns = columns;
  }

  /** The first call prints the names too, and its rows set the widths. */
  async print(rows: readonly TextRow[]): Promise<void> {
    const width = terminalWidth();
    const lines: string[] = [];
    if (this.#alignment === undefined) {
      const headings = this.#columns.map(({ name, dataType }) => ({
        title: name,
        align: NUMERIC_TYPES.includes(dataType) ? ("right" as const) : ("left" as const),
      }));
      this.#alignment = new Alignment(headings, rows);
      this.#shownColumns = this.#alignment.fitting(width);
      lines.push(this.#alignment.headingLine(this.#shownColumns));
    }
    const isCut = Number.isFinite(width) && this.#columns.length > 1;
    for (const row of rows) {
      const cells = row.slice(0, this.#shownColumns);
      lines.push(
        this.#alignment.line(isCut ? cells.map((cell) => shortened(printable(cell ?? ""), WIDEST_CELL)) : cells),
      );
    }
    await write(lines.map((line) => `${line}\n`).join(""));
  }

  /** Says on standard error what was left out. `option` is the one that sets the number of rows. */
  noteOmissions(rowCount: number, totalRowCount: number, option: string): void {
    if (rowCount < totalRowCount) {
      printNote(
        `Showing ${rowCount.toLocaleString("en-US")} of ${counted(totalRowCount, "row")}; ${option} shows more.`,
      );
    }
    if (this.#shownColumns < this.#columns.length) {
      const all = counted(this.#columns.length, "column");
      printNote(`Showing ${this.#shownColumns} of ${all}; a pipe, such as | less -S, gets them all.`);
    }
  }
}
