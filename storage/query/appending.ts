// Copies batches into a DuckDB table, memory to memory. chunks.ts does the opposite.
import { DuckDBDataChunk } from "@duckdb/node-api";
import bindings from "@duckdb/node-bindings";
import { type Batch, bitsOf, sliceBatch, type Vector, wholeTimes } from "../../table/batch.ts";
import type { Session } from "./database.ts";

const CHUNK_ROWS = 2048;

function fill(target: bindings.Vector, vector: Vector, rowCount: number): void {
  const { nulls } = vector;
  if (nulls) {
    const valid = bitsOf(nulls, true);
    bindings.vector_ensure_validity_writable(target);
    bindings.copy_data_to_vector_validity(target, 0, valid.buffer as ArrayBuffer, 0, valid.length);
  }
  if (vector.dataType === "STRING") {
    const { bytes, offsets } = vector;
    for (let row = 0; row < rowCount; row++) {
      if (!nulls?.[row])
        bindings.vector_assign_string_element_len(target, row, bytes.subarray(offsets[row], offsets[row + 1]));
    }
    return;
  }
  const values = vector.dataType === "TIMESTAMP" ? wholeTimes(vector.values, nulls, 1000n) : vector.values;
  bindings.copy_data_to_vector(target, 0, values.buffer as ArrayBuffer, values.byteOffset, values.byteLength);
}

/** Gives a function that adds a batch of its types to one of the session's temporary tables, in the open transaction. */
export async function appenderOf({ connection }: Session, table: string): Promise<(batch: Batch) => void> {
  const appender = await connection.createAppender(table, "main", "temp");
  const chunk = DuckDBDataChunk.create(
    Array.from({ length: appender.columnCount }, (_, at) => appender.columnType(at)),
  );
  return (batch) => {
    for (let start = 0; start < batch.rowCount; start += CHUNK_ROWS) {
      const { rowCount, vectors } = sliceBatch(batch, start, Math.min(batch.rowCount, start + CHUNK_ROWS));
      chunk.reset();
      chunk.rowCount = rowCount;
      for (const [at, vector] of vectors.entries())
        fill(bindings.data_chunk_get_vector(chunk.chunk, at), vector, rowCount);
      appender.appendDataChunk(chunk);
    }
    appender.flushSync();
  };
}
