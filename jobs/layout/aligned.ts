import { measuredBlocks } from "./find-table.ts";
import { FARTHEST_HEADER } from "./names-row.ts";
import { commentMarkOf, hasLetter, isValue, Look, type SampleRow, setWords, withoutCommentMark } from "./sample.ts";

const LEAST_ALIGNED_ROWS = 3;

interface Span {
  start: number;
  end: number;
}

/** Where each column stands in a line, if spaces pad the rows so that their cells stand one below the other. */
function columnSpans(rows: readonly SampleRow[], width: number): Span[] | undefined {
  const full = rows.filter((row) => row.filled === width);
  if (full.length === 0 || full.some(({ text = "" }) => !text.includes("  ") || text.includes("\t"))) return undefined;
  const spans = Array.from({ length: width }, () => ({ start: Infinity, end: 0 }));
  for (const { cells, text = "" } of full) {
    let at = 0;
    for (const [position, span] of spans.entries()) {
      const start = text.indexOf(cells[position], at);
      at = start + cells[position].length;
      span.start = Math.min(span.start, start);
      span.end = Math.max(span.end, at);
    }
  }
  return spans.some(({ end }, position) => end >= spans[position + 1]?.start) ? undefined : spans;
}

/** A column's cells may grow until the next column begins. The last has no end. */
function endsOf(spans: readonly Span[]): number[] {
  return spans.map((_, position) => spans[position + 1]?.start ?? Number.MAX_SAFE_INTEGER);
}

export function alignedColumnEnds(rows: readonly SampleRow[], width: number): number[] | undefined {
  const spans = columnSpans(rows, width);
  return spans && endsOf(spans);
}

/** The most lines in a row that are padded with spaces and hold a value. */
function longestPaddedRun(rows: readonly SampleRow[]): string[] {
  const runs: string[][] = [[]];
  for (const { text = "", looks, afterBlank } of rows) {
    const isPadded = text.includes("  ") && !/["\t]/.test(text) && looks.some(isValue);
    if (afterBlank || !isPadded) runs.push([]);
    if (isPadded) runs[runs.length - 1].push(text);
  }
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest));
}

/** The stretches between the places where every line has a space. */
function occupiedSpans(texts: readonly string[]): Span[] {
  const marks = new Array<string>(texts.reduce((most, { length }) => Math.max(most, length), 0)).fill(" ");
  for (const text of texts) for (let at = 0; at < text.length; at++) if (text[at] !== " ") marks[at] = "x";
  return Array.from(marks.join("").matchAll(/x+/g), ({ 0: run, index }) => ({ start: index, end: index + run.length }));
}

/** Where the columns end, if the rows are aligned and their words outnumber the columns, as with `Supply current`. */
export function phraseColumnEnds(rows: readonly SampleRow[]): number[] | undefined {
  const texts = longestPaddedRun(rows);
  if (texts.length < LEAST_ALIGNED_ROWS) return undefined;
  const cellsIn = ({ start, end }: Span): string[] =>
    texts.map((text) => text.slice(start, end).trim()).filter((cell) => cell !== "");
  const spans: Span[] = [];
  for (const span of occupiedSpans(texts)) {
    const last = spans.at(-1);
    const cells = cellsIn(span);
    // The further words of some cells are no column.
    const isTail = cells.length < texts.length && (cells.length * 2 <= texts.length || cells.some(hasLetter));
    if (isTail && last?.end === span.start - 1 && cellsIn(last).some(hasLetter)) last.end = span.end;
    else spans.push(span);
  }
  const phrases = spans.flatMap(cellsIn).filter((cell) => cell.includes(" "));
  // Numbers side by side, or words far apart, are cells of columns that are not aligned.
  const isAligned = phrases.every((phrase) => hasLetter(phrase) && !phrase.includes("  "));
  return spans.length > 2 && phrases.length > 0 && isAligned ? endsOf(spans) : undefined;
}

/** The words of a line, each in the column that it overlaps most or stands nearest to. */
function wordsByColumn(text: string, spans: readonly Span[]): string[] {
  const cells = spans.map(() => "");
  let position = 0;
  for (const { 0: word, index: start } of text.matchAll(/\S+/g)) {
    if (start === 0 && withoutCommentMark(word) === "") continue;
    const overlap = (span: Span): number => Math.min(span.end, start + word.length) - Math.max(span.start, start);
    while (position + 1 < spans.length && overlap(spans[position + 1]) > overlap(spans[position])) position++;
    cells[position] = cells[position] ? `${cells[position]} ${word}` : word;
  }
  return cells;
}

/** The cells of a line above the columns, if its words are not simply one for each. */
function mendedCells(
  row: SampleRow,
  looks: readonly number[],
  spans: readonly Span[] | undefined,
): string[] | undefined {
  const width = looks.length;
  const { text = "", cells, filled } = row;
  if (row.looks.some(isValue)) return undefined;
  // `VARIABLES = "X", "Y"` and `("Time Step" "drag")`
  const quoted = Array.from(text.matchAll(/"([^"]+)"/g), ([, name]) => name);
  if (quoted.length === width && !text.trimStart().startsWith('"')) return quoted;
  if (filled === width) return undefined;
  const isTagged = filled === width + 1 && cells[0].length === 2 && commentMarkOf(cells[0]) !== undefined;
  if (isTagged) return cells.slice(1);
  // One name stands for a date and the time of day after it.
  const clockAt = looks.findIndex((look, at) => look === Look.QUANTITY && looks[at - 1] === Look.TIME);
  if (!spans && clockAt > 0 && filled === width - 1) return cells.toSpliced(clockAt, 0, "");
  if (!spans || !/ {2}\S/.test(text) || /\t|[:=] /.test(text)) return undefined;
  const placed = wordsByColumn(text, spans);
  // Words enough for every column, which still leave one empty, are not aligned at all.
  return placed.some((cell) => cell !== "") && !(filled > width && placed.includes("")) ? placed : undefined;
}

/**
 * Splits the lines above aligned columns by where their words stand. Counting words misplaces a name of two words,
 * every unit after a column that has none, and every name after a tag such as `#L`.
 */
export function alignHeader(rows: readonly SampleRow[]): void {
  const [block] = measuredBlocks(rows);
  if (!block || block.looks.length < 2) return;
  const spans = columnSpans(block.rows, block.looks.length);
  const top = rows.indexOf(block.rows[0]);
  for (const row of rows.slice(Math.max(0, top - FARTHEST_HEADER), top)) {
    const cells = mendedCells(row, block.looks, spans);
    if (cells) setWords(row, cells);
  }
}
