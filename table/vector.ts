// The shapes in which rows move through a job. batch.ts works on them.
import type { Field } from "./schema.ts";

interface Masked {
  /** One byte per row, not zero where the row is null. Absent when no row is. What `values` holds there is undefined. */
  nulls?: Uint8Array;
}

export interface StringVector extends Masked {
  dataType: "STRING";
  /** Valid UTF-8. Row `i` is `bytes[offsets[i] .. offsets[i + 1]]`. */
  bytes: Uint8Array;
  offsets: Int32Array;
}

export type FixedVector = Masked &
  (
    | { dataType: "BOOL"; values: Uint8Array }
    | { dataType: "INT32"; values: Int32Array }
    | { dataType: "INT64"; values: BigInt64Array }
    | { dataType: "FLOAT32"; values: Float32Array }
    | { dataType: "FLOAT64"; values: Float64Array }
    | { dataType: "TIMESTAMP"; values: Float64Array }
  );

/** The values of one column in one batch. Its arrays are exactly as long as the batch. */
export type Vector = FixedVector | StringVector;

/** One cell: BOOL as boolean, INT64 as bigint, TIMESTAMP as milliseconds since 1970 UTC. */
export type Value = boolean | number | bigint | string | null;

/** Some rows, column by column. Nobody changes a batch once it is handed on. */
export interface Batch {
  rowCount: number;
  vectors: Vector[];
  /** The line of the file that each row came from, where that is known. */
  lines?: Float64Array;
}

/** A table in motion: what a format yields and what a step maps. It can be read once. */
export interface TableStream {
  schema: Field[];
  batches: AsyncIterable<Batch>;
}
