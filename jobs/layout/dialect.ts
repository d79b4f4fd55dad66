import type { Dialect } from "../formats/delimited/tokenizer.ts";
import type { GridPart, Position } from "../formats/format.ts";
import type { ReadOptions } from "../options.ts";
import type { CellReader } from "../values/cell-reader.ts";
import { alignHeader, phraseColumnEnds } from "./aligned.ts";
import { coverage, fitOf } from "./blocks.ts";
import { type Candidate, findTable } from "./find-table.ts";
import { isTelling } from "./row-kinds.ts";
import { hasLetter, isValue, Look, mediumOf, type SampleRow, setWords, withoutCommentMark } from "./sample.ts";
import { type Sample, type SampleSize, takeSample } from "./take-sample.ts";

/** A sample as one delimiter splits it, and the table found in it. */
export interface Trial {
  sample: Sample;
  table?: Candidate;
}

const MARKS = [",", ";", "\t", "|", "~"];
const SPACES = [" ", "  "];
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*$/i;
const FIRST_LINE: SampleSize = { rows: 1, evenRows: 1, weight: 0, leastRows: 1, leastLine: 0 };
const ROWS_SCORED = 200;

/** A trial scores 1 for each digit in a value. These are for what else it finds. */
const SCORE = {
  /** So that a table of words beats no table. */
  separator: 0.3,
  /** For each line of a single named column of words, against a split that leaves the header one name. */
  wordInOneColumn: 0.2,
};
/** What is left of the score, by the header. */
const TRUST = { named: 1, overflowing: 0.8, unnamed: 0.6 };
/** Any prose splits at spaces, so they are trusted less than a mark. */
const TRUST_IN_SPACES = { wordForWord: 0.9, mostlyValues: 0.8, mostlyWords: 0.2 };

function digitsIn(text: string): number {
  let digits = 0;
  for (let at = 0; at < text.length; at++) if ((text.charCodeAt(at) - 48) >>> 0 < 10) digits++;
  return digits;
}

/** Whether the header has a name for most columns, up to the last or the one before. */
export function isWellNamed({ names, looks }: Candidate): boolean {
  if (!names || coverage(names, looks) < 0.6 || names.extent < looks.length - 1) return false;
  return names.filled > 1 || looks.length <= 1 || names.first > 0;
}

function isSpaced({ sample }: Trial): boolean {
  return mediumOf(sample.dialect) === "spaced";
}

function hasNamedColumns({ table }: Trial): boolean {
  return table !== undefined && table.looks.length > 1 && table.rows.length > 0 && isWellNamed(table);
}

/** Whether most lines are rows under good names. Stray quotes in those show a mark that only stood within a cell. */
function isPlain(trial: Trial, lineCount: number): boolean {
  const { rows = [], names, measured } = trial.table ?? {};
  const isWhole = measured || !names?.cells.some((cell) => cell.includes('"'));
  return hasNamedColumns(trial) && rows.length * 2 >= lineCount && isWhole;
}

function trustInSpaces({ names, looks, rows: all }: Candidate, rows: readonly SampleRow[], delimiter?: string): number {
  // The spaces only pad another delimiter.
  if (rows.every((row) => row.cells.slice(0, -1).some((cell) => /[,;|]$/.test(cell)))) return 0;
  const isWordForWord = all.every((row) => row.filled === names?.filled);
  const holdsValues = rows.filter((row) => fitOf(row, looks).fits > 0).length > rows.length * 0.7;
  if (isWordForWord && (holdsValues || delimiter === "  ")) return TRUST_IN_SPACES.wordForWord;
  if (!holdsValues) return 0;
  return looks.filter(isValue).length * 2 > looks.length ? TRUST_IN_SPACES.mostlyValues : TRUST_IN_SPACES.mostlyWords;
}

/** The right delimiter leaves the most digits in cells that are values, under a header of the same width. */
function scoreOf(trial: Trial): number {
  const { table, sample } = trial;
  if (!table) return 0;
  const { names, looks } = table;
  const rows = table.rows.slice(0, ROWS_SCORED);
  let ofRows = 0;
  for (const row of rows) {
    ofRows += SCORE.separator * (row.filled - 1);
    for (const [at, look] of row.looks.entries())
      if (isValue(look) && isValue(looks[at])) ofRows += digitsIn(row.cells[at]);
  }
  const ofNames = SCORE.separator * (Math.min(names?.filled ?? 1, looks.length || Infinity) - 1);
  const score = (ofRows * table.rows.length) / Math.max(1, rows.length) + ofNames;
  const overflows = table.rows.some((row) => row.extent > (names?.cells.length ?? 0));
  const trust = isWellNamed(table) ? (overflows ? TRUST.overflowing : TRUST.named) : TRUST.unnamed;
  return score * trust * (isSpaced(trial) ? trustInSpaces(table, rows, sample.dialect?.delimiter) : 1);
}

/** A preamble can look like a table under another delimiter. It has no header, and the real table comes after it. */
function isPreambleOf(trial: Trial, later: Trial): boolean {
  const { table } = trial;
  if (!table || !later.table?.measured || !hasNamedColumns(later)) return false;
  const isTable = table.measured && isWellNamed(table) && !(isSpaced(trial) && table.looks.includes(Look.WORD));
  return !isTable && (table.rows.at(-1)?.line ?? 0) <= (later.table.names?.line ?? 0);
}

/** Spaces also split at tabs, and a date from its time. So tabs win, unless spaces find another table that needs none. */
function isOutdoneBy(trial: Trial, marked: Trial): boolean {
  if (!isSpaced(trial) || marked.sample.dialect?.delimiter !== "\t" || !hasNamedColumns(marked)) return false;
  const [line = 0, markedLine = 0] = [trial, marked].map(({ table }) => table?.names?.line);
  const isTabbedAbove = line < markedLine && trial.table?.rows.some(({ text }) => text?.includes("\t")) === true;
  return marked.table?.measured === true && (line === markedLine || isTabbedAbove);
}

