import type { Outcome } from "../../../runtime/outcome.ts";
import type { Batch } from "../../../table/batch.ts";
import type { Rows } from "../../../table/query.ts";
import type { Reference } from "./references.ts";

export const SQL_LIMITS = {
  characters: 100_000,
  rows: 1_000_000,
  resultBytes: 256 << 20,
  /** DuckDB spills to disk beyond half of this. What it does not count, such as long strings, must fit the rest. */
  memoryBytes: 2 * 2 ** 30,
} as const;

/** A query's first message to the SQL process. Each further one is the `Relation`s for references that it has sent. */
export interface SqlTask {
  sql: string;
  take: number;
  scratchDirectory: string;
}

export type SqlReply =
  | { kind: "references"; references: Reference[] }
  | { kind: "batch"; batch: Batch }
  | { kind: "end"; outcome: Outcome<Omit<Rows, "batches">>; memoryBytes: number };
