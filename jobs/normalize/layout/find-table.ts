import type { ReadOptions } from "../../options.ts";
import { type Block, columnLooks, fitOf, hasDistinctCells, valueBlocks, widthBlocks } from "./blocks.ts";
import { coverage, namesAbove, namesWithin, unitShare } from "./names-row.ts";
import { isValue, Look, rowKey, type SampleRow } from "./sample.ts";
import { isHeaderWord, unitInName } from "./vocabulary.ts";

/** A block with the row that names its columns, and how strongly it looks like the file's table. */
export interface Candidate extends Block {
  names?: SampleRow;
  score: number;
  /** Whether its values alone mark it as data. Keys and values, as in a preamble, do not. */
  measured: boolean;
}

const CANDIDATES_EXAMINED = 8;
const ROWS_OF_A_TABLE_ABOVE = 20;

function isMeasured({ looks }: Block): boolean {
  const used = looks.filter((look) => look !== Look.EMPTY);
  return used.filter(isValue).length > 1 || isValue(used[0]);
}

function weightOf({ rows, looks }: Block): number {
  let weight = 0;
  for (const row of rows) weight += 0.9 * fitOf(row, looks).fits + 0.1 * row.filled;
  return weight;
}

function measuredCandidate(rows: readonly SampleRow[], block: Block): Candidate {
  const names = namesAbove(rows, block);
  const data = block.rows.filter((row) => row !== names);
  const found = { rows: data, looks: data.length === block.rows.length ? block.looks : columnLooks(data) };
  // A line or two with no header is more likely a setting, such as the date and time of the test.
  return { ...found, names, measured: true, score: weightOf(found) * (names ? 1 : data.length > 2 ? 0.7 : 0.1) };
}

function wordyCandidate(rows: readonly SampleRow[], block: Block): Candidate {
  const names = namesWithin(block);
  const data = block.rows.filter((row) => !names || row.line > names.line);
  const isNamed =
    names !== undefined && hasDistinctCells(names) && !data.some((row) => row.cells[0] === names.cells[0]);
  const isTelling = isNamed && names.cells.some((cell) => isHeaderWord(cell) || unitInName(cell) !== undefined);
  const cells = block.rows.reduce((sum, row) => sum + (row.filled > 1 ? row.filled : 0.2), 0);
  // A logger's file begins as a preamble and a header with no rows yet.
  const awaitsRows =
    isTelling &&
    data.length === 0 &&
    names.filled > 2 &&
    names === rows.at(-1) &&
    rows.every((row) => row === names || row.filled < 3);
  const score = awaitsRows ? rows.length : cells * (isTelling ? 0.25 : isNamed ? 0.15 : 0.02);
  return { rows: data, looks: columnLooks(data), names, measured: false, score };
}

function largest(blocks: Block[], size: (block: Block) => number): Block[] {
  const sized = blocks.map((block) => ({ block, size: size(block) }));
  return sized
    .sort((a, b) => b.size - a.size)
    .slice(0, CANDIDATES_EXAMINED)
    .map(({ block }) => block);
}

function startOf({ names, rows }: Candidate): number {
  return (names ?? rows[0]).line;
}

function endOf({ names, rows }: Candidate): number {
  return (rows.at(-1) ?? names)?.line ?? 0;
}

function candidatesOf(rows: readonly SampleRow[], isSheet: boolean): Candidate[] {
  const measured = largest(valueBlocks(rows).filter(isMeasured), weightOf).map((block) =>
    measuredCandidate(rows, block),
  );
  const measuredRows = new Set(measured.flatMap((found) => (found.rows.length > 2 || found.names ? found.rows : [])));
  if (measuredRows.size > 0 && measuredRows.size >= rows.length - 1) return measured;
  const isWordy = (block: Block): boolean =>
    block.rows.filter((row) => measuredRows.has(row)).length * 3 < block.rows.length;
  const blocks = largest(
    widthBlocks(rows, isSheet).filter(isWordy),
    (block) => block.rows.length * block.rows[0].filled,
  );
  const wordy = blocks.map((block) => wordyCandidate(rows, block));
  for (const candidate of wordy) {
    // However long it is, a list of keys and values that stands above measurements is their preamble.
    const isPreamble = measured.some((later) => later.rows.length > 1 && later.rows[0].line > endOf(candidate));
    if (isPreamble) candidate.score = (candidate.names?.filled ?? 0) > 2 ? candidate.score / 2 : 0.01;
  }
  return [...measured, ...wordy];
}

/** Whether a block deserves a table although another is the file's main one. */
export function standsAlone({ names, rows, looks, measured }: Candidate, leastRows: number): boolean {
  if (!names || rows.length < leastRows || !hasDistinctCells(names)) return false;
  if (measured) return names.filled > 1 && !names.looks.includes(Look.NUMBER);
  // Settings that all begin with one tag are a preamble.
  const labels = new Set(rows.map((row) => row.cells[0]));
  return (
    names.filled > 2 && coverage(names, looks) === 1 && !labels.has(names.cells[0]) && labels.size * 4 > rows.length
  );
}

function givenHeader(rows: readonly SampleRow[], line: number, isSheet: boolean): Candidate | undefined {
  const names = rows.find((row) => row.line === line);
  if (!names) return undefined;
  const below = rows.filter((row) => row.line > line);
  const [measured] = largest(valueBlocks(below).filter(isMeasured), weightOf);
  const rest = widthBlocks([names, ...below], isSheet)[0].rows.slice(1);
  const block =
    measured && measured.rows.length * 3 >= rest.length ? measured : { rows: rest, looks: columnLooks(rest) };
  return { ...block, names, measured: block === measured, score: weightOf(block) };
}

/** Finds the first table in a sample: the block that holds the most values, or one above it that stands alone. */
export function findTable(
  sample: readonly SampleRow[],
  { headerRow, unitsRow }: ReadOptions,
  isSheet: boolean,
): Candidate | undefined {
  const rows = sample.filter(({ line }) => line !== unitsRow);
  if (typeof headerRow === "number") return givenHeader(rows, headerRow, isSheet);
  const candidates = candidatesOf(rows, isSheet).sort((a, b) => b.score - a.score);
  const [main] = candidates;
  if (!main) return undefined;
  if (headerRow === "none") {
    const namesAreData = main.names && (!main.measured || fitOf(main.names, main.looks).fits > 0);
    return { ...main, names: undefined, rows: main.names && namesAreData ? [main.names, ...main.rows] : main.rows };
  }
  const isTableAbove = (other: Candidate): boolean => {
    const isAlike = other.looks.length === main.looks.length && other.looks.every(isValue);
    const leastRows = isAlike
      ? Math.min(ROWS_OF_A_TABLE_ABOVE, Math.max(3, main.rows.length / 2))
      : ROWS_OF_A_TABLE_ABOVE;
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
