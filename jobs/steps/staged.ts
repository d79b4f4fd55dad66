// Importing this module loads DuckDB.
import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { Database, type Session } from "../../storage/query/database.ts";
import { sqlText } from "../../storage/query/sql-text.ts";
import { SegmentWriter } from "../../storage/segments/writer.ts";
import { type Batch, batchBytes, concatVectors } from "../../table/batch.ts";
import type { DataType } from "../../table/schema.ts";
import { BATCH_BYTES } from "./cells.ts";
import type { StepContext } from "./step.ts";

const LEAST_MEMORY_BYTES = 128_000_000;
// DuckDB holds buffers for every column that it reads, and cannot spill those.
const MEMORY_BYTES_PER_COLUMN = 400_000;

/** Rows in a scratch file, with a DuckDB that can reach nothing else. */
export interface Staged {
  database: Database;
  session: Session;
  /** SQL that reads the rows. Their columns are `c0`, `c1`, …, and `file_row_number` gives their order. */
  rows: string;
  rowCount: number;
  close(): Promise<void>;
}

export async function stage(
  dataTypes: DataType[],
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  context: StepContext,
): Promise<Staged> {
  const name = `staged-${randomUUID()}.parquet`;
  const path = join(context.scratchDirectory(), name);
  const fields = dataTypes.map((dataType, at) => ({ name: `c${at}`, dataType }));
  const writer = new SegmentWriter(context.scratchDirectory(), name, fields);
  try {
    for await (const batch of batches) {
      await writer.write(batch);
      // The compressor's buffers are freed only when the event loop turns.
      await setImmediate();
    }
    const { rowCount } = await writer.finish();
    const memoryBytes = Math.max(LEAST_MEMORY_BYTES, dataTypes.length * MEMORY_BYTES_PER_COLUMN);
    const database = await Database.open({ scratchDirectory: `${path}.spill`, files: [path], memoryBytes });
    const session = await database.session();
    const close = async (): Promise<void> => {
      session.close();
      database.close();
      await rm(path, { force: true });
    };
    return { database, session, rows: `read_parquet(${sqlText(path)}, hive_partitioning = false)`, rowCount, close };
  } catch (error) {
    await writer.abort();
    throw error;
  }
}

/** A query's result in batches of the usual size. DuckDB's own are too small to work on quickly. */
export async function* resultOf(session: Session, sql: string): AsyncIterable<Batch> {
  let pieces: Batch[] = [];
  let bytes = 0;
  const joined = (): Batch => ({
    rowCount: pieces.reduce((sum, { rowCount }) => sum + rowCount, 0),
    vectors: pieces[0].vectors.map((_, at) => concatVectors(pieces.map(({ vectors }) => vectors[at]))),
  });
  for await (const piece of session.stream(sql)) {
    pieces.push(piece);
    bytes += batchBytes(piece);
    if (bytes < BATCH_BYTES) continue;
    const batch = joined();
    [pieces, bytes] = [[], 0];
    yield batch;
  }
  if (pieces.length > 0) yield joined();
}
