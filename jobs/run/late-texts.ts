// A column's first odd cell may come on the last line of a large file. The rows that were written are right, so each
// segment only gets the column `NAME (text)` added, and the file is not read again.
import type { SparseColumn } from "../../storage/segments/amend.ts";
import type { Field } from "../../table/schema.ts";
import { renamesAny, type Shape, schemaOf } from "../output/shape.ts";
import type { WrittenRange } from "../output/write-range.ts";
import { outputColumnsOf } from "../values/output-columns.ts";
import type { Plan } from "../values/plan.ts";
import type { JobContext } from "./context.ts";
import type { PlacedResult } from "./ranges.ts";

function withSchema(written: WrittenRange, schema: Field[], added: readonly SparseColumn[]): WrittenRange {
  const positions = new Map(schema.map(({ name }, position) => [name, position]));
  const moved = (position: number): number => positions.get(written.schema[position].name) as number;
  const hasNulls = schema.map(() => true);
  for (const [position, own] of written.hasNulls.entries()) hasNulls[moved(position)] = own;
  for (const { name, rows } of added) hasNulls[positions.get(name) as number] = rows.length < written.rowCount;
  const indexes = Object.entries(written.indexes).map(([position, bounds]) => [moved(Number(position)), bounds]);
  return { ...written, schema, hasNulls, indexes: Object.fromEntries(indexes) };
}

/** Steps, and bad rows that are found after the reader, would move the rows that the texts belong to. */
function canBeAmended({ written, summary }: PlacedResult): boolean {
  return summary?.lateTexts !== undefined && written?.rowCount === summary.evidence.rowCount;
}

/** The results as the `wanted` plan would have given them, or undefined if the file must be read again for that. */
export async function withLateTexts(
  job: JobContext,
  shape: Shape,
  results: readonly PlacedResult[],
  [used, wanted]: [Plan, Plan],
): Promise<PlacedResult[] | undefined> {
  const { output } = job.request;
  if (output.kind !== "segments" || shape.steps.length > 0 || shape.edits || !results.every(canBeAmended))
    return undefined;
  const outputs = outputColumnsOf(wanted);
  const fields = outputs.map(({ field }) => field);
  // The texts are added under the names that the file has for its columns.
  if (renamesAny(fields, shape)) return undefined;
  const schema = await schemaOf(fields, shape);
  const names = schema.map(({ name }) => name);
  const late = outputs.filter(({ content, position }) => content === "oddCells" && !used.columns[position].hasOddCells);
  const amending = results.map(async (result): Promise<PlacedResult> => {
    const added = late.map(({ field, position }) => ({
      name: field.name,
      ...(result.summary?.lateTexts?.[position] ?? { rows: [], texts: [] }),
    }));
    const written = withSchema(result.written as WrittenRange, schema, added);
    written.segment &&= await job.pool.tasks.putTextColumns(output.directory, written.segment, names, added);
    return { ...result, written };
  });
  // Every task must have stopped before an error goes up, or it would write files after they were cleared away.
  await Promise.allSettled(amending);
  return Promise.all(amending);
}
