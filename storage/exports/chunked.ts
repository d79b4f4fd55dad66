import { setImmediate } from "node:timers/promises";
import type { Batch } from "../../table/batch.ts";
import type { Rows } from "../../table/query.ts";
import type { ByteSink } from "../segments/sink.ts";
import type { CellWriter } from "./cell-bytes.ts";

const CHUNK_BYTES = 1 << 18;

/** Yields what `sink` holds and the text of every row, in chunks, and lets other work run between them. */
export async function* chunked(
  sink: ByteSink,
  { batches }: Rows,
  rowWriter: (batch: Batch) => CellWriter,
): AsyncGenerator<Uint8Array> {
  for await (const batch of batches) {
    const writeRow = rowWriter(batch);
    for (let row = 0; row < batch.rowCount; ) {
      row = fill(sink, writeRow, row, batch.rowCount);
      if (sink.length < CHUNK_BYTES) break;
      yield sink.written().slice();
      sink.length = 0;
      await setImmediate();
    }
  }
  if (sink.length > 0) yield sink.written();
}

function fill(sink: ByteSink, writeRow: CellWriter, start: number, end: number): number {
  let row = start;
  while (row < end && sink.length < CHUNK_BYTES) writeRow(sink, row++);
  return row;
}
