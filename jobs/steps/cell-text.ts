import { cellWriter } from "../../storage/exports/cell-bytes.ts";
import { ByteSink } from "../../storage/segments/sink.ts";
import type { StringVector, Vector } from "../../table/batch.ts";

const sink = new ByteSink();

/** What `textVector` gives, made with no string per cell. */
export function cellText(vector: Vector): StringVector {
  if (vector.dataType === "STRING") return vector;
  const { values, nulls } = vector;
  const write = cellWriter(vector);
  const offsets = new Int32Array(values.length + 1);
  sink.length = 0;
  for (let row = 0; row < values.length; row++) {
    if (nulls === undefined || nulls[row] === 0) write(sink, row);
    offsets[row + 1] = sink.length;
  }
  return { dataType: "STRING", bytes: new Uint8Array(sink.written()), offsets, nulls };
}
