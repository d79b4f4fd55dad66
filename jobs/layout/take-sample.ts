import type { Dialect } from "../formats/delimited/tokenizer.ts";
import type { GridPart, Position, RowCursor } from "../formats/format.ts";
import type { CellReader } from "../values/cell-reader.ts";
import { isValue, type SampleRow, sampleRow, withoutCommentMark } from "./sample.ts";
import { bareUnit } from "./vocabulary.ts";

export interface Sample {
  dialect?: Dialect;
  rows: SampleRow[];
  /** Where the rows that were not sampled begin. Absent if the sample holds them all. */
  rest?: Position;
  /** The column names, if the rows are records. */
  names?: readonly string[];
  isDoubleSpaced?: boolean;
}

/** A sample ends at `rows` rows or at `weight`, but takes `leastRows` and reaches `leastLine` in any case. */
export interface SampleSize {
  rows: number;
  /** It also ends after this many rows under a header that are alike in every cell's look. */
  evenRows: number;
  /** In bytes of text, or in eighths of a cell. */
  weight: number;
  leastRows: number;
  leastLine: number;
}

const BUFFER_BYTES = 1 << 15;

/** A comment mark by itself is a blank line of the comments. */
function isBareCommentMark(text: string): boolean {
  return /^(?:[#~%]|\/\/)$/.test(text);
}

/** Between spaces, a header's comment mark and the unit after a name would count as names of their own. */
function mendSpacedWords(row: SampleRow): void {
  if (row.looks.some(isValue) || row.filled < 2) return;
  const words = withoutCommentMark(row.cells[0]) === "" ? row.cells.slice(1) : row.cells;
  const areUnits = words.every((word) => bareUnit(word) !== word);
  const cells: string[] = [];
  for (const word of words) {
    if (!areUnits && cells.length > 0 && bareUnit(word) !== word) cells.push(`${cells.pop()} ${word}`);
    else cells.push(word);
  }
  Object.assign(row, { cells, looks: row.looks.slice(-cells.length), filled: cells.length, extent: cells.length });
}

/** A blank line after every line is only a doubled line end, and parts nothing. */
function singleSpaced(sample: Sample): Sample {
  const { rows } = sample;
  if (rows.length < 3 || !rows.every((row, index) => index === 0 || row.afterBlank)) return sample;
  return { ...sample, rows: rows.map((row) => ({ ...row, afterBlank: false })), isDoubleSpaced: true };
}

/** The cursor's row as a sample, or undefined if it is blank. */
export function currentRow(
  cursor: RowCursor,
  reader: CellReader,
  dialect: Dialect | undefined,
  afterBlank: boolean,
): SampleRow | undefined {
  const { row, lines } = cursor;
  if (!lines) return sampleRow(row, reader, afterBlank, 0, undefined, -1);
  const text = lines.rowText();
  // Decoding each cell costs more than all else in a sample, and a line with one byte for each character need only be cut.
  const textStart = row.bytes === lines.bytes && lines.rowLength === text.length ? lines.rowStart : -1;
  const sample = sampleRow(row, reader, afterBlank, lines.rowOffset, text, textStart);
  if (sample && dialect?.delimiter === " " && !dialect.hasPhrases) mendSpacedWords(sample);
  return sample;
}

/** How many rows at the end are alike in every cell's look, if a row of as many words stands right above them. */
function evenRowsAfter(count: number, above: SampleRow | undefined, { looks }: SampleRow): number {
  if (above?.looks.length !== looks.length) return 0;
  if (count === 0) return !above.looks.some(isValue) && looks.some(isValue) ? 1 : 0;
  for (let at = 0; at < looks.length; at++) if (looks[at] !== above.looks[at]) return 0;
  return count + 1;
}

export async function takeSample(
  source: GridPart,
  from: Position,
  dialect: Dialect | undefined,
  reader: CellReader,
  size: SampleSize,
): Promise<Sample> {
  const cursor = await source.open(from, dialect, BUFFER_BYTES);
  const text = cursor.lines;
  const rows: SampleRow[] = [];
  let nextLine = from.line;
  let weight = 0;
  let evenRows = 0;
  /** Lines of nothing but separators. They are rows under any other delimiter, which is tried on the same lines. */
  let bareLines = 0;
  try {
    while (await cursor.fill()) {
      while (cursor.next()) {
        const { line, count } = cursor.row;
        if (line < from.line) continue;
        const taken = rows.length + bareLines;
        const isFull =
          taken >= size.rows || evenRows >= size.evenRows || (weight >= size.weight && taken >= size.leastRows);
        if (isFull && line > size.leastLine)
          return singleSpaced({ dialect, rows, rest: { line, offset: text?.rowOffset ?? 0 }, names: cursor.names });
        const row = currentRow(cursor, reader, dialect, line > nextLine);
        if (!row) {
          if (text && count > 1) {
            bareLines++;
            weight += count;
          }
          continue;
        }
        weight += row.text?.length ?? count * 8;
        nextLine = text ? text.line : line + 1;
        if (row.filled > 1 || cursor.names || !isBareCommentMark(row.cells[0])) {
          evenRows = evenRowsAfter(evenRows, rows.at(-1), row);
          rows.push(row);
        } else nextLine = 0;
      }
    }
    return singleSpaced({ dialect, rows, rest: undefined, names: cursor.names });
  } finally {
    await cursor.close();
  }
}
