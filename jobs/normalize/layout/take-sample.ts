import { TextCursor } from "../../formats/delimited/text-cursor.ts";
import type { Dialect } from "../../formats/delimited/tokenizer.ts";
import type { Position, RowCursor } from "../../formats/format.ts";
import type { CellReader } from "../cell-reader.ts";
import type { RowSource } from "../source.ts";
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
  /** In bytes of text, or in eighths of a cell. */
  weight: number;
  leastRows: number;
  leastLine: number;
}

const BUFFER_BYTES = 1 << 15;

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
  if (!(cursor instanceof TextCursor)) return sampleRow(cursor.row, reader, 0, afterBlank);
  const row = sampleRow(cursor.row, reader, cursor.rowOffset, afterBlank);
  if (!row) return undefined;
  row.text = cursor.rowText();
  if (dialect?.delimiter === " ") mendSpacedWords(row);
  return row;
}

export async function takeSample(
  source: RowSource,
  from: Position,
  dialect: Dialect | undefined,
  reader: CellReader,
  size: SampleSize,
): Promise<Sample> {
  const cursor = await source.open(from, dialect, BUFFER_BYTES);
  const rows: SampleRow[] = [];
  let nextLine = from.line;
  let weight = 0;
  try {
    while (await cursor.fill()) {
      while (cursor.next()) {
        const { line, count } = cursor.row;
        if (line < from.line) continue;
        const isFull = rows.length >= size.rows || (weight >= size.weight && rows.length >= size.leastRows);
        if (isFull && line > size.leastLine) {
          const offset = cursor instanceof TextCursor ? cursor.rowOffset : 0;
          return singleSpaced({ dialect, rows, rest: { line, offset }, names: cursor.names });
        }
        const row = currentRow(cursor, reader, dialect, line > nextLine);
        if (!row) continue;
        weight += row.text?.length ?? count * 8;
        nextLine = cursor instanceof TextCursor ? cursor.line : line + 1;
        // A comment mark by itself is a blank line of the comments.
        if (row.filled > 1 || cursor.names || !/^(?:[#~%]|\/\/)$/.test(row.cells[0])) rows.push(row);
        else nextLine = 0;
      }
    }
    return singleSpaced({ dialect, rows, names: cursor.names });
  } finally {
    await cursor.close();
  }
}
