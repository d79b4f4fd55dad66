import { Trait } from "../../table/traits.ts";
import type { Dialect } from "../formats/delimited/tokenizer.ts";
import { Cell, type Row } from "../formats/row.ts";
import type { CellReader } from "../values/cell-reader.ts";
import { NUMERIC } from "../values/types/conversion.ts";

/** What a cell looks like, as far as finding the table goes. */
export const Look = {
  EMPTY: 0,
  NUMBER: 1,
  TIME: 2,
  BOOL: 3,
  /** Stays text, but is a measured value all the same: `09:30:00`, `12 %`, `1.5V`. */
  QUANTITY: 4,
  NULL_WORD: 5,
  WORD: 6,
} as const;

const QUANTITY =
  /^(?:[<>≤≥]? ?[+-]?(?:[$€£]\d[\d.,]*|\d[\d.,]* ?[^\s\d.,;|:]{1,4})|[<>≤≥] ?[+-]?\d[\d.,]*|\d+(?::\d\d?){1,3}(?:[.,]\d+)?(?: ?[AP]M)?)$/i;
const COMMENT_MARK = /^(?:[#~%;!*']+|\/\/)\s*/;

export function lookOfTraits(traits: number): number {
  if (traits === 0) return Look.EMPTY;
  if (traits & NUMERIC) return Look.NUMBER;
  if (traits & Trait.TIME) return Look.TIME;
  if (traits & Trait.BOOL) return Look.BOOL;
  return traits & Trait.NULL_WORD ? Look.NULL_WORD : Look.WORD;
}

export function isValue(look: number): boolean {
  return look >= Look.NUMBER && look <= Look.QUANTITY;
}

/** What separates cells: a sheet's grid, a mark such as the comma, or spaces. */
export type Medium = "sheet" | "marked" | "spaced";

export function mediumOf(dialect: Dialect | undefined): Medium {
  if (!dialect) return "sheet";
  return dialect.delimiter.startsWith(" ") ? "spaced" : "marked";
}

/** A row that is not blank, with its cells as strings. */
export interface SampleRow {
  line: number;
  offset: number;
  /** Trimmed. In text there is one for each separator, so the last may be empty. */
  cells: string[];
  looks: number[];
  /** How many cells are filled, the position of the first, and the position after the last. */
  filled: number;
  first: number;
  extent: number;
  afterBlank: boolean;
  hasMergedCells: boolean;
  /** The line as the file has it. A sheet has none. */
  text?: string;
}

/**
 * The row as a sample, or undefined if it is blank. If `text` has one character for each of the row's bytes,
 * `textStart` is where it begins in them; otherwise -1.
 */
export function sampleRow(
  row: Row,
  reader: CellReader,
  afterBlank: boolean,
  offset: number,
  text: string | undefined,
  textStart: number,
): SampleRow | undefined {
  const cells: string[] = [];
  const looks: number[] = [];
  let filled = 0;
  let first = -1;
  let extent = 0;
  let hasMergedCells = false;
  for (let position = 0; position < row.count; position++) {
    const isCut = text !== undefined && textStart >= 0 && row.kinds[position] === Cell.TEXT;
    const cell = (
      isCut ? text.slice(row.starts[position] - textStart, row.ends[position] - textStart) : reader.text(row, position)
    ).trim();
    let look = lookOfTraits(reader.read(row, position, ".", "DMY"));
    if (look === Look.WORD && QUANTITY.test(cell)) look = Look.QUANTITY;
    if (look === Look.EMPTY && cell !== "") look = Look.NULL_WORD;
    cells.push(cell);
    looks.push(look);
    hasMergedCells ||= row.kinds[position] === Cell.SPANNED;
    if (cell === "") continue;
    filled++;
    extent = position + 1;
    if (first < 0) first = position;
  }
  if (filled === 0) return undefined;
  return { line: row.line, offset, cells, looks, filled, first, extent, afterBlank, hasMergedCells, text };
}

export function hasFraction(cell: string): boolean {
  return /\d[.,]\d/.test(cell);
}

export function hasLetter(cell: string): boolean {
  return /\p{L}/u.test(cell);
}

export function filledCells({ cells }: SampleRow): string[] {
  return cells.filter((cell) => cell !== "");
}

/** Splits a line of words anew. */
export function setWords(row: SampleRow, cells: string[]): void {
  row.cells = cells;
  row.looks = cells.map((cell) => (cell === "" ? Look.EMPTY : Look.WORD));
  row.filled = filledCells(row).length;
  row.first = row.looks.indexOf(Look.WORD);
  row.extent = row.looks.lastIndexOf(Look.WORD) + 1;
}

/** Whether the row is a line drawn with dashes or the like. */
export function isRule({ cells }: SampleRow): boolean {
  return cells.every((cell) => /^(?:[-=_*+|: ]{3,}|)$/.test(cell));
}

export function commentMarkOf(text: string): string | undefined {
  return COMMENT_MARK.exec(text)?.[0];
}

export function withoutCommentMark(text: string): string {
  return text.replace(COMMENT_MARK, "");
}

/** Identifies a row by its cells, to know it when it comes again. */
export function rowKey(row: SampleRow): string {
  return filledCells(row).join(" ");
}

/** The pattern of a text: `SN-0042` and `sn-7` are both `a-9`. */
export function patternOf(text: string): string {
  return text
    .slice(0, 60)
    .replace(/\p{L}+/gu, "a")
    .replace(/\d+/g, "9");
}
