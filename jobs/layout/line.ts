import { Trait } from "../../table/traits.ts";
import { type Dialect, QUOTE, Tokenizer } from "../formats/delimited/tokenizer.ts";
import type { Position } from "../formats/format.ts";
import { Cell, Row } from "../formats/row.ts";
import type { CellReader } from "../values/cell-reader.ts";
import { NUMERIC } from "../values/types/type-rules.ts";

/** What a cell looks like, as far as finding tables goes. */
export const Look = {
  EMPTY: 0,
  NUMBER: 1,
  TIME: 2,
  BOOL: 3,
  /** No plain number, but a measured value all the same: `09:30:00`, `12 %`, `<0.5`. */
  QUANTITY: 4,
  NULL_WORD: 5,
  WORD: 6,
} as const;

const QUANTITY =
  /^'?(?:[<>≤≥]? ?[+-]?(?:[$€£]\d[\d.,]*|\.?\d[\d.,]*(?:e[+-]?\d+)? ?[^\s\d.,;|:()]{1,4})|[<>≤≥] ?[+-]?\d[\d.,]*|(?:\d[\d./-]*[ T]+|\d+d ?)?-?\d+(?::\d+){1,3}(?:[.,]\d+)?(?: ?[AP]M)?)'?$/i;
export const COMMENT_MARK = /^(?!#\d+(?:[,;\t]|$))(?:[#~%;!*@]+|\/\/)\s*/;

/** The cells of a line. */
export interface Cells {
  /** Trimmed. In text there is one for each separator, so the last may be empty. */
  texts: string[];
  looks: number[];
  styles: number[];
  /** NaN where a cell is no number. */
  numbers: number[];
  /** How many cells are filled, the position of the first, and the position after the last. */
  filled: number;
  first: number;
  extent: number;
  /** How many are values. */
  values: number;
  /** In a sheet, the cells that are merged with the one to their left. */
  merged?: number[];
}

/** What can be told of a row without making a string of any cell. */
export type Glance = Pick<Cells, "looks" | "numbers" | "first" | "extent">;

export function isValue(look: number): boolean {
  return look >= Look.NUMBER && look <= Look.QUANTITY;
}

function lookOfTraits(traits: number): number {
  if (traits === 0) return Look.EMPTY;
  if (traits & NUMERIC) return Look.NUMBER;
  if (traits & Trait.TIME) return Look.TIME;
  if (traits & Trait.BOOL) return Look.BOOL;
  return traits & Trait.NULL_WORD ? Look.NULL_WORD : Look.WORD;
}

/** Read from the cells' traits alone, so a QUANTITY is still a WORD. */
export function glanceAt(row: Row, reader: CellReader): Glance {
  const glance: Glance = { looks: [], numbers: [], first: 0, extent: 0 };
  for (let at = 0; at < Math.max(1, row.count); at++) {
    const traits = reader.read(row, at, ".", "DMY");
    const look = lookOfTraits(traits);
    // Where a spreadsheet has put `1,234` in quotes, its comma more likely marks thousands.
    if (traits & Trait.COMMA || (traits & Trait.LONE_COMMA && row.bytes[row.ends[at]] !== QUOTE))
      reader.read(row, at, ",", "DMY");
    glance.looks.push(look);
    glance.numbers.push(look === Look.NUMBER ? reader.value[0] : Number.NaN);
    if (look === Look.EMPTY) continue;
    if (glance.extent === 0) glance.first = at;
    glance.extent = at + 1;
  }
  return glance;
}

/** A hash of a text's runs of letters, runs of digits and marks, without signs: `SN-0042` and `sn7` have one style. */
export function styleOf(text: string): number {
  let hash = 0;
  for (let at = 0, last = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const isLetter = code > 191 || ((code | 32) >= 97 && (code | 32) <= 122);
    const kind = isLetter ? 97 : code >= 48 && code <= 57 ? 48 : code;
    if (kind === last || code === 43 || code === 45) continue;
    hash = (Math.imul(hash, 31) + kind) & 0x3fffffff;
    last = kind;
  }
  return hash;
}

/** Decoding each cell costs more than all else, so a row's `ascii` text, which starts at its byte `base`, is only cut. */
export function cellsOf(row: Row, reader: CellReader, ascii?: string, base = 0): Cells {
  const { looks, numbers } = glanceAt(row, reader);
  const cells: Cells = { texts: [], looks, styles: [], numbers, filled: 0, first: 0, extent: 0, values: 0 };
  for (let at = 0; at < looks.length; at++) {
    const isCut = ascii !== undefined && at < row.count && row.kinds[at] === Cell.TEXT;
    const text = (isCut ? ascii.slice(row.starts[at] - base, row.ends[at] - base) : reader.text(row, at)).trim();
    if (looks[at] === Look.WORD && QUANTITY.test(text)) looks[at] = Look.QUANTITY;
    if (looks[at] === Look.EMPTY && text !== "") looks[at] = Look.NULL_WORD;
    cells.texts.push(text);
    cells.styles.push(styleOf(text));
    if (row.kinds[at] === Cell.SPANNED) cells.merged = [...(cells.merged ?? []), at];
    if (text === "") continue;
    if (cells.filled++ === 0) cells.first = at;
    cells.extent = at + 1;
    if (isValue(looks[at])) cells.values++;
  }
  return cells;
}

const scratch = new Row();

export function cellsOfText(text: string, dialect: Dialect, reader: CellReader): Cells {
  const bytes = Buffer.from(`${text}\n\0\0\0\0\0\0\0\0`);
  scratch.reset(0);
  new Tokenizer(dialect).read(bytes, 0, bytes.length - 8, true, scratch);
  const isAscii = scratch.bytes === bytes && bytes.length === text.length + 9;
  return cellsOf(scratch, reader, isAscii ? text : undefined);
}

export function filledTexts({ texts }: Cells): string[] {
  return texts.filter((text) => text !== "");
}

export function withoutCommentMark(text: string): string {
  return text.replace(COMMENT_MARK, "");
}

/** A line that is not blank, or a record that a quoted cell spreads over several. */
export interface Line {
  start: Position;
  end: Position;
  /** As the file has it. A sheet's cells are parted by tabs. */
  text: string;
  afterBlank: boolean;
  reader: CellReader;
  /** A sheet has no dialect. */
  cells(dialect: Dialect | undefined): Cells;
}
