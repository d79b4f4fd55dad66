// Where the columns stand in text that spaces align.

import type { Dialect } from "../formats/delimited/tokenizer.ts";
import { filledTexts, type Line } from "./line.ts";

const LEAST_ALIGNED_ROWS = 3;
const MOST_TRIED_RUNS = 3;
const LETTER = /\p{L}/u;

/** From one offset in a line to another. */
export interface Stretch {
  start: number;
  end: number;
}

/** The stretches in which any of the texts has something, between the gutters that all leave blank. */
function filledStretches(texts: readonly string[]): Stretch[] {
  const marks = new Array<string>(Math.max(...texts.map(({ length }) => length))).fill(" ");
  for (const text of texts) for (let at = 0; at < text.length; at++) if (text[at] !== " ") marks[at] = "x";
  return [...marks.join("").matchAll(/x+/g)].map(({ 0: run, index: start }) => ({ start, end: start + run.length }));
}

/** A line with each of its cells blacked out, inner spaces too, and all else blank. */
function withCellsOnly(text: string, cells: readonly string[]): string {
  return cells.reduce((done, cell) => done.padEnd(text.indexOf(cell, done.length)) + "x".repeat(cell.length), "");
}

/** Where each column stands, if the rows that have all their cells hold them one below the other. */
export function columnStretches(rows: readonly Line[], dialect: Dialect, width: number): Stretch[] | undefined {
  const full = rows.filter((row) => row.cells(dialect).extent === width);
  if (full.length === 0 || full.some(({ text }) => !text.includes("  ") || text.includes("\t"))) return undefined;
  const stretches = filledStretches(full.map((row) => withCellsOnly(row.text, filledTexts(row.cells(dialect)))));
  return stretches.length === width ? stretches : undefined;
}

/** A column's cells may grow until the next column begins. The last has no end. */
export function endsOf(stretches: readonly Stretch[]): number[] {
  return stretches.map((_, position) => stretches[position + 1]?.start ?? Number.MAX_SAFE_INTEGER);
}

/** Cuts lines where their columns end, if they are aligned and their words outnumber those, as with `Supply current`. */
function phraseDialect(texts: readonly string[]): Dialect | undefined {
  const cellsIn = ({ start, end }: Stretch): string[] =>
    texts.map((text) => text.slice(start, end).trim()).filter((cell) => cell !== "");
  const stretches: Stretch[] = [];
  for (const stretch of filledStretches(texts)) {
    const [last, cells] = [stretches.at(-1), cellsIn(stretch)];
    // The further words of some cells are no column.
    const isTail = cells.length < texts.length && (cells.length * 2 <= texts.length || LETTER.test(cells.join()));
    if (isTail && last?.end === stretch.start - 1 && LETTER.test(cellsIn(last).join())) last.end = stretch.end;
    else stretches.push(stretch);
  }
  const phrases = stretches.flatMap(cellsIn).filter((cell) => cell.includes(" "));
  // Numbers side by side, or words far apart, are cells of columns that are not aligned.
  const isAligned = phrases.every((phrase) => LETTER.test(phrase) && !phrase.includes("  "));
  const hasPhrases = stretches.length > 2 && phrases.length > 0 && isAligned;
  return hasPhrases ? { delimiter: " ", columnEnds: endsOf(stretches), hasPhrases } : undefined;
}

/** The same for each of the longest runs of lines that are padded with spaces and hold a number. */
export function phraseDialects(lines: readonly Line[]): Dialect[] {
  const runs: string[][] = [[]];
  for (const { text, afterBlank } of lines) {
    const isPadded =
      text.includes("  ") && !/["\t]/.test(text) && /(?:^| )[+-]?[\d.,]*\d(?: |$)/.test(text.slice(0, 500));
    if (afterBlank || !isPadded) runs.push([]);
    if (isPadded) runs[runs.length - 1].push(text);
  }
  const longest = runs.filter(({ length }) => length >= LEAST_ALIGNED_ROWS).sort((a, b) => b.length - a.length);
  return longest.slice(0, MOST_TRIED_RUNS).flatMap((texts) => phraseDialect(texts) ?? []);
}

/** The words of a line, each in the column that it overlaps most or stands nearest to. */
export function wordsByColumn(text: string, stretches: readonly Stretch[]): string[] {
  const texts = stretches.map(() => "");
  let position = 0;
  for (const { 0: word, index: start } of text.matchAll(/\S+/g)) {
    const end = start + word.length;
    const overlap = (at: number): number => Math.min(end, stretches[at].end) - Math.max(start, stretches[at].start);
    while (position + 1 < stretches.length && overlap(position + 1) > overlap(position)) position++;
    texts[position] = `${texts[position]} ${word}`.trimStart();
  }
  return texts;
}
