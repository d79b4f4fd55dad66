import type { TextLines } from "../../formats/format.ts";
import * as batchBuilder from "./batch-builder.ts";
import type { RowWriter } from "./row-writer.ts";

// V8 folds a module's own constants into the code, but looks imports up at each use. `| 0` spares a sum its check for
// overflow.
const { EMPTY, ODD } = batchBuilder;
const LF = 10;
const CR = 13;
const SPACE = 32;
const QUOTE = 34;

/** So many rows stay in the processor's cache until their last column has been taken. */
export const MOST_BLOCK_ROWS = 512;

/** A block must end within so many bytes of the cursor's buffer. Memory that is never written costs nothing. */
export const MOST_BLOCK_END = 1 << 22;
/** How far a scanner may look past a block's end. The cursor's buffer has as many bytes past its own. */
const LOOKAHEAD_BYTES = 32;

/**
 * A copy of the block's bytes, each where it is in the cursor's buffer. V8 checks an array's type, place and length at
 * each use, unless it is a constant.
 */
const copy = new Uint8Array(MOST_BLOCK_END + LOOKAHEAD_BYTES);
const view = new DataView(copy.buffer);
/** Where the rows are guessed to start, and then where the last of them ends. */
const starts = new Int32Array(MOST_BLOCK_ROWS + 1);
/** For each row, where its next cell starts. After the last column, that is one byte past the row's end. */
const next = new Int32Array(MOST_BLOCK_ROWS);
/** For each row, how many cells it has, and how many line ends stand within their quotes. */
const cellCounts = new Int32Array(MOST_BLOCK_ROWS);
const innerLines = new Int32Array(MOST_BLOCK_ROWS);
/** For each row that has such line ends, where the line after the last of them starts. */
const lastLineStarts = new Int32Array(MOST_BLOCK_ROWS);

/** A block is read with no pause, so all the blocks of a thread share these. */
export const blockRows = { copy, view, starts, next, cellCounts, innerLines, lastLineStarts };

/**
 * Some rows of delimited text that are taken into a batch column by column. It finds where each cell starts and what
 * follows it. A row that holds anything new or odd ends the block.
 */
export class RowBlock {
  rowCount = 0;
  /** The column that is being taken, and the slot of its first row. */
  position = 0;
  firstSlot = 0;
  /** The byte that ends the cell that was last opened: a quote, or the delimiter. */
  closer = 0;
  /** The byte that usually follows a cell of this column. */
  follower = 0;
  /** Whether a quoted cell has held a line end. */
  hasInnerLines = false;
  readonly delimiter: number = 0;
  readonly cursor: TextLines;
  readonly writer: RowWriter;

  /** It serves for the rows that are in the cursor's buffer now. */
  constructor(cursor: TextLines, delimiter: number, writer: RowWriter) {
    this.delimiter = delimiter;
    this.cursor = cursor;
    this.writer = writer;
  }

  begin(rowCount: number): void {
    this.rowCount = rowCount;
    this.hasInnerLines = false;
    // The blank lines above the first row are counted in the copy too.
    const { bytes, at } = this.cursor;
    copy.set(bytes.subarray(at, starts[rowCount] + LOOKAHEAD_BYTES), at);
    const { width } = this.writer.columns;
    for (let row = 0; row < rowCount; row++) {
      next[row] = starts[row];
      cellCounts[row] = width;
      innerLines[row] = 0;
    }
  }

  moveTo(position: number): void {
    const { builder, columns } = this.writer;
    this.position = position;
    this.firstSlot = position * builder.capacity + builder.rowCount;
    if (position < columns.width - 1) this.follower = this.delimiter;
    else this.follower = this.cursor.bytes[starts[1] - 2] === CR ? CR : LF;
  }

  /** Returns where the row's cell starts, past any padding and quote. If it is empty, it is taken, and that is -1. */
  open(row: number): number {
    const at = next[row];
    const byte = copy[at];
    this.closer = this.delimiter;
    if (byte > QUOTE && byte !== this.delimiter) return at;
    if (byte !== QUOTE || copy[(at + 1) | 0] === QUOTE) return this.openOther(row) | 0;
    this.closer = QUOTE;
    return (at + 1) | 0;
  }

  private openOther(row: number): number {
    const { delimiter, position } = this;
    let at = next[row];
    let byte = copy[at];
    while (byte === SPACE) byte = copy[++at];
    if (byte === QUOTE) {
      this.closer = QUOTE;
      if (copy[++at] !== QUOTE || copy[at + 1] === QUOTE) return at;
    } else if (byte !== delimiter && byte !== LF && byte !== CR) return at;
    // Between spaces no cell is empty, so the row has ended.
    else if (delimiter === SPACE) cellCounts[row] = Math.min(cellCounts[row], position);
    const { nulls, hasNulls } = this.writer.builder;
    nulls[this.firstSlot + row] = EMPTY;
    hasNulls[position] = 1;
    this.close(row, at);
    return -1;
  }

  /** Moves past the cell that was last opened, whose content ends at `end`. With -1, the block ends above this row. */
  close(row: number, end: number): void {
    const at = this.closer === QUOTE && end >= 0 ? (copy[end] === QUOTE ? (end + 1) | 0 : -1) : end;
    if (at >= 0 && copy[at] === this.follower) next[row] = at + 1;
    else this.closeOther(row, at);
  }

  private closeOther(row: number, end: number): void {
    const { delimiter, position } = this;
    const isLast = position === this.writer.columns.width - 1;
    let at = end;
    if (end >= 0) while (copy[at] === SPACE) at++;
    // Separators may trail the last column.
    if (end >= 0 && isLast) while (copy[at] === delimiter) at++;
    const byte = end < 0 ? 0 : copy[at];
    if (byte === LF || byte === CR) {
      // A row that is short stays at its end, where each further column finds an empty cell.
      cellCounts[row] = Math.min(cellCounts[row], position + 1);
      next[row] = isLast ? at + 1 : at;
    } else if (byte === delimiter) next[row] = at + 1;
    else this.rowCount = row;
  }

  /** Notes the line end at `at`, within a quoted cell. Returns false if the general reader must take the row. */
  passesLineEnd(row: number, at: number): boolean {
    innerLines[row] += +(copy[at] === LF);
    lastLineStarts[row] = at + 1;
    this.hasInnerLines = true;
    // That reader counts lines that end in a lone CR. A cell that passes the guessed row may also pass the buffer.
    const isCounted = copy[at] === LF || copy[at + 1] === LF;
    return isCounted && at + 2 < starts[row + 1] && this.delimiter !== SPACE;
  }

  /** Whether a row of the batch has a filled cell in a column of values, left of the column `end`. */
  hasValue(batchRow: number, end: number): boolean {
    const { nulls, capacity } = this.writer.builder;
    const { holdsValues } = this.writer.columns;
    for (let position = 0, slot = batchRow; position < end; position++, slot += capacity)
      if (holdsValues[position] === 1 && (nulls[slot] === 0 || nulls[slot] === ODD)) return true;
    return false;
  }
}
