// Tells the lines of a known table apart without the model, so that its length costs little. Whatever this is not sure
// of goes to the model, with its surroundings.

import type { RowPattern } from "./layout.ts";
import { hasWord } from "./lexicon.ts";
import { type Cells, filledTexts, isValue, Look, styleOf } from "./line.ts";

/** How a line's cells compare with a table's columns of values. */
export function fitOf(
  { looks, first, extent }: Pick<Cells, "looks" | "first" | "extent">,
  columns: readonly number[],
): { fits: number; misfits: number } {
  let [fits, misfits] = [0, 0];
  for (let at = first; at < extent && at < columns.length; at++) {
    if (!isValue(columns[at])) continue;
    if (isValue(looks[at]) && (looks[at] === Look.TIME) === (columns[at] === Look.TIME)) fits++;
    else if (looks[at] !== Look.EMPTY && looks[at] !== Look.NULL_WORD) misfits++;
  }
  return { fits, misfits };
}

export function keyOf(cells: Cells): string {
  return filledTexts(cells).join(" ");
}

export function lineStyleOf({ styles }: Cells): number {
  return styles.reduce((hash, style) => (Math.imul(hash, 131) + style) & 0x3fffffff, 0);
}

/** Which kind of record a line is, where kinds are told by the first cell or by how far a line is indented. */
export function kindOf({ texts, first }: Cells, byIndent: boolean): string {
  return byIndent ? `level${first + 1}` : texts[first];
}

export function isPlainRow(
  cells: Pick<Cells, "looks" | "first" | "extent">,
  pattern: RowPattern,
  afterBlank: boolean,
): boolean {
  const { looks, first, extent } = cells;
  const column = pattern.looks[first];
  const hasOddLabel = looks[first] === Look.WORD && column !== Look.WORD && column !== Look.QUANTITY;
  const lacksKey = pattern.keyPosition >= 0 && first !== pattern.keyPosition;
  if (hasOddLabel || lacksKey || extent > Math.max(pattern.usualCount, pattern.looks.length)) return false;
  const { fits, misfits } = fitOf(cells, pattern.looks);
  const isFull = looks.length >= pattern.usualCount;
  if (afterBlank || (!isFull && pattern.headerKeys.length === 0)) return isFull && misfits === 0 && fits > 0;
  return fits > 0 ? fits >= misfits : misfits === 0 && isFull && (extent > 1 || pattern.usualCount === 1);
}

/** The role of a line among a table's rows, or undefined if it takes the model to tell. */
export function sift(cells: Cells, pattern: RowPattern, afterBlank: boolean): "row" | "names" | "note" | undefined {
  // In one column of words, a word that equals the header is a value.
  const mayBeHeader = cells.filled > 1 || pattern.looks.some(isValue);
  if (mayBeHeader && pattern.headerKeys.includes(keyOf(cells)))
    return afterBlank && pattern.headerKeys[0] === keyOf(cells) ? undefined : "names";
  if (isPlainRow(cells, pattern, afterBlank)) return "row";
  return pattern.noteStyles.includes(lineStyleOf(cells)) ? "note" : undefined;
}

/**
 * Whether the last row may be a summary, where rows begin with words. `labels` are those of the last rows, from the end
 * up. One that is in the style of the first rows' is a row's, unless it is a plain word that no other row has.
 */
export function mayLabelSummary([last = "", ...others]: readonly string[], styles: readonly number[]): boolean {
  const isNewWord = /^[\p{L} .]*$/u.test(last) && !others.includes(last);
  return isNewWord || !styles.includes(styleOf(last)) || hasWord("summary", last);
}
