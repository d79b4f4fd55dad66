// Copies DuckDB's result chunks into batches, memory to memory.
import bindings from "@duckdb/node-bindings";
import { type Batch, fixedVector, type StringVector, type Vector } from "../../table/batch.ts";
import { UserError } from "../../table/errors.ts";
import type { DataType } from "../../table/schema.ts";
import { bytesOf, wordsOf } from "../segments/sink.ts";

// A string is 16 bytes: its length, then up to 12 bytes of text, or else 4 of them and a pointer to all.
const STRING_WORDS = 4;
const LONGEST_INLINE = 12;
// Strings this near are fetched as one span. The gap is less than a memory page, so it holds no unmapped memory.
const NEAR_BYTES = 2048;
const LATEST_MS = 8.64e15;

function nullsOf(vector: bindings.Vector, rowCount: number): Uint8Array | undefined {
  const valid = bindings.vector_get_validity(vector, Math.ceil(rowCount / 64) * 8) as Uint8Array | null;
  if (valid === null) return undefined;
  const nulls = new Uint8Array(rowCount);
  let any = 0;
  for (let row = 0; row < rowCount; row++) {
    nulls[row] = (~valid[row >> 3] >> (row & 7)) & 1;
    any |= nulls[row];
  }
  return any === 0 ? undefined : nulls;
}

function stringsOf(data: Uint8Array, rowCount: number, nulls?: Uint8Array): StringVector {
  const words = new Uint32Array(data.buffer, data.byteOffset, rowCount * STRING_WORDS);
  const offsets = new Int32Array(rowCount + 1);
  for (let row = 0; row < rowCount; row++) offsets[row + 1] = offsets[row] + (nulls?.[row] ? 0 : words[row * 4]);
  const bytes = new Uint8Array(offsets[rowCount]);
  // Each read through a pointer is a native call, so neighbouring strings are read in one.
  let span: Uint8Array = new Uint8Array(0);
  let spanStart = 0;
  let spanHigh = -1;
  for (let row = 0; row < rowCount; row++) {
    const length = offsets[row + 1] - offsets[row];
    if (length <= LONGEST_INLINE) {
      for (let at = 0, from = row * 16 + 4, out = offsets[row]; at < length; at++) bytes[out + at] = data[from + at];
      continue;
    }
    const address = words[row * 4 + 2];
    if (words[row * 4 + 3] !== spanHigh || address < spanStart || address + length > spanStart + span.length) {
      let [lowest, end] = [row, address + length];
      [spanStart, spanHigh] = [address, words[row * 4 + 3]];
      for (let next = row + 1; next < rowCount; next++) {
        if (offsets[next + 1] - offsets[next] <= LONGEST_INLINE) continue;
        const nextStart = words[next * 4 + 2];
        const nextEnd = nextStart + words[next * 4];
        if (words[next * 4 + 3] !== spanHigh || nextStart > end + NEAR_BYTES || nextEnd < spanStart - NEAR_BYTES) break;
        if (nextStart < spanStart) [lowest, spanStart] = [next, nextStart];
        end = Math.max(end, nextEnd);
      }
      const pointerAt = data.byteOffset + lowest * 16 + 8;
      span = bindings.get_data_from_pointer(data.buffer as ArrayBuffer, pointerAt, end - spanStart);
    }
    const from = address - spanStart;
    if (length > 64) bytes.set(span.subarray(from, from + length), offsets[row]);
    else for (let at = 0, out = offsets[row]; at < length; at++) bytes[out + at] = span[from + at];
  }
  return { dataType: "STRING", bytes, offsets, nulls };
}

function millisecondsOf(microseconds: Int32Array, rowCount: number, nulls?: Uint8Array): Float64Array {
  const values = new Float64Array(rowCount);
  for (let row = 0; row < rowCount; row++) {
    // 2^32 is 4,294,967 thousands and 296. Dividing the halves apart stays exact beyond 2^53 microseconds.
    const high = microseconds[row * 2 + 1];
    values[row] = high * 4_294_967 + Math.floor((high * 296 + (microseconds[row * 2] >>> 0)) / 1000);
    if (Math.abs(values[row]) > LATEST_MS && !nulls?.[row]) {
      throw new UserError({ problem: "The query gives an infinite time", fix: "Make it NULL, or cast it to VARCHAR." });
    }
  }
  return values;
}

function vectorOf(vector: bindings.Vector, dataType: DataType, rowCount: number): Vector {
  const nulls = nullsOf(vector, rowCount);
  if (dataType === "STRING") return stringsOf(bindings.vector_get_data(vector, rowCount * 16), rowCount, nulls);
  if (dataType === "TIMESTAMP") {
    const microseconds = wordsOf(bindings.vector_get_data(vector, rowCount * 8));
    return { dataType, values: millisecondsOf(microseconds, rowCount, nulls), nulls };
  }
  const copy = fixedVector(dataType, rowCount);
  bytesOf(copy.values).set(bindings.vector_get_data(vector, copy.values.byteLength));
  copy.nulls = nulls;
  return copy;
}

/** The chunk's columns must be stored as `dataTypes` are: see `STORED_AS`. */
export function batchOfChunk(chunk: bindings.DataChunk, dataTypes: readonly DataType[]): Batch {
  const rowCount = bindings.data_chunk_get_size(chunk);
  const vectors = dataTypes.map((type, at) => vectorOf(bindings.data_chunk_get_vector(chunk, at), type, rowCount));
  // The chunk's memory would otherwise wait for the garbage collector, which does not know its size.
  bindings.data_chunk_reset(chunk);
  return { rowCount, vectors };
}

const { Type } = bindings;

/** The DuckDB types whose memory a batch can copy. */
export const STORED_AS: ReadonlyMap<number, DataType> = new Map([
  [Type.BOOLEAN, "BOOL"],
  [Type.INTEGER, "INT32"],
  [Type.BIGINT, "INT64"],
  [Type.FLOAT, "FLOAT32"],
  [Type.DOUBLE, "FLOAT64"],
  [Type.VARCHAR, "STRING"],
  [Type.TIMESTAMP, "TIMESTAMP"],
  [Type.TIMESTAMP_TZ, "TIMESTAMP"],
]);
