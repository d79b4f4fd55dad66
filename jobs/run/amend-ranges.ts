// A column's first odd cell, or its first fraction, may come on the last line of a large file. The other columns were
// written right, so each segment gets a column `NAME (text)` added or one column widened, and the file is not read again.
import type { SparseColumn } from "../../storage/segments/amend.ts";
import { type Field, INDEX_TYPES } from "../../table/schema.ts";
import { renamesAny, type Shape, schemaOf } from "../output/shape.ts";
import type { WrittenRange } from "../output/write-range.ts";
import { outputColumnsOf } from "../values/output-columns.ts";
import type { Plan } from "../values/plan.ts";
import type { RangeSummary } from "../values/table-reader.ts";
import { conversionOf } from "../values/types/column-type.ts";
import { gainsFractions, readsAlike } from "../values/types/type-rules.ts";
import type { JobContext } from "./context.ts";
import type { PlacedResult } from "./ranges.ts";

function withSchema(written: WrittenRange, schema: Field[], added: readonly SparseColumn[]): WrittenRange {
  const positions = new Map(schema.map(({ name }, position) => [name, position]));
  const moved = (position: number): number => positions.get(written.schema[position].name) as number;
  const hasNulls = schema.map(() => true);
  for (const [position, own] of written.hasNulls.entries()) hasNulls[moved(position)] = own;
  for (const { name, rows } of added) hasNulls[positions.get(name) as number] = rows.length < written.rowCount;
  const indexes = Object.entries(written.indexes)
    .map(([position, bounds]) => [moved(Number(position)), bounds] as const)
    .filter(([position]) => INDEX_TYPES.includes(schema[position].dataType));
  return { ...written, schema, hasNulls, indexes: Object.fromEntries(indexes) };
}

/** Steps would move the rows that the late cells belong to. */
export function isAmendable({ request }: JobContext, { steps, edits }: Shape): boolean {
  return request.output.kind === "segments" && steps.length === 0 && !edits;
}

/** So would bad rows that are found after the reader. */
function hasAllRows({ written, summary }: PlacedResult): boolean {
  return summary?.lateTexts !== undefined && written?.rowCount === summary.evidence.rowCount;
}

/** Whether a range's integers and fractions are the numbers that the `wanted` plan would read at these positions. */
function canBeWidened(
  { summary, fractions }: PlacedResult,
  positions: number[],
  [used, wanted]: [Plan, Plan],
): boolean {
  const { evidence, negativeZeros } = summary as RangeSummary;
  const isRight = (position: number): boolean => {
    const traits = evidence.traits[position];
    const own = conversionOf(used.columns[position], traits, used.rules, used.shown);
    return readsAlike(own, wanted.columns[position].conversion, traits) && !negativeZeros.includes(position);
  };
  return positions.every(isRight) && Object.keys(fractions).every((position) => positions.includes(Number(position)));
}

/** The results as the `wanted` plan would have given them, or undefined if the file must be read again for that. */
export async function amendRanges(
  job: JobContext,
  shape: Shape,
  results: readonly PlacedResult[],
  [used, wanted]: [Plan, Plan],
  keptFractions: boolean,
): Promise<PlacedResult[] | undefined> {
  const { directory } = job.request.output as { directory: string };
  const outputs = outputColumnsOf(wanted);
  const fields = outputs.map(({ field }) => field);
  // The columns are found and added under the names that the file has for them.
  if (!results.every(hasAllRows) || renamesAny(fields, shape)) return undefined;
  const late = outputs.filter(({ content, position }) => content === "oddCells" && !used.columns[position].hasOddCells);
  const widened = outputs.filter(
    ({ content, position }) =>
      content === "values" && gainsFractions(used.columns[position].conversion, wanted.columns[position].conversion),
  );
  const positions = widened.map(({ position }) => position);
  if (positions.length > 0 && !keptFractions) return undefined;
  if (!results.every((result) => canBeWidened(result, positions, [used, wanted]))) return undefined;
  const schema = await schemaOf(fields, shape);
  const names = schema.map(({ name }) => name);
  const amending = results.map(async (result): Promise<PlacedResult> => {
    const { tasks } = job.pool;
    const floats = widened.map(({ field, position }) => ({ name: field.name, fractions: result.fractions[position] }));
    const added = late.map(({ field, position }) => ({
      name: field.name,
      ...(result.summary?.lateTexts?.[position] ?? { rows: [], texts: [] }),
    }));
    const written = withSchema(result.written as WrittenRange, schema, added);
    if (floats.length > 0)
      written.segment &&= await tasks.widenColumns(directory, written.segment, job.newOutput(shape).name, floats);
    if (added.length > 0) written.segment &&= await tasks.putTextColumns(directory, written.segment, names, added);
    return { ...result, written };
  });
  // Every task must have stopped before an error goes up, or it would write files after they were cleared away.
  await Promise.allSettled(amending);
  return Promise.all(amending);
}
