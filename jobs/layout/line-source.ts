import type { Dialect } from "../formats/delimited/tokenizer.ts";
import type { GridPart, Position, RowCursor } from "../formats/format.ts";
import type { ReadOptions } from "../options.ts";
import { CellReader } from "../values/cell-reader.ts";
import type { Sieve } from "./blocks.ts";
import { firstDialect } from "./dialects.ts";
import { Given } from "./given.ts";
import { type Cells, cellsOf, cellsOfText, type Glance, glanceAt, type Line } from "./line.ts";
import type { Totals } from "./totals.ts";

const BUFFER_BYTES = 1 << 16;
/** Lines of nothing but separators are blank whichever is the delimiter. */
const BLANK = /^[\0- ,;|"]*$/;
/** A few very wide lines show as much as many narrow ones, so reading stops at this many bytes for each line asked for. */
const BYTES_PER_LINE = 1 << 10;
const LEAST_LINES = 12;

/** The cells of the cursor's row. */
export function currentCells({ row, lines }: RowCursor, reader: CellReader, text = lines?.rowText()): Cells {
  const isAscii = lines && row.bytes === lines.bytes && lines.rowLength === text?.length;
  return cellsOf(row, reader, isAscii ? text : undefined, lines?.rowStart);
}

export function isBlank({ filled }: Cells, text: string | undefined): boolean {
  return filled === 0 || (text !== undefined && BLANK.test(text));
}

/** Gives the lines of a text or a sheet from the top down, and passes quickly over plain rows. */
export class LineSource {
  /** Lines are first split by this. It decides only where a quoted cell goes on over a line's end. */
  dialect: Dialect | undefined;
  /** It stands one row ahead, since a table's last lines are judged by whether more follows. */
  cursor: RowCursor;
  private hasRow = false;
  /** Where the last line that was not blank ends. */
  private end: Position = { line: 1, offset: 0 };
  private readonly grid: GridPart;
  private readonly reader: CellReader;
  private readonly lastLine: number;

  private constructor(grid: GridPart, cursor: RowCursor, options: ReadOptions) {
    this.grid = grid;
    this.cursor = cursor;
    this.reader = new CellReader(options);
    this.lastLine = new Given(options).lastLine;
  }

  static async open(grid: GridPart, options: ReadOptions): Promise<LineSource> {
    const source = new LineSource(grid, await grid.open(undefined, undefined, BUFFER_BYTES), options);
    try {
      const { lines } = source.cursor;
      if (lines) await source.cursor.fill();
      await (lines ? source.moveTo(source.end, firstDialect(lines, options.delimiter)) : source.advance());
      return source;
    } catch (error) {
      await source.cursor.close();
      throw error;
    }
  }

  get isDone(): boolean {
    return !this.hasRow || this.cursor.row.line > this.lastLine;
  }

  get isGrowing(): boolean {
    return this.grid.file?.growing ?? false;
  }

  /** In text, goes on from another place or under another dialect. */
  async moveTo(position: Position, dialect: Dialect): Promise<void> {
    const old = this.cursor;
    this.cursor = await this.grid.open(position, dialect, BUFFER_BYTES);
    [this.end, this.dialect] = [position, dialect];
    await old.close();
    await this.advance();
  }

  async read(count: number): Promise<Line[]> {
    const lines: Line[] = [];
    const twins = new Map<string, Line>();
    let room = count * BYTES_PER_LINE;
    while (!this.isDone && lines.length < count && (room > 0 || lines.length < LEAST_LINES)) {
      const line = this.currentLine();
      if (line) {
        // Notes often repeat. Lines of one text share their cells, and so all that is worked out from those.
        line.cells = twins.get(line.text)?.cells ?? line.cells;
        if (this.dialect) twins.set(line.text, line);
        lines.push(line);
        room -= line.text.length;
      }
      if (!this.step(line !== undefined)) await this.advance();
    }
    return lines;
  }

  /**
   * Passes over a table's rows, up to the first line that the sieve is not sure of, and adds them to `passed`. Returns
   * the last rows, if the model must see them, and where the others end.
   */
  async skim({ isPlain, roleOf, heldCount }: Sieve, lastLine: number, passed: Totals): Promise<[Line[], Position]> {
    const held: { line: Line; row?: Glance }[] = [];
    while (this.hasRow && this.cursor.row.line <= lastLine) {
      const glance = glanceAt(this.cursor.row, this.reader);
      const isRow = glance.extent > 0 && isPlain(glance, this.cursor.row.line > this.end.line);
      const line = isRow && heldCount === 0 ? undefined : this.currentLine(isRow);
      if (line) {
        const role = isRow ? "row" : roleOf(line);
        if (!role) break;
        held.push({ line, row: role === "row" ? glance : undefined });
        const oldest = held.length > heldCount ? held.shift() : undefined;
        if (oldest?.row) passed.add(oldest.row);
      } else if (isRow) passed.add(glance);
      if (!this.step(isRow || line !== undefined)) await this.advance();
    }
    return [held.map(({ line }) => line), held[0]?.line.start ?? this.end];
  }

  /** Leaves the cursor's row behind. Returns false if the next takes `advance`. */
  private step(wasLine: boolean): boolean {
    if (wasLine || this.cursor.row.torn !== undefined) this.end = this.rowEnd;
    return this.cursor.next();
  }

  private get rowEnd(): Position {
    return this.cursor.position ?? { line: this.cursor.row.line + 1, offset: 0 };
  }

  /** Reads on until there is a row. */
  private async advance(): Promise<void> {
    do this.hasRow = this.cursor.next();
    while (!this.hasRow && (await this.cursor.fill()));
  }

  /** The cursor's row, unless it is blank. A plain row of text is cut into cells only when they are asked for. */
  private currentLine(isPlain = false): Line | undefined {
    const { cursor, reader, dialect } = this;
    const { row, lines } = cursor;
    const own = lines?.rowText();
    const cells = isPlain && lines ? undefined : currentCells(cursor, reader, own);
    if (cells && isBlank(cells, own)) return undefined;
    const afterBlank = row.line > this.end.line;
    // The table's reader sets a torn line aside.
    if (row.torn !== undefined && (row.torn !== "" || cells?.values !== 0)) return undefined;
    const text = own ?? (cells as Cells).texts.slice(cells?.first, cells?.extent).join("\t");
    let splits: Map<Dialect | undefined, Cells> | undefined;
    const cellsBy = (other: Dialect | undefined): Cells => {
      if (cells && other === dialect) return cells;
      splits ??= new Map();
      if (!splits.has(other)) splits.set(other, cellsOfText(text, other as Dialect, reader));
      return splits.get(other) as Cells;
    };
    const start = { line: row.line, offset: lines?.rowOffset ?? 0 };
    return { start, end: this.rowEnd, text, afterBlank, reader, cells: cellsBy };
  }
}
