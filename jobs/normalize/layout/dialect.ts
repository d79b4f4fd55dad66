import type { Position } from "../../formats/format.ts";
import type { ReadOptions } from "../../options.ts";
import type { CellReader } from "../cell-reader.ts";
import type { RowSource } from "../source.ts";
import { fitOf } from "./blocks.ts";
import { type Candidate, findTable } from "./find-table.ts";
import { coverage } from "./names-row.ts";
import { isValue, Look, type SampleRow } from "./sample.ts";
import { type Sample, type SampleSize, takeSample } from "./take-sample.ts";

/** A sample as one delimiter splits it, and the table found in it. */
export interface Trial {
  sample: Sample;
  table?: Candidate;
}

const DELIMITERS = [",", ";", "\t", "|", "~"];
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*$/i;
const ROWS_SCORED = 200;

function digitsIn(text: string): number {
  let digits = 0;
  for (let at = 0; at < text.length; at++) if ((text.charCodeAt(at) - 48) >>> 0 < 10) digits++;
  return digits;
}

/** Whether the header has a name for nearly every column, and for not many more. */
export function isWellNamed({ names, looks }: Candidate): boolean {
  return (
    names !== undefined &&
    coverage(names, looks) >= 0.6 &&
    (looks.length === 0 || names.extent >= looks.length - 1) &&
    (names.filled > 1 || looks.length <= 1 || names.first > 0)
  );
}

function isSpaced({ sample }: Trial): boolean {
  return sample.dialect?.delimiter.startsWith(" ") ?? false;
}

/** The right delimiter leaves the most digits in cells that are values, under a header of the same width. */
function scoreOf(trial: Trial): number {
  const { table } = trial;
  if (!table) return 0;
  const rows = table.rows.slice(0, ROWS_SCORED);
  let score = 0;
  for (const row of rows) {
    score += 0.3 * (row.filled - 1);
    for (const [at, look] of row.looks.entries())
      if (isValue(look) && isValue(table.looks[at])) score += digitsIn(row.cells[at]);
  }
  score =
    (score * table.rows.length) / Math.max(1, rows.length) +
    0.3 * (Math.min(table.names?.filled ?? 1, table.looks.length || Infinity) - 1);
  const fitsExactly =
    table.names !== undefined && table.rows.every((row) => row.extent <= (table.names?.cells.length ?? 0));
  score *= isWellNamed(table) ? (fitsExactly ? 1 : 0.8) : 0.6;
  if (!isSpaced(trial)) return score;
  if (rows.every((row) => row.cells.slice(0, -1).some((cell) => /[,;|]$/.test(cell)))) return 0;
  // Any prose splits at spaces, so they count only between values, or under a header that matches word for word.
  const matches = table.rows.length > 0 && table.rows.every((row) => row.filled === table.names?.filled);
  const values = table.looks.filter(isValue).length;
  const holdsValues = rows.filter((row) => fitOf(row, table.looks).fits > 0).length > rows.length * 0.7;
  if (!holdsValues && !(matches && trial.sample.dialect?.delimiter === "  ")) return 0;
  return score * (matches ? 0.9 : values * 2 > table.looks.length ? 0.8 : 0.2);
}

/** A preamble can look like a table under another delimiter. It has no header, and the real table comes after it. */
function isPreambleOf(trial: Trial, { table: later }: Trial): boolean {
  const { table } = trial;
  if (!table || !later?.measured || !later.names || later.looks.length < 2 || !isWellNamed(later)) return false;
  const isTable = table.measured && isWellNamed(table) && !(isSpaced(trial) && table.looks.includes(Look.WORD));
  return !isTable && (table.rows.at(-1)?.line ?? 0) <= later.names.line;
}

function bestOf(trials: readonly Trial[]): { trial: Trial; score: number } | undefined {
  const scored = trials.map((trial) => ({
    trial,
    score: trials.some((other) => other !== trial && isPreambleOf(trial, other)) ? 0 : scoreOf(trial),
  }));
  return scored.sort((a, b) => b.score - a.score)[0];
}

/** Samples text under each delimiter that it holds, and keeps the one that makes the best table. */
export async function detectDialect(
  source: RowSource,
  from: Position,
  options: ReadOptions,
  reader: CellReader,
  size: SampleSize,
): Promise<Trial> {
  const lines = await takeSample(source, from, { delimiter: "" }, reader, size);
  const announced = SEPARATOR_LINE.exec(lines.rows[0]?.text ?? "")?.[1];
  const sameLines = { rows: 0, weight: 0, leastRows: 0, leastLine: (lines.rest?.line ?? Infinity) - 1 };
  const trialOf = (sample: Sample): Trial => {
    const rows = announced ? sample.rows.filter(({ line }) => line !== lines.rows[0].line) : sample.rows;
    return { sample: { ...sample, rows }, table: findTable(rows, options, false) };
  };
  const tryDelimiter = async (delimiter: string): Promise<Trial> =>
    trialOf(await takeSample(source, from, { delimiter }, reader, sameLines));
  const given = options.delimiter ?? announced;
  if (given !== undefined) return tryDelimiter(given);

  const holds = (delimiter: string): boolean =>
    lines.rows.some((row) => row.text?.trim().includes(delimiter) || (delimiter === "\t" && row.text?.includes("\t")));
  const trials: Trial[] = [];
  for (const delimiter of DELIMITERS.filter(holds)) trials.push(await tryDelimiter(delimiter));
  const marked = bestOf(trials)?.trial;
  if (
    marked?.table &&
    marked.table.looks.length > 1 &&
    isWellNamed(marked.table) &&
    marked.table.rows.length * 2 >= lines.rows.length
  )
    return marked;
  for (const delimiter of [" ", "  "].filter(holds)) trials.push(await tryDelimiter(delimiter));

  const unsplit = trialOf(lines);
  const best = bestOf(trials);
  if (!best?.trial.table || best.score === 0) return unsplit;
  if (
    !isSpaced(best.trial) &&
    isWellNamed(best.trial.table) &&
    best.trial.table.looks.length > 1 &&
    best.trial.table.rows.length > 0
  )
    return best.trial;
  // One column of words, some of which hold a comma, beats a split that leaves the header one name.
  const wordsScore = unsplit.table?.names
    ? 0.2 * Math.max(best.trial.table.rows.length, best.trial.table.names?.filled === 2 ? unsplit.table.rows.length : 0)
    : 0;
  return !isPreambleOf(unsplit, best.trial) && Math.max(scoreOf(unsplit), wordsScore) >= best.score
    ? unsplit
    : best.trial;
}

/** Where each column ends, if spaces pad the rows so that the columns stand one below the other. */
export function alignedColumnEnds(rows: readonly SampleRow[], width: number): number[] | undefined {
  const starts = new Array<number>(width).fill(Infinity);
  const ends = new Array<number>(width).fill(0);
  const full = rows.filter((row) => row.filled === width);
  if (full.length === 0 || full.some(({ text = "" }) => !text.includes("  ") || text.includes("\t"))) return undefined;
  for (const { cells, text = "" } of full) {
    for (let position = 0, at = 0; position < width; position++) {
      const start = text.indexOf(cells[position], at);
      at = start + cells[position].length;
      starts[position] = Math.min(starts[position], start);
      ends[position] = Math.max(ends[position], at);
    }
  }
  if (ends.some((end, position) => end >= starts[position + 1])) return undefined;
  return ends.with(-1, Number.MAX_SAFE_INTEGER);
}
