import { columnLooks, coverage, fitOf, hasDistinctCells } from "./blocks.ts";
import { isNumericHeader } from "./numeric-header.ts";
import { commentMarkOf, isValue, Look, patternOf, type SampleRow } from "./sample.ts";
import { isHeaderWord } from "./vocabulary.ts";

const DEEPEST_HEADER = 200;
const ROWS_COMPARED = 50;

/** What speaks for a row of words being the header, or against it. Naming every column counts 1. */
const WEIGHT = {
  /** For cells unlike any below them, as `Serial` is unlike `SN-0042`. */
  unfamiliar: 0.5,
  headerWords: 0.6,
  firstRow: 0.25,
  /** For words above values, or header words, that follow a blank line, where a preamble ends. */
  afterBlank: 0.4,
  repeatedCells: -0.3,
  /** For cells that come again in their column. */
  recurring: -1,
  belowData: -0.2,
  comment: -0.6,
  /** For keys that end in a colon, and for values. */
  settings: -1,
};

function shareOf(row: SampleRow, test: (cell: string, position: number) => boolean): number {
  return row.cells.filter((cell, position) => cell !== "" && test(cell, position)).length / row.filled;
}

/** The row that names the columns of a run of mostly words. It is the first, unless a later one is clearly better. */
export function namesAmongWords(rows: readonly SampleRow[]): SampleRow | undefined {
  const lowerHalf = rows.slice(Math.ceil(rows.length / 2));
  const looks = columnLooks(lowerHalf);
  const body = lowerHalf.slice(-ROWS_COMPARED);
  const patterns = looks.map((_, at) => new Set(body.map((row) => patternOf(row.cells[at] ?? ""))));
  let best: SampleRow | undefined;
  let bestScore = 0;
  let isBelowData = false;
  for (const [index, row] of rows.slice(0, Math.min(DEEPEST_HEADER, Math.max(1, rows.length - 1))).entries()) {
    const { fits, misfits } = fitOf(row, looks);
    const isFirst = index === 0;
    if (row.afterBlank) isBelowData = false;
    const isData = fits > misfits || !row.looks.includes(Look.WORD) || (rows.length === 1 && row.looks.some(isValue));
    // A row of words in the midst of a table is an odd row, not a header, unless something speaks for it.
    const isMarked = misfits > 0 || row.cells.every(isHeaderWord);
    const mayLead = isFirst || row.afterBlank || (misfits > 0 && row.cells.some(isHeaderWord));
    if (!isData && mayLead) {
      const recurs = (cell: string, at: number): boolean =>
        body.some((other) => other !== row && other.cells[at] === cell);
      const isComment = commentMarkOf(row.cells[0]) !== undefined && row.filled === 1 && rows.length > 1;
      const score =
        coverage(row, looks) +
        WEIGHT.unfamiliar * shareOf(row, (cell, at) => !patterns[at]?.has(patternOf(cell))) +
        WEIGHT.headerWords * shareOf(row, isHeaderWord) +
        WEIGHT.settings * shareOf(row, (cell, at) => /[:=]$/.test(cell) || (!isFirst && isValue(row.looks[at]))) +
        (isFirst ? WEIGHT.firstRow : WEIGHT.recurring * shareOf(row, recurs)) +
        (!isFirst && row.afterBlank && isMarked ? WEIGHT.afterBlank : 0) +
        (hasDistinctCells(row) ? 0 : WEIGHT.repeatedCells) +
        (isBelowData ? WEIGHT.belowData : 0) +
        (isComment ? WEIGHT.comment : 0);
      if (score > bestScore) [best, bestScore] = [row, score];
    }
    isBelowData ||= fits > 0;
  }
  return best ?? (isNumericHeader(rows[0], rows.slice(1), looks) ? rows[0] : undefined);
}
