import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { type Batch, batchBytes, copyOfBatch, type TableStream } from "../../../table/batch.ts";
import type { Field } from "../../../table/schema.ts";
import type { StepContext } from "../step.ts";

/** A range's rows: in memory if they are few, or else in a Parquet scratch file whose columns are `c0`, `c1`, … */
export type Staged = { rowCount: number } & ({ path: string; batches?: never } | { batches: Batch[]; path?: never });

const MOST_HELD_BYTES = 1 << 18;

export async function writeStaged(
  schema: Field[],
  batches: Iterable<Batch> | AsyncIterable<Batch>,
  context: StepContext,
): Promise<Staged & { path: string }> {
  const { writeSegment } = await import("../../../storage/segments/writer.ts");
  const name = `staged-${randomUUID()}.parquet`;
  const fields = schema.map(({ dataType }, at) => ({ name: `c${at}`, dataType }));
  const { rowCount } = await writeSegment(context.scratchDirectory(), name, fields, batches);
  return { path: join(context.scratchDirectory(), name), rowCount };
}

export async function stage({ schema, batches }: TableStream, context: StepContext): Promise<Staged> {
  const iterator = batches[Symbol.asyncIterator]();
  const held: Batch[] = [];
  async function* all(): AsyncIterable<Batch> {
    yield* held;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  let [bytes, rowCount] = [0, 0];
  for (let next = await iterator.next(); !next.done; next = await iterator.next()) {
    bytes += batchBytes(next.value);
    rowCount += next.value.rowCount;
    // The reader fills the same memory with its next batch.
    held.push(bytes > MOST_HELD_BYTES ? next.value : copyOfBatch(next.value));
    if (bytes > MOST_HELD_BYTES) return writeStaged(schema, all(), context).finally(() => iterator.return?.());
  }
  return { batches: held, rowCount };
}
