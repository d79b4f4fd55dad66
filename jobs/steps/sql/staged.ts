import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { TableStream } from "../../../table/batch.ts";
import type { StepContext } from "../step.ts";

/** Rows in a Parquet scratch file, whose columns are `c0`, `c1`, … */
export interface Staged {
  path: string;
  rowCount: number;
}

export async function stage({ schema, batches }: TableStream, context: StepContext): Promise<Staged> {
  const { writeSegment } = await import("../../../storage/segments/writer.ts");
  const name = `staged-${randomUUID()}.parquet`;
  const fields = schema.map(({ dataType }, at) => ({ name: `c${at}`, dataType }));
  const { rowCount } = await writeSegment(context.scratchDirectory(), name, fields, batches);
  return { path: join(context.scratchDirectory(), name), rowCount };
}
