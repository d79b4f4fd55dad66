import { filledCells, isValue, Look, rowKey, type SampleRow } from "./sample.ts";
import { isFaultWord } from "./vocabulary.ts";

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

/** How many odd lines in a row a table survives: a comment, a subtotal and a blank, say. */
export const LONGEST_INTERRUPTION = 3;
const HEADER_ROWS_REMEMBERED = 6;

function isJudged(look: number, columnLook: number): boolean {
  return isValue(columnLook) && look !== Look.EMPTY && look !== Look.NULL_WORD;
}

export function fitOf(row: SampleRow, looks: readonly number[]): Fit {
  let fits = 0;
  let misfits = 0;
  for (let position = row.first; position < row.extent && position < looks.length; position++) {
    if (!isJudged(row.looks[position], looks[position])) continue;
    if (row.looks[position] === looks[position]) fits++;
    else misfits++;
  }
  return { fits, misfits };
}

/** The share of the data's columns in which the row has a cell. */
export function coverage(row: SampleRow, looks: readonly number[]): number {
  let used = 0;
  let covered = 0;
  for (let position = 0; position < looks.length; position++) {
    if (looks[position] === Look.EMPTY) continue;
    used++;
    if (row.cells[position]) covered++;
  }
  return used === 0 ? 1 : covered / used;
}

export function hasDistinctCells(row: SampleRow): boolean {
  return new Set(filledCells(row)).size === row.filled;
}

/** Whether the row has misfits, and each is a word like `ERR` or `OVER`. */
export function isFailedReading(row: SampleRow, looks: readonly number[]): boolean {
  const isMisfit = (at: number): boolean => isJudged(row.looks[at], looks[at]) && row.looks[at] !== looks[at];
  return fitOf(row, looks).misfits > 0 && row.cells.every((cell, at) => !isMisfit(at) || isFaultWord(cell));
}

/** Whether the row begins with a word where the table has a value, or nothing: `Gain,2,2` over rows of numbers. */
export function hasStrangeLabel(row: SampleRow, looks: readonly number[]): boolean {
  return row.looks[row.first] === Look.WORD && looks[row.first] !== Look.WORD && !isFaultWord(row.cells[row.first]);
}

/** What half or more of each column's cells look like. Where there is no such look, it is WORD. */
export function columnLooks(rows: readonly SampleRow[]): number[] {
  const kinds = Look.WORD + 1;
  const width = rows.reduce((widest, row) => Math.max(widest, row.extent), 0);
  const tallies = new Array<number>(width * kinds).fill(0);
  for (const { looks, extent } of rows) for (let at = 0; at < extent; at++) tallies[at * kinds + looks[at]]++;
  const looks: number[] = [];
  for (let from = 0; from < tallies.length; from += kinds) {
    let counted = tallies[from + Look.WORD];
    let commonest: number = Look.NUMBER;
    for (let look: number = Look.NUMBER; isValue(look); look++) {
      counted += tallies[from + look];
      if (tallies[from + look] > tallies[from + commonest]) commonest = look;
    }
    if (counted === 0) looks.push(tallies[from + Look.NULL_WORD] > 0 ? Look.NULL_WORD : Look.EMPTY);
    else looks.push(tallies[from + commonest] * 2 >= counted ? commonest : Look.WORD);
  }
  return looks;
}

export function blockOf(rows: SampleRow[]): Block {
  return { rows, looks: columnLooks(rows) };
}

/** Where a row's cells begin and end, as one number. */
export function outlineOf({ first, extent }: SampleRow): number {
  return first * 2 ** 20 + extent;
}

/** A block while it grows. Each column's look is kept by majority vote, in one pass. */
class GrowingBlock {
  readonly rows: SampleRow[] = [];
  private readonly looks: number[] = [];
  private readonly votes: number[] = [];
  private readonly outlines = new Set<number>();
  /** The rows just above it. If one comes again, it is the same table's header. */
  private readonly above: readonly SampleRow[];

  constructor(above: readonly SampleRow[]) {
    this.above = above;
  }

  add(row: SampleRow): void {
    this.rows.push(row);
    this.outlines.add(outlineOf(row));
    for (let position = 0; position < row.extent; position++) {
      const look = row.looks[position];
      this.looks[position] ??= Look.EMPTY;
      this.votes[position] ??= 0;
      if (look === Look.EMPTY || look === Look.NULL_WORD) continue;
      if (this.votes[position] === 0) this.looks[position] = look;
      this.votes[position] += look === this.looks[position] ? 1 : -1;
    }
  }

  /** A row that adjoins the block may be short or sparse. Across a gap it must have an outline that the block has. */
  accepts(row: SampleRow, previous: SampleRow): boolean {
    const adjoins = previous === this.rows[this.rows.length - 1] && !row.afterBlank;
    if (!adjoins && !this.outlines.has(outlineOf(row))) return false;
    const { fits, misfits } = fitOf(row, this.looks);
    const width = Math.max(this.rows[0].cells.length, this.looks.length);
    let conflicts = misfits;
    for (let position = row.first; position < row.extent; position++) {
      if (!isValue(row.looks[position])) continue;
      if (this.looks[position] === Look.WORD) conflicts++;
      // A cell too many says less against a row than a cell of the wrong kind.
      else if (position >= width) conflicts += 0.5;
    }
    return conflicts === 0 || fits > conflicts;
  }

