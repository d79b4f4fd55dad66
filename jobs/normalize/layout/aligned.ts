import { measuredBlocks } from "./find-table.ts";
import { FARTHEST_HEADER } from "./names-row.ts";
import { isValue, Look, type SampleRow, withoutCommentMark } from "./sample.ts";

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

/** Where each of the aligned columns ends. The last has no end. */
export function alignedColumnEnds(rows: readonly SampleRow[], width: number): number[] | undefined {
  return columnSpans(rows, width)?.map(({ end }, position) => (position < width - 1 ? end : Number.MAX_SAFE_INTEGER));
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

/**
 * Splits the lines above aligned columns by where their words stand. Counting words misplaces a name of two words, and
 * every unit after a column that has none.
 */
export function alignHeader(rows: readonly SampleRow[]): void {
  const [block] = measuredBlocks(rows);
  const spans = block && columnSpans(block.rows, block.looks.length);
  if (!spans || spans.length < 2) return;
  const top = rows.indexOf(block.rows[0]);
  for (const row of rows.slice(Math.max(0, top - FARTHEST_HEADER), top)) {
    const { text = "" } = row;
    const isPadded = / {2}\S/.test(text) && !/\t|[:=] /.test(text);
    if (row.filled === spans.length || !isPadded || row.looks.some(isValue)) continue;
    const cells = wordsByColumn(text, spans);
    const filled = [...cells.keys()].filter((position) => cells[position] !== "");
    if (filled.length === 0) continue;
    const looks = cells.map((cell) => (cell === "" ? Look.EMPTY : Look.WORD));
    Object.assign(row, {
      cells,
      looks,
      filled: filled.length,
      first: filled[0],
      extent: filled[filled.length - 1] + 1,
    });
  }
}
