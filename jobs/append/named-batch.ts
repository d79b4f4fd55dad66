import type { Batch } from "../../table/batch.ts";

/** Some rows of a request, with the names that it gives their columns. */
export interface NamedBatch {
  columns: readonly { name: string }[];
  batch: Batch;
}