  /** Whether a row with no numbers is the header of another table. */
  isEndedBy(row: SampleRow): boolean {
    const { fits, misfits } = fitOf(row, this.looks);
    if (fits > 0 || misfits === 0 || row.filled < 2 || isFailedReading(row, this.looks)) return false;
    // One word among the values may be an odd cell, if the row is otherwise like the rest.
    if (misfits === 1 && !row.afterBlank && this.outlines.has(outlineOf(row))) return false;
    if (this.rows.length > 2 && !hasDistinctCells(row)) return false;
    const key = rowKey(row);
    return !this.above.some((earlier) => rowKey(earlier) === key);
  }
}

/** The runs of rows that hold values in the same columns. A few odd rows do not end a run; a new header does. */
export function valueBlocks(rows: readonly SampleRow[]): Block[] {
  const blocks: GrowingBlock[] = [];
  let open: GrowingBlock[] = [];
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    if (open.length > 0 && !row.looks.includes(Look.NUMBER)) open = open.filter((block) => !block.isEndedBy(row));
    if (!row.looks.some(isValue)) continue;
    let block = open.find((candidate) => candidate.accepts(row, rows[index - 1]));
    if (!block) {
      block = new GrowingBlock(rows.slice(Math.max(0, index - HEADER_ROWS_REMEMBERED), index));
      blocks.push(block);
      open = [...open.filter((earlier) => earlier.rows.length > 1).slice(0, 1), block];
    }
    block.add(row);
    if (block === open[0] || block.rows.length > LONGEST_INTERRUPTION) open = [block];
  }
  return blocks.map((block) => blockOf(block.rows));
}

/** The runs of rows of one width, whatever they hold. In text a row's width is its count of cells. */
export function widthRuns(rows: readonly SampleRow[], isSheet: boolean): SampleRow[][] {
  const widthOf = (row: SampleRow): number => (isSheet ? row.extent : row.cells.length);
  const continues = (run: readonly SampleRow[], index: number): boolean => {
    const [top] = run;
    const row = rows[index];
    // A title that is padded to the table's width has one filled cell.
    if (top.filled === 1 && row.filled > 1 && run.every(({ filled }) => filled === 1)) return false;
    if (widthOf(row) === widthOf(top)) return true;
    const next = rows.slice(index + 1, index + 1 + LONGEST_INTERRUPTION);
    const comesBack = next.some((later) => widthOf(later) === widthOf(top));
    if (widthOf(row) < widthOf(top)) return comesBack || (isSheet && !row.afterBlank);
    return comesBack && top.filled > 1 && !row.afterBlank;
  };
  const runs: SampleRow[][] = [];
  for (const [index, row] of rows.entries()) {
    const run = runs.at(-1);
    if (run && continues(run, index)) run.push(row);
    else runs.push([row]);
  }
  return runs;
}

/**
 * A block with the rows above it that odd cells have cut off. `isHeader` stops the climb: whatever stands above a
 * header is not this table's.
 */
export function extendedUpwards(
  rows: readonly SampleRow[],
  block: Block,
  isHeader: (row: SampleRow) => boolean,
): Block {
  const { looks } = block;
  const outlines = new Set(block.rows.map(outlineOf));
  const belongs = (row: SampleRow, adjoins: boolean): boolean => {
    if (hasStrangeLabel(row, looks)) return false;
    if (adjoins ? row.extent > looks.length : !outlines.has(outlineOf(row))) return false;
    const { fits, misfits } = fitOf(row, looks);
    const hasKey = isValue(looks[row.first]) && row.looks[row.first] === looks[row.first];
    return hasKey || (fits > 0 && fits >= misfits) || isFailedReading(row, looks);
  };
  // Labelled rows at the top are data only if a header above them says so.
  const plainAt = block.rows.findIndex((row) => !hasStrangeLabel(row, looks));
  if (plainAt > 0) return blockOf(block.rows.slice(plainAt));
  const found: SampleRow[] = [];
  let top = rows.indexOf(block.rows[0]);
  let isHeaded = false;
  for (let index = top - 1; index >= 0 && top - index <= LONGEST_INTERRUPTION + 1 && !isHeaded; index--) {
    const row = rows[index];
    if (belongs(row, index === top - 1 && !rows[top].afterBlank)) {
      found.push(row);
      top = index;
    } else if (isHeader(row)) isHeaded = true;
    else if (row.filled > 1 && hasStrangeLabel(row, looks)) break;
  }
  // `Open,Short` is a header, not a failed reading, if no other stands above it.
  if (!isHeaded && found.at(-1)?.looks.some(isValue) === false) found.pop();
  return found.length === 0 ? block : { rows: [...found.reverse(), ...block.rows], looks };
}
