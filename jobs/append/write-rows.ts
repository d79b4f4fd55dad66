import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { IndexWatch, rowNumberBounds } from "../../storage/rows/index-watch.ts";
import { SegmentWriter } from "../../storage/segments/writer.ts";
import { type Batch, batchRowsFor, type FixedVector, sliceBatch } from "../../table/batch.ts";
import { conform } from "../../table/conform.ts";
import { counted, describeProblem, type Fault, UserError } from "../../table/errors.ts";
import { formatValue } from "../../table/format.ts";
import { type Column, type Field, fieldOf, indexPosition, isRowNumber } from "../../table/schema.ts";
import type { Segment } from "../../table/stored.ts";
import { ByteSource } from "../formats/byte-source.ts";
import { findRepeats, KeyLog } from "../output/repeats.ts";
import { jsonBatches } from "./json.ts";
import type { NamedBatch } from "./named-batch.ts";

/** Looking for repeats in an INDEX that does not rise takes 8 bytes a row. */
const MOST_ROWS = 100_000_000;

export interface AppendTask {
  format: "json" | "arrow";
  /** The request's bytes, or the path of a file that holds them. */
  body: Uint8Array | string;
  columns: Column[];
  /** The segments folder. */
  directory: string;
  segmentName: string;
  /** It may not exist yet. */
  scratchDirectory: string;
}

function sourceOf(body: AppendTask["body"]): ByteSource {
  return new ByteSource(
    typeof body === "string" ? { path: body, size: statSync(body).size } : { bytes: body, size: body.length },
  );
}

function badRow(fault: Fault, row: number): UserError {
  const fix = fault.value === undefined ? "Only a NULLABLE column takes null." : fault.fix;
  return new UserError({ problem: `Row ${row}, ${describeProblem(fault).slice(0, -1)}`, fix });
}

function* conformed(batches: Iterable<NamedBatch>, fields: readonly Field[], generated?: string): Generator<Batch> {
  let done = 0;
  for (const { columns, batch } of batches) {
    if (columns.some(({ name }) => name === generated)) {
      throw new UserError({ column: generated, problem: "Tabledrop numbers this INDEX itself", fix: "Leave it out." });
    }
    if (done + batch.rowCount > MOST_ROWS) {
      const problem = `One append takes at most ${counted(MOST_ROWS, "row")}`;
      throw new UserError({ kind: "too-large", problem, fix: "Send the rows in several requests." });
    }
    let start = 0;
    do {
      const slice = sliceBatch(batch, start, Math.min(batch.rowCount, start + batchRowsFor(fields.length)));
      yield conform(slice, columns, fields, (fault, row) => {
        throw badRow(fault, done + row + 1);
      });
      start += slice.rowCount;
      done += slice.rowCount;
    } while (start < batch.rowCount);
  }
}

async function refuseRepeats({ columns, scratchDirectory }: AppendTask, batches: AsyncIterable<Batch>): Promise<void> {
  const position = indexPosition(columns);
  const { name, dataType } = columns[position];
  const log = new KeyLog(() => {
    mkdirSync(scratchDirectory, { recursive: true });
    return join(scratchDirectory, "keys");
  });
  for await (const { vectors } of batches) log.add(vectors[position] as FixedVector);
  const repeats = await findRepeats([log.keys]);
  if (repeats.length === 0) return;
  throw new UserError({
    kind: "conflict",
    column: name,
    value: formatValue(dataType === "INT64" ? repeats[0] : Number(repeats[0]), dataType) as string,
    problem: "is in the INDEX more than once in this request",
    fix: `Give each row its own value.${dataType === "TIMESTAMP" ? " Times are cut to the millisecond." : ""}`,
  });
}

/** Turns the body of an append into one synced segment, or none if it has no rows. It leaves no file if it throws. */
export async function writeRows(
  task: AppendTask,
  checkWanted: () => void,
): Promise<{ segments: Segment[]; endOfData: boolean }> {
  const { columns } = task;
  const position = indexPosition(columns);
  const generated = isRowNumber(columns[position]) ? columns[position].name : undefined;
  const fields = columns.filter(({ name }) => name !== generated).map(fieldOf);
  const writer = new SegmentWriter(task.directory, task.segmentName, fields);
  const watch = new IndexWatch(position);
  let [rowCount, endOfData] = [0, false];
  const close = (): void => {
    endOfData = true;
  };

  async function* batches(): AsyncGenerator<Batch> {
    const decode = task.format === "json" ? jsonBatches : (await import("./arrow.ts")).arrowBatches;
    const body = sourceOf(task.body);
    try {
      for (const batch of conformed(decode(body, fields, close), fields, generated)) {
        checkWanted();
        yield batch;
      }
    } finally {
      body.close();
    }
  }

  try {
    for await (const batch of batches()) {
      if (generated === undefined) watch.add(batch);
      await writer.write(batch);
      rowCount += batch.rowCount;
    }
    if (rowCount === 0) return { segments: [], endOfData };
    // An INDEX that rises cannot repeat a value, and most do. Only the others are read again, to collect their keys.
    if (!watch.rises) await refuseRepeats(task, batches());
    const index = generated === undefined ? watch.bounds : rowNumberBounds(rowCount);
    return { segments: [{ ...(await writer.finish(generated)), index }], endOfData };
  } catch (error) {
    await writer.abort();
    throw error;
  }
}
