import type { Field } from "../../../table/schema.ts";
import type { Pair } from "../../layout/layout.ts";
import type { BatchBuilder } from "../rows/batch-builder.ts";
import type { Census } from "../types/census.ts";
import type { Conversion, Kind } from "../types/type-rules.ts";

/** One of the file's own columns, as a derivation sees it. */
export interface Source {
  position: number;
  name: string;
  unit?: string;
  kind?: Kind;
  conversion: Conversion;
  /** The traits of its values. */
  traits: number;
  census: Census;
  /** Its least and greatest numbers other than zero, if a derivation `watches` it. */
  range?: readonly [low: number, high: number];
}

/** A column that is computed from the file's own. Plain JSON. */
export interface Derived<Recipe = unknown> {
  name: string;
  dataType: Extract<Field["dataType"], "TIMESTAMP" | "FLOAT64">;
  unit?: string;
  /** The positions of the columns that it comes from. */
  sources: number[];
  /** It stands before the first of them, so that it is tried first as the INDEX. Otherwise, after the last. */
  leads?: boolean;
  /** Its times are those of wall clocks, which `read.timeZone` or the sources' names may give a zone. */
  isLocal?: boolean;
  /** Its values depend on how many rows came before, so the file is read in one range. */
  countsRows?: boolean;
  /** What `compute` needs to know. */
  recipe: Recipe;
}

/** The rows of one batch. */
export interface Rows {
  builder: BatchBuilder;
  /** How many of the table's rows came before them. */
  firstRow: number;
  /** A column's numbers, with NaN for null. Times are as the file gives them, before any zone is applied. */
  numbersOf(position: number): Float64Array;
}

/** A rule that finds a time, or an axis, which the file gives in parts or in another form. */
export interface Derivation<Recipe = unknown> {
  /** Whether `find` needs the range of a column of this name. Under a preamble, the first column has one too. */
  watches?(name: string): boolean;
  /** `columns` are those that no earlier rule has used. */
  find(columns: readonly Source[], pairs: readonly Pair[]): Derived<Recipe>[];
  /** Fills in a value for each row, or NaN where there is none. */
  compute(recipe: Recipe, rows: Rows, into: Float64Array): void;
}

/** A name in lower case, as words between spaces: `StartTime_UTC` is `start time utc`. */
export function wordsOf(name: string): string {
  return name
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
    .replace(/[^\p{L}\d]+/gu, " ")
    .trim()
    .toLowerCase();
}

/** Whether most of a column's cells are of these sorts. */
export function isMostly({ census }: Source, ...sorts: (keyof Census)[]): boolean {
  const total = Object.values(census).reduce((sum: number, count) => sum + (count ?? 0), 0);
  return sorts.reduce((sum, sort) => sum + (census[sort] ?? 0), 0) * 2 > total;
}
