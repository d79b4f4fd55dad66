// What finding the tables of a text or a sheet results in. All of it is plain JSON.

import type { Finding } from "../../table/errors.ts";
import type { Properties } from "../../table/schema.ts";
import type { Dialect } from "../formats/delimited/tokenizer.ts";
import type { Position } from "../formats/format.ts";
import type { GivenRole } from "../options.ts";

/** A key and its value. Free text has the key "". */
export type Pair = [key: string, value: string];

export type Role = GivenRole | "property" | "heading" | "blank" | "torn";

/** Lines that follow one another and have one role. `table` counts a part's tables from 0, in the file's order. */
export interface LineRun {
  from: number;
  to: number;
  role: Role;
  table?: number;
}

/** What a table's rows are like. */
export interface RowPattern {
  /** What most cells of each column look like. */
  looks: number[];
  /** How many cells most rows have. */
  usualCount: number;
  /** The first column, if every row that was seen has it filled. Otherwise -1. */
  keyPosition: number;
  /** The header's lines, to know them when they come again. */
  headerKeys: string[];
  /** The styles of the lines that were found to be notes among the rows. */
  noteStyles: number[];
}

/** A stretch of a table's rows. One that reaches the end of its part has no `end`. */
export interface Span {
  start: Position;
  end?: Position;
  /** Its cell of the generated column `block`. */
  block?: string;
  /** The column of each of its cells, where its header differs from the table's. */
  positions?: number[];
}

/** What the lines of a header say. */
export interface Header {
  /** As given: they may be empty or repeated. */
  names: string[];
  columnProperties: Properties[];
  headerLine?: number;
  unitsLine?: number;
  /** The keys and values within it. In a layout, also those above it. */
  pairs: Pair[];
}

/** Where a table stands in its part, and what its header and the lines around it say. */
export interface Layout extends RowPattern, Header {
  dialect?: Dialect;
  start: Position;
  spans: Span[];
  /** The keys and values below it. */
  footer: Pair[];
  findings: Finding[];
  /** Every row is data. */
  isRecords: boolean;
  /** In text under a header, a row with a filled cell at or past this position is a bad row. */
  cellLimit?: number;
  /** The first cell of each line of the header. */
  headerLabels: string[];
  /** Where lines of several kinds are mixed, the kind that is this table's. */
  kind?: { key: string; byIndent: boolean };
  /**
   * Only the first lines were seen, and the rows are taken to go on to the end. The reader stops at a line that may
   * be something else, and the whole part is then surveyed. `labelStyles` are those of the words that rows begin with.
   */
  guess?: { labelStyles: number[] };
}

/** Where a table's reader has stopped. With `needsSums`, the line there may be a total of all the rows above. */
export interface Rest extends Position {
  needsSums: boolean;
  /** It has taken every line, and doubts only whether the last was a row. */
  isAtEnd?: boolean;
}

export interface Survey {
  /** In the file's order. */
  layouts: Layout[];
  /** Which of them takes the file's name. */
  main: number;
  lines: LineRun[];
}
