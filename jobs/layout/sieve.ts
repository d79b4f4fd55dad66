// Tells the lines of a known table apart without the model, so that its length costs little. Whatever this is not sure
// of goes to the model, with its surroundings.

import type { RowPattern } from "./layout.ts";
import { hasWord } from "./lexicon.ts";
import { type Cells, filledTexts, type Glance, isValue, Look, styleOf } from "./line.ts";

/** How a line's cells compare with a table's columns of values. */
export function fitOf({ looks, first, extent }: Glance, columns: readonly number[]): { fits: number; misfits: number } {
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
export function kindOf({ texts, first }: Pick<Cells, "texts" | "first">, byIndent: boolean): string {
  return byIndent ? `level${first + 1}` : texts[first];
}

/** Whether a summary's label would pass for a cell of this column, since at a glance `09:30:00` is a word too. */
export function mayHoldLabels(look: number): boolean {
  return look === Look.WORD || look === Look.QUANTITY;
}

export function isPlainRow(cells: Glance, pattern: RowPattern, afterBlank: boolean): boolean {
  const { looks, first, extent } = cells;
  const column = pattern.looks[first];
  const hasOddLabel = (afterBlank ? mayHoldLabels(looks[first]) : looks[first] === Look.WORD) && !mayHoldLabels(column);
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

/** Labels in more styles than these are random ids, and the next may have any. */
const MOST_LABEL_STYLES = 5;

/**
 * Whether a word that begins a line is a row's label, and no summary's or header's. It must have one of the `styles`
 * of the first rows' labels, and a plain word must also be one that `recurs` in the rows above.
 */
export function isRowLabel(label: string, styles: readonly number[], recurs: () => boolean): boolean {
  const isAlike = styles.includes(styleOf(label)) || (styles.length > MOST_LABEL_STYLES && /^\S*\d\S*$/.test(label));
  return isAlike && !hasWord("summary", label) && (!/^[\p{L} .]*$/u.test(label) || recurs());
}

/** Whether a line is as full as the rows of a table that begin with words, and differs from them in one cell. */
export function hasOneOddCell(cells: Cells, { looks, keyPosition, usualCount }: RowPattern): boolean {
  const isFull = cells.first === keyPosition && cells.texts.length === usualCount;
  return isFull && looks[keyPosition] === Look.WORD && fitOf(cells, looks).misfits === 1;
}
