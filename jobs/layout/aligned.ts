// Where the columns stand in text that spaces align.

import type { Dialect } from "../formats/delimited/tokenizer.ts";
import type { Line } from "./line.ts";

const LEAST_ALIGNED_ROWS = 3;
const MOST_TRIED_RUNS = 3;
const LETTER = /\p{L}/u;

/** From one offset in a line to another. */
export interface Stretch {
  start: number;
  end: number;
}

/** Where each column stands, if the rows that have all their cells hold them one below the other. */
export function columnStretches(rows: readonly Line[], dialect: Dialect, width: number): Stretch[] | undefined {
  const full = rows.filter((row) => row.cells(dialect).extent === width);
  if (full.length === 0 || full.some(({ text }) => !text.includes("  ") || text.includes("\t"))) return undefined;
  const stretches = Array.from({ length: width }, () => ({ start: Infinity, end: 0 }));
  for (const row of full) {
    let at = 0;
    for (const [position, cell] of row.cells(dialect).texts.slice(0, width).entries()) {
      if (cell === "") continue;
      const start = row.text.indexOf(cell, at);
      at = start + cell.length;
      stretches[position] = {
        start: Math.min(stretches[position].start, start),
        end: Math.max(stretches[position].end, at),
      };
    }
  }
  return stretches.some(({ end }, position) => end === 0 || end >= stretches[position + 1]?.start)
    ? undefined
    : stretches;
}

/** A column's cells may grow until the next column begins. The last has no end. */
export function endsOf(stretches: readonly Stretch[]): number[] {
  return stretches.map((_, position) => stretches[position + 1]?.start ?? Number.MAX_SAFE_INTEGER);
}

/** Where the columns end, if the lines are aligned and their words outnumber the columns, as with `Supply current`. */
function phraseEnds(texts: readonly string[]): number[] | undefined {
  const marks = new Array<string>(Math.max(...texts.map(({ length }) => length))).fill(" ");
  for (const text of texts) for (let at = 0; at < text.length; at++) if (text[at] !== " ") marks[at] = "x";
  const cellsIn = ({ start, end }: Stretch): string[] =>
    texts.map((text) => text.slice(start, end).trim()).filter((cell) => cell !== "");
  const stretches: Stretch[] = [];
  for (const { 0: run, index: start } of marks.join("").matchAll(/x+/g)) {
    const [last, stretch] = [stretches.at(-1), { start, end: start + run.length }];
    const cells = cellsIn(stretch);
    // The further words of some cells are no column.
    const isTail = cells.length < texts.length && (cells.length * 2 <= texts.length || LETTER.test(cells.join()));
    if (isTail && last?.end === start - 1 && LETTER.test(cellsIn(last).join())) last.end = stretch.end;
    else stretches.push(stretch);
  }
  const phrases = stretches.flatMap(cellsIn).filter((cell) => cell.includes(" "));
  // Numbers side by side, or words far apart, are cells of columns that are not aligned.
  const isAligned = phrases.every((phrase) => LETTER.test(phrase) && !phrase.includes("  "));
  return stretches.length > 2 && phrases.length > 0 && isAligned ? endsOf(stretches) : undefined;
}

/** The same for each of the longest runs of lines that are padded with spaces and hold a number. */
export function phraseColumnEnds(lines: readonly Line[]): number[][] {
  const runs: string[][] = [[]];
  for (const { text, afterBlank } of lines) {
    const isPadded =
      text.includes("  ") && !/["\t]/.test(text) && /(?:^| )[+-]?[\d.,]*\d(?: |$)/.test(text.slice(0, 500));
    if (afterBlank || !isPadded) runs.push([]);
    if (isPadded) runs[runs.length - 1].push(text);
  }
  const longest = runs.filter(({ length }) => length >= LEAST_ALIGNED_ROWS).sort((a, b) => b.length - a.length);
  return longest
    .slice(0, MOST_TRIED_RUNS)
    .map(phraseEnds)
    .filter((ends) => ends !== undefined);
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
