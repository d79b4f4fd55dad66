import {
  type Batch,
  type FixedVector,
  fixedVector,
  type StringVector,
  takeVector,
  type Vector,
} from "../../table/batch.ts";
import type { DataType } from "../../table/schema.ts";

/** About how large a batch that a step makes may be. */
export const BATCH_BYTES = 4_000_000;

const CELL_BYTES = 9;

type Numbers = FixedVector["values"];

/**
 * A rectangle of a batch's cells, each of which becomes one output row. It covers whole input rows, unless one of
 * those alone gives more than a batch.
 */
export interface Block {
  startRow: number;
  endRow: number;
  startColumn: number;
  endColumn: number;
  cellCount: number;
}

/** The most bytes that one cell of the vector takes. */
function widestCell(vector: Vector): number {
  if (vector.dataType !== "STRING") return CELL_BYTES;
  const { offsets } = vector;
  let longest = 0;
  for (let row = 1; row < offsets.length; row++) longest = Math.max(longest, offsets[row] - offsets[row - 1]);
  return longest + CELL_BYTES;
}

/** Cuts records × columns into blocks, so that each output row can have `repeated` cells beside `cellsPerRow` others. */
export function* blocksOf(
  rowCount: number,
  columnCount: number,
  repeated: readonly Vector[],
  cellsPerRow: number,
): Iterable<Block> {
  const rowBytes = repeated.reduce((sum, vector) => sum + widestCell(vector), (cellsPerRow + 1) * CELL_BYTES);
  const mostCells = Math.ceil(BATCH_BYTES / rowBytes);
  const columns = Math.min(columnCount, mostCells);
  const rows = Math.ceil(rowCount / Math.ceil(rowCount / Math.floor(mostCells / columns)));
  for (let startRow = 0; startRow < rowCount; startRow += rows) {
    const endRow = Math.min(rowCount, startRow + rows);
    for (let startColumn = 0; startColumn < columnCount; startColumn += columns) {
      const endColumn = Math.min(columnCount, startColumn + columns);
      yield { startRow, endRow, startColumn, endColumn, cellCount: (endRow - startRow) * (endColumn - startColumn) };
    }
  }
}

/** Fills `values` with copies of its first `length` elements. */
function tile(values: Numbers, length: number): void {
  for (let filled = length; filled > 0 && filled < values.length; filled *= 2) values.copyWithin(filled, 0, filled);
}

/** For each cell, the value that `perColumn` has for its column. `perColumn` has no nulls. */
export function byColumn(perColumn: Vector, { startColumn, endColumn, cellCount }: Block): Vector {
  const width = endColumn - startColumn;
  if (perColumn.dataType !== "STRING") {
    const tiled = fixedVector(perColumn.dataType, cellCount);
    tiled.values.set(perColumn.values.subarray(startColumn, endColumn) as never);
    tile(tiled.values, width);
    return tiled;
  }
  const from = perColumn.offsets;
  const period = from[endColumn] - from[startColumn];
  const bytes = new Uint8Array(period * (cellCount / width));
  bytes.set(perColumn.bytes.subarray(from[startColumn], from[endColumn]));
  tile(bytes, period);
  const offsets = new Int32Array(cellCount + 1);
  for (let at = 0; at < width; at++) offsets[at] = from[startColumn + at] - from[startColumn];
  for (let at = width; at <= cellCount; at++) offsets[at] = offsets[at - width] + period;
  return { dataType: "STRING", bytes, offsets };
}

/** For each cell, the values that the batch has for its record, and that record's line. */
export function byRecord({ vectors, lines }: Batch, { startRow, endRow, cellCount }: Block): Batch {
  const width = cellCount / (endRow - startRow);
  const rows = new Int32Array(cellCount);
  const cellLines = new Float64Array(lines ? cellCount : 0);
  for (let row = startRow, at = 0; row < endRow; row++) {
    if (lines) for (let cell = at; cell < at + width; cell++) cellLines[cell] = lines[row];
    for (const end = at + width; at < end; at++) rows[at] = row;
  }
  return { rowCount: cellCount, vectors: vectors.map((v) => takeVector(v, rows)), lines: lines && cellLines };
}

/** `first`, `first + 1`, … as INT64. */
export function countFrom(first: number, length: number): Vector {
  const values = new BigInt64Array(length);
  const halves = new Int32Array(values.buffer);
  // The row limit keeps every count within the low half.
  for (let at = 0; at < length; at++) halves[at * 2] = first + at;
  return { dataType: "INT64", values };
}

function scatter(from: Numbers, { startRow, endRow }: Block, into: Numbers, first: number, stride: number): void {
  for (let row = startRow, at = first; row < endRow; row++, at += stride) into[at] = from[row];
}

function interleaveText(columns: readonly (StringVector | undefined)[], block: Block): StringVector {
  const { startRow, endRow, cellCount } = block;
  const width = columns.length;
  const offsets = new Int32Array(cellCount + 1);
  for (const [column, vector] of columns.entries()) {
    if (!vector) continue;
    const from = vector.offsets;
    for (let row = startRow, at = column + 1; row < endRow; row++, at += width) offsets[at] = from[row + 1] - from[row];
  }
  for (let at = 0; at < cellCount; at++) offsets[at + 1] += offsets[at];
  const bytes = new Uint8Array(offsets[cellCount]);
  for (const [column, vector] of columns.entries()) {
    if (!vector) continue;
    const { bytes: source, offsets: from } = vector;
    for (let row = startRow, at = column; row < endRow; row++, at += width) {
      for (let byte = from[row], end = from[row + 1], out = offsets[at]; byte < end; ) bytes[out++] = source[byte++];
    }
  }
  return { dataType: "STRING", bytes, offsets };
}

function interleaveNulls(columns: readonly (Vector | undefined)[], block: Block): Uint8Array | undefined {
  if (columns.every((vector) => vector && !vector.nulls)) return undefined;
  const nulls = new Uint8Array(block.cellCount);
  for (const [column, vector] of columns.entries()) nulls[column] = vector ? 0 : 1;
  tile(nulls, columns.length);
  for (const [column, vector] of columns.entries()) {
    if (vector?.nulls) scatter(vector.nulls, block, nulls, column, columns.length);
  }
  return nulls;
}

/** The block's cells as one vector. Every column is of `dataType`, or absent for nulls. */
export function interleave(all: readonly (Vector | undefined)[], dataType: DataType, block: Block): Vector {
  const columns = all.slice(block.startColumn, block.endColumn);
  const nulls = interleaveNulls(columns, block);
  if (dataType === "STRING") return { ...interleaveText(columns as (StringVector | undefined)[], block), nulls };
  const cells = fixedVector(dataType, block.cellCount);
  for (const [column, vector] of (columns as (FixedVector | undefined)[]).entries()) {
    if (vector) scatter(vector.values, block, cells.values, column, columns.length);
  }
  return { ...cells, nulls };
}
