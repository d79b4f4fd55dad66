import type { Dialect } from "../formats/delimited/tokenizer.ts";
import type { GridPart, Position, RowCursor } from "../formats/format.ts";
import type { CellReader } from "../values/cell-reader.ts";
import { MARKS, plainDialect } from "./dialects.ts";
import { type Cells, cellsOf, Line, Look, lookOfTraits } from "./line.ts";
import type { Totals } from "./totals.ts";

const BUFFER_BYTES = 1 << 16;
const GUESSED_BYTES = 1 << 10;
/** Lines of nothing but separators are blank whichever is the delimiter. */
const BLANK = /^[\0- ,;|"]*$/;
/** A few very wide lines show as much as many narrow ones, so reading stops at this many bytes for each line asked for. */
const BYTES_PER_LINE = 1 << 10;
const LEAST_LINES = 12;
/** How many rows before a table's end the model sees, since the last may be summaries. */
const LAST_ROWS = 12;

/** The cells of the cursor's row. */
export function currentCells({ row, lines }: RowCursor, reader: CellReader, text = lines?.rowText()): Cells {
  const isAscii = lines && row.bytes === lines.bytes && lines.rowLength === text?.length;
  return cellsOf(row, reader, isAscii ? text : undefined, lines?.rowStart);
}

export function isBlank({ filled }: Cells, text: string | undefined): boolean {
  return filled === 0 || (text !== undefined && BLANK.test(text));
}

export type PlainTest = (cells: Pick<Cells, "looks" | "first" | "extent">, afterBlank: boolean) => boolean;

/** Gives the lines of a text or a sheet from the top down, and passes quickly over plain rows. */
export class LineSource {
  isDone = false;
  /** Lines are first split by this. It decides only where a quoted cell goes on over a line's end. */
  dialect: Dialect | undefined;
  cursor: RowCursor;
  private readonly grid: GridPart;
  private readonly reader: CellReader;
  private readonly numbers: number[] = [];
  /** Where the last line that was not blank ends. */
  private nextLine = 1;
  private nextOffset = 0;
  /** The cursor's row has not been given yet. */
  private isHeld = false;

  private constructor(grid: GridPart, reader: CellReader, cursor: RowCursor) {
    this.grid = grid;
    this.reader = reader;
    this.cursor = cursor;
  }

  static async open(grid: GridPart, reader: CellReader, delimiter: string | undefined): Promise<LineSource> {
    const source = new LineSource(grid, reader, await grid.open(undefined, undefined, BUFFER_BYTES));
    const { lines } = source.cursor;
    if (!lines) return source;
    try {
      await source.cursor.fill();
      const head = lines.bytes.toString("latin1", lines.at, Math.min(lines.limit, lines.at + GUESSED_BYTES));
      const unquoted = head.replace(/"[^"]*("|$)/g, "");
      const counts = MARKS.map((mark) => (unquoted.split(mark).length - 1) * (mark === "," ? 1 : 3));
      const dialect = plainDialect(delimiter ?? MARKS[counts.indexOf(Math.max(...counts))]);
      await source.moveTo({ line: 1, offset: 0 }, dialect);
      return source;
    } catch (error) {
      await source.cursor.close();
      throw error;
    }
  }

  get isGrowing(): boolean {
    return this.grid.file?.growing ?? false;
  }

  /** In text, goes on from another place or under another dialect. */
  async moveTo(position: Position, dialect: Dialect | undefined): Promise<void> {
    const old = this.cursor;
    this.cursor = await this.grid.open(position, dialect, BUFFER_BYTES);
    [this.nextLine, this.nextOffset] = [position.line, position.offset];
    [this.dialect, this.isHeld, this.isDone] = [dialect, false, false];
    await old.close();
  }

  async read(count: number): Promise<Line[]> {
    const lines: Line[] = [];
    for (let room = count * BYTES_PER_LINE; lines.length < count && (room > 0 || lines.length < LEAST_LINES); ) {
      if (!this.step() && !(await this.fill())) break;
      const line = this.takeLine();
      if (line) lines.push(line);
      room -= line?.text.length ?? 0;
    }
    // Whether more follows must be known, since a table's last lines are judged by it.
    this.isHeld = this.step() || (await this.fill());
    return lines;
  }

  /**
   * Passes over a table's rows, up to line `lastLine`, and adds them to `passed`. Returns the first line that `roleOf`
   * is not sure of, and where the rows end. `isPlain` is asked first, and needs no strings. Without it, the last rows
   * are returned too.
   */
  async skim(
    isPlain: PlainTest | undefined,
    roleOf: (line: Line) => string | undefined,
    lastLine: number,
    passed: Totals,
  ): Promise<[Line[], Position]> {
    const lines: Line[] = [];
    while (this.step() || (await this.fill())) {
      const isWithin = this.cursor.row.line <= lastLine;
      if (isPlain && isWithin && this.passesPlain(isPlain, passed)) continue;
      const end = { line: this.nextLine, offset: this.nextOffset };
      const line = this.takeLine();
      if (!line) continue;
      const role = isWithin ? roleOf(line) : undefined;
      if (role === undefined || !isPlain) lines.push(line);
      else if (role === "row") passed.addRow(line.cells(this.dialect));
      if (role === undefined) return [lines, lines.length > 1 ? lines[0].start : end];
      if (lines.length > LAST_ROWS) passed.addRow((lines.shift() as Line).cells(this.dialect));
    }
    return [lines, lines[0]?.start ?? { line: this.nextLine, offset: this.nextOffset }];
  }

  private passesPlain(isPlain: PlainTest, passed: Totals): boolean {
    const { reader, numbers, cursor } = this;
    const { row } = cursor;
    const cells = { looks: [] as number[], first: -1, extent: 0 };
    for (let at = 0; at < row.count; at++) {
      const look = lookOfTraits(reader.read(row, at, ".", "DMY"));
      cells.looks.push(look);
      numbers[at] = look === Look.NUMBER ? reader.value[0] : Number.NaN;
      if (look === Look.EMPTY) continue;
      if (cells.first < 0) cells.first = at;
      cells.extent = at + 1;
    }
    if (cells.first < 0 || !isPlain(cells, row.line > this.nextLine)) return false;
    passed.rowCount++;
    for (let at = 0; at < row.count; at++) passed.add(at, numbers[at]);
    this.nextLine = cursor.lines?.line ?? row.line + 1;
    this.nextOffset = cursor.lines?.offset ?? 0;
    return true;
  }

  private step(): boolean {
    const { isHeld } = this;
    this.isHeld = false;
    return isHeld || this.cursor.next();
  }

  /** Reads on until there is a row. */
  private async fill(): Promise<boolean> {
    while (await this.cursor.fill()) if (this.cursor.next()) return true;
    this.isDone = true;
    return false;
  }

  private takeLine(): Line | undefined {
    const { row, lines, position = { line: row.line + 1, offset: 0 } } = this.cursor;
    const own = lines?.rowText();
    const cells = currentCells(this.cursor, this.reader, own);
    if (isBlank(cells, own)) return undefined;
    const afterBlank = row.line > this.nextLine;
    [this.nextLine, this.nextOffset] = [position.line, position.offset];
    // The table's reader sets a torn line aside.
    if (row.torn !== undefined && (row.torn !== "" || cells.values > 0)) return undefined;
    const start = { line: row.line, offset: lines?.rowOffset ?? 0 };
    const text = own ?? cells.texts.slice(cells.first, cells.extent).join("\t");
    return new Line(start, position, text, afterBlank, this.reader, [this.dialect, cells]);
  }
}
