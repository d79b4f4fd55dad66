import type { Batch } from "../../table/batch.ts";
import type { DataType } from "../../table/schema.ts";
import { resultOf, stage } from "./staged.ts";
import type { StepContext } from "./step.ts";
import type { Cells } from "./stream-cells.ts";

/** Sorts by ID, stably, on disk if need be. */
export async function* sortCells(
  unsorted: Iterable<Batch>,
  idType: DataType,
  valueType: DataType,
  context: StepContext,
): AsyncIterable<Cells> {
  let hasLines = true;
  function* withLines(): Iterable<Batch> {
    for (const { rowCount, vectors, lines } of unsorted) {
      hasLines &&= lines !== undefined;
      yield { rowCount, vectors: [...vectors, { dataType: "FLOAT64", values: lines ?? new Float64Array(rowCount) }] };
    }
  }
  const { session, rows, close } = await stage([idType, "INT32", valueType, "FLOAT64"], withLines(), context);
  try {
    const sql = `SELECT c0, c1, c2, c3 FROM ${rows} ORDER BY c0 NULLS LAST, file_row_number`;
    for await (const { rowCount, vectors } of resultOf(session, sql)) {
      const lines = hasLines ? (vectors[3] as { values: Float64Array }).values : undefined;
      yield { rowCount, vectors: vectors.slice(0, 3), lines } as Cells;
    }
  } finally {
    await close();
  }
}