function bestOf(trials: readonly Trial[]): { trial: Trial; score: number } | undefined {
  const scored = trials.map((trial) => ({
    trial,
    score: trials.some((other) => other !== trial && (isPreambleOf(trial, other) || isOutdoneBy(trial, other)))
      ? 0
      : scoreOf(trial),
  }));
  return scored.sort((a, b) => b.score - a.score)[0];
}

/** Whether the lines are better left whole than split as the best trial splits them. */
function isOneColumn(unsplit: Trial, best: Trial, score: number): boolean {
  if (!best.table || score === 0) return true;
  if (!isSpaced(best) && best.table.isPairList) return false;
  // One pair with a date and a time looks like a row of measurements.
  if (unsplit.table?.isPairList && (!best.table.measured || (isSpaced(best) && best.table.rows.length < 3)))
    return true;
  if ((!isSpaced(best) && hasNamedColumns(best)) || isPreambleOf(unsplit, best)) return false;
  const lines = best.table.names?.filled === 2 ? unsplit.table?.rows.length : best.table.rows.length;
  const ofWords = unsplit.table?.names ? SCORE.wordInOneColumn * Math.max(lines ?? 0, best.table.rows.length) : 0;
  return Math.max(scoreOf(unsplit), ofWords) >= score;
}

/** Some programs part their names otherwise than their values. Says whether it has split such a line. */
function splitNames(rows: readonly SampleRow[], { names, measured, looks, rows: data }: Candidate): boolean {
  if (!measured || looks.length < 3) return false;
  const row: SampleRow | undefined = names ?? rows[rows.indexOf(data[0]) - 1];
  if (row?.filled !== 1 || /[:=]/.test(row.cells[row.first])) return false;
  const line = withoutCommentMark(row.cells[row.first]);
  const words = line.split(" ");
  // A title may have as many words by chance.
  const splits = [line.split(/\s*[,;\t|]\s*| {2,}/), words.filter(isTelling).length * 3 >= words.length ? words : []];
  const cells = splits.find((split) => split.length === looks.length && split.every(hasLetter));
  if (cells) setWords(row, cells);
  return cells !== undefined;
}

/** Whether the line is one quoted cell. */
function isWrapped(text = ""): boolean {
  return (
    text.length > 2 && text[0] === '"' && text.endsWith('"') && !text.slice(1, -1).replaceAll('""', "").includes('"')
  );
}

/** Samples text under each delimiter that it holds, and keeps the one that makes the best table. */
export async function detectDialect(
  source: GridPart,
  from: Position,
  options: ReadOptions,
  reader: CellReader,
  size: SampleSize,
): Promise<Trial> {
  const [top] = (await takeSample(source, from, { delimiter: "" }, reader, FIRST_LINE)).rows;
  const announced = SEPARATOR_LINE.exec(top?.text ?? "")?.[1];
  const given = options.delimiter ?? announced;
  // Any delimiter shows which others the lines hold, so the likeliest is sampled first, and mostly no other.
  const likeliest = given ?? MARKS.find((mark) => top?.text?.includes(mark)) ?? MARKS[0];
  const first = await takeSample(source, from, { delimiter: likeliest }, reader, size);
  const texts = first.rows.map(({ text = "" }) => text);
  const sameLines = { ...FIRST_LINE, rows: 0, leastLine: (first.rest?.line ?? Infinity) - 1 };
  const tryDialect = async (dialect: Dialect): Promise<Trial> => {
    const isFirst = dialect.delimiter === likeliest && !dialect.isWrapped && !dialect.hasPhrases;
    const sample = isFirst ? first : await takeSample(source, from, dialect, reader, sameLines);
    const rows = announced ? sample.rows.filter(({ line }) => line !== top.line) : sample.rows;
    const medium = mediumOf(sample.dialect);
    if (medium === "spaced") alignHeader(rows);
    const table = findTable(rows, options, medium);
    const isMended = medium === "marked" && table !== undefined && splitNames(rows, table);
    return { sample: { ...sample, rows }, table: isMended ? findTable(rows, options, medium) : table };
  };
  const holds = (delimiter: string): boolean =>
    texts.some((text) => (delimiter[0] === " " ? text.trim() : text).includes(delimiter));
  const marks = given === undefined ? MARKS.filter(holds) : [given];

  if (texts.filter(isWrapped).length * 2 > texts.length) {
    for (const delimiter of marks) {
      const trial = await tryDialect({ delimiter, isWrapped: true });
      const { names, measured } = trial.table ?? {};
      if (measured && names && isWrapped(names.text) && hasNamedColumns(trial)) return trial;
    }
  }
  const tryDelimiter = async (delimiter: string): Promise<Trial> => {
    const trial = await tryDialect({ delimiter });
    const columnEnds = delimiter === " " ? phraseColumnEnds(trial.sample.rows) : undefined;
    return columnEnds ? tryDialect({ delimiter, columnEnds, hasPhrases: true }) : trial;
  };
  if (given !== undefined) return tryDelimiter(given);

  const trials: Trial[] = [];
  for (const delimiter of marks) trials.push(await tryDialect({ delimiter }));
  const marked = trials.length === 1 ? trials[0] : bestOf(trials)?.trial;
  if (marked && isPlain(marked, texts.length)) return marked;
  for (const delimiter of SPACES.filter(holds)) trials.push(await tryDelimiter(delimiter));
  const unsplit = await tryDialect({ delimiter: "" });
  const best = bestOf(trials);
  return !best || isOneColumn(unsplit, best.trial, best.score) ? unsplit : best.trial;
}
