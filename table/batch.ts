import { codedOf, spansOf } from "./deferred-text.ts";
import { takeText } from "./gather-text.ts";
import type { DataType } from "./schema.ts";
import type { Batch, FixedVector, StringVector, Value, Vector } from "./vector.ts";

export type { Batch, FixedVector, StringVector, TableStream, Value, Vector } from "./vector.ts";

const ARRAY_TYPES = {
  BOOL: Uint8Array,
  INT32: Int32Array,
  INT64: BigInt64Array,
  FLOAT32: Float32Array,
  FLOAT64: Float64Array,
  TIMESTAMP: Float64Array,
} as const;

const BATCH_CELLS = 1 << 20;
const MOST_BATCH_ROWS = 1 << 16;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** How many rows a batch of this width should have, so that its size in bytes stays bounded. */
export function batchRowsFor(columnCount: number): number {
  return Math.max(1, Math.min(MOST_BATCH_ROWS, Math.floor(BATCH_CELLS / Math.max(1, columnCount))));
}

/** A vector of zeros with no nulls. */
export function fixedVector(dataType: Exclude<DataType, "STRING">, length: number): FixedVector {
  return { dataType, values: new ARRAY_TYPES[dataType](length) } as FixedVector;
}

export function nullVector(dataType: DataType, length: number): Vector {
  const nulls = new Uint8Array(length).fill(1);
  if (dataType === "STRING") return { dataType, bytes: new Uint8Array(0), offsets: new Int32Array(length + 1), nulls };
  return { ...fixedVector(dataType, length), nulls };
}

export function constantVector(dataType: DataType, value: Value, length: number): Vector {
  if (value === null) return nullVector(dataType, length);
  return takeVector(vectorOf(dataType, [value]), new Int32Array(length));
}

export function vectorLength(vector: Vector): number {
  if (vector.dataType !== "STRING") return vector.values.length;
  return codedOf(vector)?.codes.length ?? spansOf(vector).length;
}

export function batchBytes({ vectors }: Batch): number {
  let total = 0;
  for (const vector of vectors) {
    total +=
      vector.dataType === "STRING" ? textBytes(vector) + (vectorLength(vector) + 1) * 4 : vector.values.byteLength;
  }
  return total;
}

function textBytes(vector: StringVector): number {
  const { bounds, stride, length } = spansOf(vector);
  if (stride === 1) return bounds[length] - bounds[0];
  const { nulls } = vector;
  let total = 0;
  for (let row = 0; row < length; row++) if (!nulls?.[row]) total += bounds[row * 2 + 1] - bounds[row * 2];
  return total;
}

export function isNull(vector: Vector, row: number): boolean {
  return vector.nulls !== undefined && vector.nulls[row] !== 0;
}

export function valueAt(vector: Vector, row: number): Value {
  if (isNull(vector, row)) return null;
  if (vector.dataType === "STRING") {
    return decoder.decode(vector.bytes.subarray(vector.offsets[row], vector.offsets[row + 1]));
  }
  return vector.dataType === "BOOL" ? vector.values[row] !== 0 : vector.values[row];
}

/** Builds a vector from values that already have the type's form. */
export function vectorOf(dataType: DataType, values: readonly Value[]): Vector {
  const nulls = values.includes(null) ? new Uint8Array(values.length) : undefined;
  for (let row = 0; nulls && row < values.length; row++) if (values[row] === null) nulls[row] = 1;
  if (dataType === "STRING") return { ...encodeStrings(values as readonly (string | null)[]), nulls };
  const vector = fixedVector(dataType, values.length);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value !== null) vector.values[row] = dataType === "INT64" ? (value as bigint) : Number(value);
  }
  return { ...vector, nulls };
}

function encodeStrings(texts: readonly (string | null)[]): StringVector {
  const offsets = new Int32Array(texts.length + 1);
  const joined = texts.join("");
  const ascii = encoder.encode(joined);
  // As many bytes as characters means ASCII, whose offsets need no encoding cell by cell.
  if (ascii.length === joined.length) {
    for (let row = 0; row < texts.length; row++) offsets[row + 1] = offsets[row] + (texts[row]?.length ?? 0);
    return { dataType: "STRING", bytes: ascii, offsets };
  }
  const bytes = new Uint8Array(joined.length * 3);
  for (let row = 0; row < texts.length; row++) {
    offsets[row + 1] = offsets[row] + encoder.encodeInto(texts[row] ?? "", bytes.subarray(offsets[row])).written;
  }
  return { dataType: "STRING", bytes: bytes.subarray(0, offsets[texts.length]), offsets };
}

/** Text that is null but in a few `rows`, which rise. `spanOf` gives the bytes for each, by its place in that list. */
export function sparseStrings(
  length: number,
  rows: readonly number[],
  spanOf: (at: number) => readonly [bytes: Uint8Array, start: number, end: number],
): StringVector {
  const spans = rows.map((_, at) => spanOf(at));
  const bytes = new Uint8Array(spans.reduce((sum, [, start, end]) => sum + end - start, 0));
  const offsets = new Int32Array(length + 1);
  const nulls = new Uint8Array(length).fill(1);
  let out = 0;
  for (let at = 0; at < rows.length; at++) {
    const [from, start, end] = spans[at];
    for (let byte = start; byte < end; byte++) bytes[out++] = from[byte];
    nulls[rows[at]] = 0;
    offsets.fill(out, rows[at] + 1, (rows[at + 1] ?? length) + 1);
  }
  return { dataType: "STRING", bytes, offsets, nulls };
}

