import { viewOf } from "../../formats/byte-window.ts";
import * as tokenizer from "../../formats/delimited/tokenizer.ts";
import type { TextLines } from "../../formats/format.ts";
import { LINES_KEPT } from "../evidence.ts";
import * as rowRules from "./accept-row.ts";
import { Take } from "./column-table.ts";
import { takeNumbers } from "./fast-numbers.ts";
import { takeTexts } from "./fast-texts.ts";
import { takeBools, takeTimes } from "./fast-values.ts";
import { LineGuesser } from "./line-guesser.ts";
import { blockRows, MOST_BLOCK_END, MOST_BLOCK_ROWS, RowBlock } from "./row-block.ts";
import type { RowWriter } from "./row-writer.ts";
import { nextStop } from "./stop-bytes.ts";

// V8 folds a module's own constants into the code, but looks imports up at each use.
const { afterLineEnd, areEquallyCut, LF, CR, SPACE } = tokenizer;
const { acceptsFullRows, acceptsRow, isShort } = rowRules;
const { copy, view, starts, next, cellCounts, innerLines, lastLineStarts } = blockRows;
const FIRST_BLOCK_ROWS = 32;

/** Whether the lines of a row's quoted cells may be rows between two stray quotes. */
function mayBeSeveralRows({ cursor, delimiter }: RowBlock, row: number): boolean {
  // A note's last line seldom has a delimiter, which spares the count. A tab or another control byte leaves that open.
  const stop = view.getUint8(nextStop(view, lastLineStarts[row], delimiter));
  if (cellCounts[row] > 1 && (stop === LF || stop === CR)) return false;
  return areEquallyCut(cursor.bytes, starts[row], next[row] - 1, delimiter);
}

/** Whether cells that have all been taken are surely a row of data. */
function isRow(block: RowBlock, row: number, afterBlank: boolean): boolean {
  const { writer } = block;
  const cellCount = cellCounts[row];
  // Between spaces, only their places show which cells a short row lacks.
  if (block.delimiter === SPACE && (cellCount === 0 || isShort(writer, cellCount))) return false;
  const batchRow = writer.builder.rowCount + row;
  return acceptsRow(writer, batchRow, cellCount, +block.hasValue(batchRow, cellCount), afterBlank);
}

function takeColumns(block: RowBlock): void {
  const { takes } = block.writer.columns;
  for (let position = 0; position < takes.length && block.rowCount > 0; position++) {
    block.moveTo(position);
    if (takes[position] === Take.NUMBER) takeNumbers(block);
    else if (takes[position] === Take.TIME) takeTimes(block);
    else if (takes[position] === Take.BOOL) takeBools(block);
    else takeTexts(block);
  }
}

/**
 * The fast path for delimited text. It takes blocks of rows straight into the batch, a column at a time, because
 * choosing how to read each cell would take as long as reading it.
 */
export class FastRows {
  private readonly writer: RowWriter;
  private readonly guesser = new LineGuesser();
  /** What was taken of the rows below one that is not plain is lost, so blocks are small where that is common. */
  private blockSize = FIRST_BLOCK_ROWS;

  constructor(writer: RowWriter) {
    this.writer = writer;
  }

  /**
   * Takes the plain rows at the cursor, until `stop`. It leaves at the first row that holds anything new or odd, with
   * nothing of that row kept, and the general reader takes that one.
   */
  take(cursor: TextLines, stop: number, delimiter: number): void {
    const { guesser } = this;
    const { builder, evidence } = this.writer;
    const block = new RowBlock(cursor, delimiter, this.writer);
    const cursorView = viewOf(cursor.bytes);
    // The general reader lists blank lines, for as long as the list has room.
    const passesBlanks = evidence.otherLines.length >= LINES_KEPT;
    while (!builder.isFull) {
      const most = Math.min(this.blockSize, builder.capacity - builder.rowCount);
      const count = guesser.guess(cursor, cursorView, stop, most, passesBlanks);
      if (count === 0 || starts[count] > MOST_BLOCK_END) return;
      const { rowCount, textEnd } = builder;
      block.begin(count);
      takeColumns(block);
      const isRefused = !this.keepRows(block, passesBlanks);
      const kept = builder.rowCount - rowCount;
      if (kept === 0) builder.textEnd = textEnd;
      if (kept < count) builder.forgetRows(count - kept);
      this.blockSize = kept < count ? kept + 1 : Math.min(MOST_BLOCK_ROWS, this.blockSize * 2);
      // If the next row starts where it was guessed to, it is no wrong guess that has ended the block, but that row.
      const wasMisguessed = kept < count && cursor.at !== starts[kept];
      // Counting quotes goes wrong at each stray one, such as an inch mark.
      guesser.countsQuotes = guesser.countsQuotes ? !wasMisguessed : block.hasInnerLines;
      if (isRefused || (kept < count && !wasMisguessed) || kept === 0) return;
    }
  }

  /** Adds the block's rows to the batch, for as long as their starts were guessed right. False if one is no plain row. */
  private keepRows(block: RowBlock, passesBlanks: boolean): boolean {
    // Within nested loops, V8 treats this as a constant only if it is named beforehand.
    const bytes = copy;
    const { writer, guesser } = this;
    const { builder } = writer;
    const { cursor, rowCount } = block;
    const { lines, rowCount: firstRow } = builder;
    const { width } = writer.columns;
    const areAccepted = acceptsFullRows(writer);
    let { at, line } = cursor;
    let row = 0;
    let isPlain = true;
    for (; row < rowCount; row++) {
      let start = at;
      let blankLines = 0;
      if (passesBlanks === true)
        for (; bytes[start] === LF || bytes[start] === CR; blankLines++) start = afterLineEnd(bytes, start);
      if (start !== starts[row]) break;
      lines[firstRow + row] = line + blankLines;
      const inner = innerLines[row];
      isPlain =
        (inner === 0 || !mayBeSeveralRows(block, row)) &&
        ((areAccepted && cellCounts[row] === width && blankLines === 0) || isRow(block, row, blankLines > 0));
      if (!isPlain) break;
      const end = next[row] - 1;
      if (end - start < guesser.shortestRow) guesser.shortestRow = end - start;
      line += blankLines + 1 + inner;
      at = afterLineEnd(bytes, end);
    }
    builder.rowCount += row;
    cursor.at = at;
    cursor.line = line;
    return isPlain;
  }
}
