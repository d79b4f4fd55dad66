import { fitOf, hasDistinctCells, isFailedReading } from "../layout/blocks.ts";
import type { Layout } from "../layout/layout.ts";
import { isNumbering } from "../layout/numeric-header.ts";
import { tellingNames } from "../layout/row-kinds.ts";
import {
  commentMarkOf,
  filledCells,
  isValue,
  Look,
  patternOf,
  rowKey,
  type SampleRow,
  withoutCommentMark,
} from "../layout/sample.ts";
import {
  beginsLikeTotal,
  isEndMarker,
  isFaultWord,
  isSampleLabel,
  isStatisticLabel,
  isTotalLabel,
} from "../layout/vocabulary.ts";

/**
 * What an odd row below the header is.
 * - `doubtful`, `total`, `statistic` and `maybe-sums` are data if data follows; at the end they may be the footer.
 * - `lone` is a word by itself: a short row, unless it is the first line of a footer.
 * - `header` starts another table if data follows.
 */
export type Verdict =
  "data" | "doubtful" | "total" | "statistic" | "maybe-sums" | "lone" | "header" | "repeat" | "note";

function judgeLabelled(row: SampleRow, layout: Layout, afterGap: boolean): Verdict | undefined {
  const label = row.cells[row.first];
  const { fits, misfits } = fitOf(row, layout.looks);
  const isMisplaced = isValue(layout.looks[row.first]);
  const isFamiliar = layout.labelPatterns.includes(patternOf(label));
  if (row.filled === 1 && isEndMarker(label) && (layout.looks.length > 1 || isMisplaced || !isFamiliar)) return "note";
  // Totals are empty where a program has written their formulas and no results.
  if (row.filled === 1 && isTotalLabel(label) && layout.looks.some(isValue)) return "total";
  // A heading in the margin, left of all the columns.
  if (row.filled === 1 && row.first < layout.keyPosition && !layout.names[row.first]) return "note";
  const mark = commentMarkOf(label);
  if (mark && !isFamiliar && (isMisplaced || (fits === 0 && row.extent < layout.usualExtent))) return "note";
  if (isMisplaced && mark?.endsWith(" ")) return "note";
  if (isMisplaced && layout.preambleLabels.includes(label)) return "note";
  if (row.looks.some(isValue) && misfits <= (isMisplaced ? 1 : 0) + fits) {
    if (isTotalLabel(label)) return "total";
    const lacksKey = layout.keyPosition >= 0 && row.first > layout.keyPosition;
    if (beginsLikeTotal(label)) return isMisplaced || lacksKey ? "total" : "maybe-sums";
    if (isStatisticLabel(label)) return isMisplaced || afterGap ? "total" : "statistic";
  }
  if (!isMisplaced || fits === 0) return undefined;
  if (row.extent * 2 <= layout.usualExtent || label.endsWith(":")) return "note";
  // A sentence with a number in it.
  if (misfits > fits && row.extent > layout.usualExtent + 2) return "note";
  const mayBeResult = layout.hasAxis && /\p{L}{3}/u.test(label) && !isFaultWord(label) && !isSampleLabel(label);
  return afterGap || mayBeResult ? "doubtful" : undefined;
}

/**
 * Whether a comment right above a row is the header of another table: it has a word for each of the row's cells, the
 * first of them as in this table's header, and others that differ.
 */
export function namesAnew(comment: SampleRow, row: SampleRow, { names }: Layout): boolean {
  if (comment.line + 1 !== row.line || !commentMarkOf(comment.text ?? "") || comment.looks.some(isValue)) return false;
  const words = filledCells(comment).map(withoutCommentMark);
  // The first word may be a tag, such as `#L`.
  const own = words.length === row.filled + 1 ? words.slice(1) : words;
  return own.length === row.filled && own[0] === names[0] && own.join() !== names.join();
}

/** Judges a row by itself. `afterGap` says that a blank line, or a line that is no data, stands above it. */
export function judge(row: SampleRow, layout: Layout, afterGap: boolean): Verdict {
  if (layout.headerKeys.includes(rowKey(row))) {
    // In one column of words, a word that equals the header is a value.
    if (row.filled > 1 || layout.looks.some(isValue)) return "repeat";
  }
  const hasLabel = row.looks[row.first] === Look.WORD;
  const labelled = hasLabel ? judgeLabelled(row, layout, afterGap) : undefined;
  if (labelled) return labelled;

  const { fits, misfits } = fitOf(row, layout.looks);
  const isFull = row.extent >= layout.usualExtent;
  const isFamiliar = !hasLabel || layout.labelPatterns.includes(patternOf(row.cells[row.first]));
  if (fits > 0) {
    if (layout.keyPosition >= 0 && row.first > layout.keyPosition && !hasLabel) {
      if (afterGap && isNumbering(row)) return "header";
      if (afterGap) return "doubtful";
      if (misfits === 0) return "maybe-sums";
    }
    const isScrap =
      !isFull && (row.filled === 1 || !isFamiliar || (hasLabel && row.filled === 2 && layout.usualExtent > 3));
    return afterGap && (isScrap || misfits > fits) ? "doubtful" : "data";
  }
  if (misfits === 0) {
    if (isFull && (row.filled > 1 || layout.usualExtent === 1)) return "data";
    const isPadded = layout.dialect === undefined || row.cells.length >= layout.usualCount;
    if (afterGap || !(isFamiliar || (isPadded && row.filled > 1))) return "doubtful";
    return hasLabel && row.filled === 1 ? "lone" : "data";
  }
  // After a gap, some names may repeat, as in `x,error,y,error`.
  const isVaried = afterGap ? new Set(filledCells(row)).size * 2 > row.filled : hasDistinctCells(row);
  const isNames = row.filled > 1 && isVaried && !row.looks.includes(Look.NUMBER) && !isFailedReading(row, layout.looks);
  // Where rows begin with a word, as a list of test steps does, words for results do not make a header.
  const isStep = hasLabel && isFull && layout.looks[row.first] === Look.WORD && tellingNames(row) === 0;
  if (isNames && ((misfits > 1 && !isStep) || afterGap || (!isFull && !isFamiliar))) return "header";
  if (isFull || (isFamiliar && row.filled > 1)) return afterGap ? "doubtful" : "data";
  return "note";
}