/** The rows `start` to `end`, sharing memory with the original. */
export function sliceVector(vector: Vector, start: number, end: number): Vector {
  const nulls = vector.nulls?.subarray(start, end);
  if (vector.dataType === "STRING") return { ...vector, offsets: vector.offsets.subarray(start, end + 1), nulls };
  return { dataType: vector.dataType, values: vector.values.subarray(start, end), nulls } as FixedVector;
}

export function sliceBatch({ vectors, lines }: Batch, start: number, end: number): Batch {
  return {
    rowCount: end - start,
    vectors: vectors.map((vector) => sliceVector(vector, start, end)),
    lines: lines?.subarray(start, end),
  };
}

function gather<Values extends FixedVector["values"]>(from: Values, rows: Int32Array, into: Values): Values {
  if (from instanceof BigInt64Array) {
    // Copying the two halves makes no BigInt per cell.
    const source = new Int32Array(from.buffer, from.byteOffset, from.length * 2);
    const target = new Int32Array(into.buffer);
    for (let at = 0; at < rows.length; at++) {
      target[at * 2] = source[rows[at] * 2];
      target[at * 2 + 1] = source[rows[at] * 2 + 1];
    }
  } else {
    for (let at = 0; at < rows.length; at++) into[at] = from[rows[at]];
  }
  return into;
}

/** The given rows, in the given order. A row may be taken more than once. */
export function takeVector(vector: Vector, rows: Int32Array): Vector {
  const nulls = vector.nulls && gather(vector.nulls, rows, new Uint8Array(rows.length));
  if (vector.dataType !== "STRING") {
    const taken = fixedVector(vector.dataType, rows.length);
    gather(vector.values, rows, taken.values);
    return { ...taken, nulls };
  }
  return { ...takeText(vector, rows), nulls };
}

export function takeBatch({ vectors, lines }: Batch, rows: Int32Array): Batch {
  return {
    rowCount: rows.length,
    vectors: vectors.map((vector) => takeVector(vector, rows)),
    lines: lines && gather(lines, rows, new Float64Array(rows.length)),
  };
}

/** The batch without the given rows. */
export function dropRows(batch: Batch, dropped: ReadonlySet<number>): Batch {
  if (dropped.size === 0) return batch;
  const kept = new Int32Array(batch.rowCount - dropped.size);
  for (let row = 0, at = 0; row < batch.rowCount; row++) if (!dropped.has(row)) kept[at++] = row;
  return takeBatch(batch, kept);
}

/** Joins one or more vectors of one type, end to end. */
export function concatVectors(parts: readonly Vector[]): Vector {
  if (parts.length === 1) return parts[0];
  const { dataType } = parts[0];
  const length = parts.reduce((sum, part) => sum + vectorLength(part), 0);
  const joined: Vector =
    dataType === "STRING"
      ? {
          dataType,
          bytes: new Uint8Array(parts.reduce((sum, part) => sum + textBytes(part as StringVector), 0)),
          offsets: new Int32Array(length + 1),
        }
      : fixedVector(dataType, length);
  if (parts.some((part) => part.nulls)) joined.nulls = new Uint8Array(length);
  let row = 0;
  for (const part of parts) {
    if (part.nulls) joined.nulls?.set(part.nulls, row);
    if (joined.dataType === "STRING") appendStrings(joined, row, part as StringVector);
    else joined.values.set((part as FixedVector).values as never, row);
    row += vectorLength(part);
  }
  return joined;
}

function appendStrings(into: StringVector, row: number, { bytes, offsets }: StringVector): void {
  const shift = into.offsets[row] - offsets[0];
  into.bytes.set(bytes.subarray(offsets[0], offsets[offsets.length - 1]), into.offsets[row]);
  for (let at = 1; at < offsets.length; at++) into.offsets[row + at] = offsets[at] + shift;
}

/** One or more batches, end to end. Of a single one it shares the memory. */
export function joinBatches(batches: readonly Batch[]): Batch {
  const lines = batches.map(({ lines: values }) => values && { dataType: "FLOAT64", values });
  return {
    rowCount: batches.reduce((sum, { rowCount }) => sum + rowCount, 0),
    vectors: batches[0].vectors.map((_, at) => concatVectors(batches.map(({ vectors }) => vectors[at]))),
    lines: lines[0] && (concatVectors(lines as Vector[]) as { values: Float64Array }).values,
  };
}

/** The same rows in batches of at least this many bytes, but for the last. */
export async function* gathered(
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  leastBytes: number,
): AsyncIterable<Batch> {
  const held: Batch[] = [];
  let bytes = 0;
  for await (const batch of batches) {
    held.push(batch);
    bytes += batchBytes(batch);
    if (bytes < leastBytes) continue;
    bytes = 0;
    yield joinBatches(held.splice(0));
  }
  if (held.length > 0) yield joinBatches(held);
}

/** The same rows in memory of their own. */
export function copyOfBatch({ rowCount, vectors }: Batch): Batch {
  return { rowCount, vectors: vectors.map((vector) => concatVectors([vector, sliceVector(vector, 0, 0)])) };
}

/** One bit for each byte, set where the byte is zero or, with `isZero` false, where it is not. */
export function bitsOf(bytes: Uint8Array, isZero: boolean): Uint8Array {
  const bits = new Uint8Array((bytes.length + 7) >> 3);
  for (let row = 0; row < bytes.length; row++) bits[row >> 3] |= Number((bytes[row] === 0) === isZero) << (row & 7);
  return bits;
}

/** Times as 64-bit counts of a unit, as Arrow and DuckDB hold them. */
export function wholeTimes(times: Float64Array, nulls: Uint8Array | undefined, perMillisecond: bigint): BigInt64Array {
  const counts = new BigInt64Array(times.length);
  for (let row = 0; row < times.length; row++) if (!nulls?.[row]) counts[row] = BigInt(times[row]) * perMillisecond;
  return counts;
}
