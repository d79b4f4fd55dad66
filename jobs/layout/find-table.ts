import type { ReadOptions } from "../options.ts";
import {
  type Block,
  blockOf,
  coverage,
  extendedUpwards,
  fitOf,
  hasDistinctCells,
  valueBlocks,
  widthRuns,
} from "./blocks.ts";
import { namesAmongWords } from "./names-among-words.ts";
import { NamesSearch } from "./names-row.ts";
import { pairList } from "./pair-list.ts";
import { tellingNames, unitShare } from "./row-kinds.ts";
import { isValue, Look, type Medium, rowKey, type SampleRow } from "./sample.ts";
import { specificationRows } from "./specification.ts";

/** A block with the row that names its columns, and how strongly it looks like the file's table. */
export interface Candidate extends Block {
  names?: SampleRow;
  score: number;
  /** Whether its values alone mark it as data. Keys and values, as in a preamble, do not. */
  measured: boolean;
  /** It is all that the sample holds, and its rows are keys with their values. */
  isPairList?: boolean;
}

/** What a cell adds to a block's score. A value in a column of its kind counts 1. */
const CELL_WEIGHT = {
  besideValues: 0.1,
  /** In a block of words, by its header: one with names like `Serial`, any other, or none. */
  underTellingNames: 0.25,
  underNames: 0.15,
  unnamed: 0.02,
};
/** What is left of a block's score without a header. A line or two is then more likely a setting, such as a date. */
const HEADERLESS = { rows: 0.7, lineOrTwo: 0.1 };
/** A line with no separator is most likely prose, and counts as this much of a cell. */
const LONE_CELL = 0.2;
const PREAMBLE_SCORE = 0.01;
/** More first cells than this are ids, however often each repeats. */
const MOST_TAGS = 50;
const CANDIDATES_EXAMINED = 8;
/** A shorter table above the main one is part of its preamble. */
const ROWS_OF_A_TABLE_ABOVE = 20;

/** Whether the rows begin with a value, or a fair share of them hold several. */
function isMeasured({ rows, looks }: Block): boolean {
  if (isValue(looks.find((look) => look !== Look.EMPTY) ?? Look.EMPTY)) return true;
  return rows.filter((row) => fitOf(row, looks).fits > 1).length * 4 >= rows.length;
}

function weightOf({ rows, looks }: Block): number {
  let weight = 0;
  for (const row of rows) {
    const { fits } = fitOf(row, looks);
    weight += fits + CELL_WEIGHT.besideValues * (row.filled - fits);
  }
  return weight;
}

function largest<Item>(items: Item[], size: (item: Item) => number): Item[] {
  if (items.length < 2) return items;
  const sized = items.map((item) => ({ item, size: size(item) })).sort((a, b) => b.size - a.size);
  return sized.slice(0, CANDIDATES_EXAMINED).map(({ item }) => item);
}

/** The blocks that hold the most values, the best first. */
export function measuredBlocks(rows: readonly SampleRow[]): Block[] {
  return largest(valueBlocks(rows).filter(isMeasured), weightOf);
}

function measuredCandidate(rows: readonly SampleRow[], core: Block, medium: Medium): Candidate {
  const search = new NamesSearch(rows, core, medium);
  const block = extendedUpwards(rows, core, (row) => search.canName(row));
  const names = search.find(block.rows);
  const isHeaded = names !== undefined && names.line >= block.rows[0].line;
  const data = isHeaded ? blockOf(block.rows.filter((row) => row.line > names.line)) : block;
  const trust = names ? 1 : data.rows.length > 2 ? HEADERLESS.rows : HEADERLESS.lineOrTwo;
  return { rows: data.rows, looks: data.looks, names, measured: true, score: weightOf(data) * trust };
}

function wordyCandidate(rows: readonly SampleRow[], run: SampleRow[]): Candidate {
  const names = namesAmongWords(run);
  const data = blockOf(run.filter((row) => !names || row.line > names.line));
  const isNamed =
    names !== undefined && hasDistinctCells(names) && !data.rows.some((row) => row.cells[0] === names.cells[0]);
  const isTelling = isNamed && tellingNames(names) > 0;
  // A logger's file begins as a preamble and a header with no rows yet.
  const awaitsRows =
    isTelling && names.filled > 2 && names === rows.at(-1) && rows.every((row) => row === names || row.filled < 3);
  const cells = (names ? [names, ...data.rows] : run).reduce(
    (sum, row) => sum + (row.filled > 1 ? row.filled : LONE_CELL),
    0,
  );
  const weight = isTelling ? CELL_WEIGHT.underTellingNames : isNamed ? CELL_WEIGHT.underNames : CELL_WEIGHT.unnamed;
  return { ...data, names, measured: false, score: awaitsRows ? rows.length : cells * weight };
}

