import { type CellWriter, cellWriter } from "../../storage/exports/cell-bytes.ts";
import { ByteSink } from "../../storage/segments/sink.ts";
import type { StringVector, Vector } from "../../table/batch.ts";
import { convertVector } from "../../table/conform.ts";
import type { DataType } from "../../table/schema.ts";

const sink = new ByteSink();

/** A column of what `write` gives for each row that is not null. */
export function writtenText(rowCount: number, write: CellWriter, nulls?: Uint8Array): StringVector {
  const offsets = new Int32Array(rowCount + 1);
  sink.length = 0;
  for (let row = 0; row < rowCount; row++) {
    if (nulls === undefined || nulls[row] === 0) write(sink, row);
    offsets[row + 1] = sink.length;
  }
  return { dataType: "STRING", bytes: new Uint8Array(sink.written()), offsets, nulls };
}

/** What `textVector` gives, made with no string per cell. */
export function cellText(vector: Vector): StringVector {
  return vector.dataType === "STRING" ? vector : writtenText(vector.values.length, cellWriter(vector), vector.nulls);
}

/** The vector in a type that holds every value of its own. */
export function widened(vector: Vector, dataType: DataType): Vector {
  if (dataType === "STRING") return cellText(vector);
  return convertVector(vector, dataType, () => {
    throw new Error(`${dataType} does not hold every ${vector.dataType}.`);
  });
}
