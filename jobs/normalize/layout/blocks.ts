import { isValue, Look, rowKey, type SampleRow } from "./sample.ts";

/** How a row compares with the columns of a table. */
export interface Fit {
  /** Values that stand in a column of their kind. */
  fits: number;
  /** Anything else that stands in a column of values. */
  misfits: number;
}

/** Like-shaped rows of a sample: a table's data, or something that resembles it. */
export interface Block {
  rows: SampleRow[];
  /** What most cells of each column look like. */
  looks: number[];
}

const LONGEST_INTERRUPTION = 3;
const HEADER_ROWS_REMEMBERED = 6;

export function fitOf(row: SampleRow, looks: readonly number[]): Fit {
  let fits = 0;
  let misfits = 0;
  for (let position = row.first; position < row.extent && position < looks.length; position++) {
    const look = row.looks[position];
    if (!isValue(looks[position]) || look === Look.EMPTY || look === Look.NULL_WORD) continue;
    if (look === looks[position]) fits++;
    else misfits++;
  }
  return { fits, misfits };
}

export function hasDistinctCells({ cells, filled }: SampleRow): boolean {
  return new Set(cells.filter((cell) => cell !== "")).size === filled;
}

/** A row like `ERR,ERR,ERR` is a reading that failed. */
export function isOneWordThroughout({ cells, extent, filled }: SampleRow): boolean {
  return filled > 1 && new Set(cells.slice(0, extent)).size === 1;
}

/** What half or more of each column's cells look like. Where there is no such look, it is WORD. */
export function columnLooks(rows: readonly SampleRow[]): number[] {
  const width = rows.reduce((widest, row) => Math.max(widest, row.extent), 0);
  const tally = new Int32Array(Look.WORD + 1);
  return Array.from({ length: width }, (_, position) => {
    tally.fill(0);
    for (const row of rows) tally[row.looks[position] ?? Look.EMPTY]++;
    const counted = rows.length - tally[Look.EMPTY] - tally[Look.NULL_WORD];
    if (counted === 0) return tally[Look.NULL_WORD] > 0 ? Look.NULL_WORD : Look.EMPTY;
    const look = tally.findIndex((count, candidate) => isValue(candidate) && count * 2 >= counted);
    return look < 0 ? Look.WORD : look;
  });
}

/** A block while it grows. Each column's look is kept by majority vote, in one pass. */
class GrowingBlock {
  readonly rows: SampleRow[] = [];
  readonly looks: number[] = [];
  private readonly votes: number[] = [];
  /** The rows just above it. If one comes again, it is the same table's header. */
  readonly above: readonly SampleRow[];

  constructor(above: readonly SampleRow[]) {
    this.above = above;
  }

  add(row: SampleRow): void {
    this.rows.push(row);
    for (let position = 0; position < row.extent; position++) {
      const look = row.looks[position];
      this.looks[position] ??= Look.EMPTY;
      this.votes[position] ??= 0;
      if (look === Look.EMPTY || look === Look.NULL_WORD) continue;
      if (this.votes[position] === 0) this.looks[position] = look;
      this.votes[position] += look === this.looks[position] ? 1 : -1;
    }
  }

  accepts(row: SampleRow): boolean {
    const { fits, misfits } = fitOf(row, this.looks);
    let strangers = 0;
    for (let position = row.first; position < row.extent; position++) {
      if (!isValue(row.looks[position])) continue;
      if (this.looks[position] === Look.WORD) strangers++;
      else if (position >= this.rows[0].cells.length && position >= this.looks.length) strangers += 0.5;
    }
    const conflicts = misfits + strangers;
    return conflicts === 0 || fits > conflicts;
  }

  /** Whether the row is the header of another table. */
  isEndedBy(row: SampleRow): boolean {
    const { fits, misfits } = fitOf(row, this.looks);
    const isHeader =
      fits === 0 &&
      (misfits > 1 || (misfits === 1 && row.filled > 1 && (row.afterBlank || row.extent > this.looks.length)));
    if (!isHeader || isOneWordThroughout(row) || (this.rows.length > 2 && !hasDistinctCells(row))) return false;
    const key = rowKey(row);
    return !this.above.some((earlier) => rowKey(earlier) === key);
  }
}

/** The runs of rows that hold values in the same columns. A few odd rows do not end a run; a new header does. */
export function valueBlocks(rows: readonly SampleRow[]): Block[] {
  const blocks: GrowingBlock[] = [];
  let open: GrowingBlock[] = [];
  for (const [index, row] of rows.entries()) {
    if (open.length > 0 && !row.looks.includes(Look.NUMBER)) open = open.filter((block) => !block.isEndedBy(row));
    if (!row.looks.some(isValue)) continue;
    let block = open.find((candidate) => candidate.accepts(row));
    if (!block) {
      block = new GrowingBlock(rows.slice(Math.max(0, index - HEADER_ROWS_REMEMBERED), index));
      blocks.push(block);
      open = [...open.filter((earlier) => earlier.rows.length > 1).slice(0, 1), block];
    }
    block.add(row);
    if (block === open[0] || block.rows.length > LONGEST_INTERRUPTION) open = [block];
  }
  return blocks.map((block) => ({ rows: block.rows, looks: columnLooks(block.rows) }));
}

/** The runs of rows of one width, whatever they hold. In text a row's width is its count of cells. */
export function widthBlocks(rows: readonly SampleRow[], isSheet: boolean): Block[] {
  const widthOf = (row: SampleRow): number => (isSheet ? row.extent : row.cells.length);
  const runs: SampleRow[][] = [];
  for (const [index, row] of rows.entries()) {
    const run = runs.at(-1);
    const top = run?.[0];
    // A title that is padded to the table's width has one filled cell.
    const topIsTitle = top?.filled === 1 && row.filled > 1 && run?.every(({ filled }) => filled === 1);
    const comesBack = (): boolean =>
      rows.slice(index + 1, index + 1 + LONGEST_INTERRUPTION).some((next) => top && widthOf(next) === widthOf(top));
    const continues =
      top !== undefined &&
      !topIsTitle &&
      (widthOf(row) === widthOf(top) ||
        (widthOf(row) < widthOf(top) && (isSheet ? !row.afterBlank || comesBack() : comesBack())) ||
        (top.filled > 1 && !row.afterBlank && comesBack()));
    if (continues) run?.push(row);
    else runs.push([row]);
  }
  return runs.map((run) => ({ rows: run, looks: columnLooks(run.length > 1 ? run.slice(1) : []) }));
}