function startOf({ names, rows }: Candidate): number {
  return (names ?? rows[0]).line;
}

function endOf({ names, rows }: Candidate): number {
  return (rows.at(-1) ?? names)?.line ?? 0;
}

function candidatesOf(rows: readonly SampleRow[], medium: Medium): Candidate[] {
  const measured = measuredBlocks(rows).map((block) => measuredCandidate(rows, block, medium));
  if (measured[0]?.rows.length >= rows.length - 1) return measured;
  const taken = new Set(measured.flatMap((found) => (found.rows.length > 2 || found.names ? found.rows : [])));
  const isWordy = (run: SampleRow[]): boolean => run.filter((row) => taken.has(row)).length * 3 < run.length;
  const runs = largest(widthRuns(rows, medium === "sheet").filter(isWordy), (run) => run.length * run[0].filled);
  const wordy = runs.map((run) => wordyCandidate(rows, run));
  for (const candidate of wordy) {
    // However long it is, a list of keys and values that stands above measurements is their preamble.
    const isAbove = measured.some(
      (later) => later.rows.length > 1 && startOf(later) > (later.names ? startOf(candidate) : endOf(candidate)),
    );
    const isList = candidate.rows.filter((row) => row.filled > 2).length * 2 <= candidate.rows.length;
    if (isAbove) candidate.score = isList || !candidate.names ? PREAMBLE_SCORE : candidate.score / 2;
    const isProse = candidate.looks.length < 2 && measured.some((table) => table.names && table.looks.length > 1);
    if (isProse) candidate.score = PREAMBLE_SCORE;
  }
  return [...measured, ...wordy];
}

/** Whether a block deserves a table although another is the file's main one. */
export function standsAlone({ names, rows, looks, measured }: Candidate, leastRows: number): boolean {
  if (!names || rows.length < leastRows || !hasDistinctCells(names)) return false;
  if (measured) return names.filled > 1 && !names.looks.includes(Look.NUMBER);
  // Settings that all begin with one tag are a preamble, and so are keys with one value each.
  const labels = new Set(rows.map((row) => row.cells[0]));
  const isVaried = !labels.has(names.cells[0]) && labels.size > Math.min(MOST_TAGS, rows.length / 4);
  return isVaried && coverage(names, looks) === 1 && rows.filter((row) => row.filled > 2).length * 2 > rows.length;
}

function givenHeader(rows: readonly SampleRow[], line: number, medium: Medium): Candidate | undefined {
  const names = rows.find((row) => row.line === line);
  if (!names) return undefined;
  const below = rows.filter((row) => row.line > line);
  const [measured] = measuredBlocks(below);
  const run = widthRuns([names, ...below], medium === "sheet")[0].slice(1);
  const block = measured && measured.rows.length * 3 >= run.length ? measured : blockOf(run);
  return { ...block, names, measured: block === measured, score: weightOf(block) };
}

/** Finds the first table in a sample: the block that holds the most values, or one above it that stands alone. */
export function findTable(
  sample: readonly SampleRow[],
  { headerRow, unitsRow }: ReadOptions,
  medium: Medium,
): Candidate | undefined {
  const specification = headerRow === "none" ? undefined : specificationRows(sample);
  const rows = sample.filter((row) => row.line === headerRow || (row.line !== unitsRow && !specification?.has(row)));
  if (typeof headerRow === "number") return givenHeader(rows, headerRow, medium);
  const candidates = candidatesOf(rows, medium).sort((a, b) => b.score - a.score);
  const [main] = candidates;
  if (!main) return undefined;
  const list = pairList(rows, main);
  if (list) return list;
  if (headerRow === "none") {
    const namesAreData = main.names && (!main.measured || fitOf(main.names, main.looks).fits > 0);
    return { ...main, names: undefined, rows: main.names && namesAreData ? [main.names, ...main.rows] : main.rows };
  }
  const isTableAbove = (other: Candidate): boolean => {
    // One with the same columns is an earlier run, however short.
    const isAlike = other.looks.length === main.looks.length && other.looks.every(isValue);
    const leastRows = Math.min(ROWS_OF_A_TABLE_ABOVE, isAlike ? Math.max(3, main.rows.length / 2) : Infinity);
    return (
      endOf(other) < startOf(main) &&
      standsAlone(other, leastRows) &&
      unitShare(other.names ?? other.rows[0], other.looks) < 1
    );
  };
  const [first = main] = candidates.filter(isTableAbove).sort((a, b) => startOf(a) - startOf(b));
  // Where files were joined end to end, the table starts at the first copy of its header.
  const key = first.names && rowKey(first.names);
  const names = first.names && rows.find((row) => row.extent === first.names?.extent && rowKey(row) === key);
  return { ...first, names, score: main.score };
}
