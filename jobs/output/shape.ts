import { type Batch, constantVector, type TableStream } from "../../table/batch.ts";
import { conform, matchFields } from "../../table/conform.ts";
import { UserError } from "../../table/errors.ts";
import {
  checkIndexType,
  type Field,
  freeName,
  GENERATED,
  isDerived,
  isGenerated,
  positionOf,
} from "../../table/schema.ts";
import type { StepConfig } from "../job.ts";
import { pipelineOf } from "../steps/load.ts";
import type { HeldInput, HeldRange, StepContext } from "../steps/step.ts";

/** What becomes of a file's rows on their way to a table. Plain data. */
export interface Shape {
  declared: Field[];
  steps: StepConfig[];
  /** Columns to add after the steps, each with one value for the whole file. */
  constants: [name: string, value: string | null][];
  /** The columns of the table that the rows are appended to, without a generated INDEX. */
  target?: Field[];
  index?: string;
  /** With no `index`, use row numbers even if a column rises. */
  isNumbered: boolean;
  rejects: boolean;
  skipsCopies: boolean;
  /** INDEX values that an earlier pass found more than once. */
  repeats?: ArrayLike<bigint>;
}

/** The text columns that the file fills in the table that it is appended to. */
export function textColumnsOf({ target = [] }: Shape): string[] {
  return target.filter((field) => field.dataType === "STRING" && !isGenerated(field)).map(({ name }) => name);
}

function mapBatches({ batches }: TableStream, schema: Field[], map: (batch: Batch) => Batch): TableStream {
  async function* mapped(): AsyncIterable<Batch> {
    for await (const batch of batches) yield map(batch);
  }
  return { schema, batches: mapped() };
}

function conformed(input: TableStream, schema: Field[], context: StepContext): TableStream {
  return mapBatches(input, schema, (batch) => conform(batch, input.schema, schema, context.badRow));
}

function withDeclared(input: TableStream, declared: readonly Field[], context: StepContext): TableStream {
  if (declared.length === 0) return input;
  const byName = new Map(declared.map((field) => [field.name, field]));
  const names = new Set(input.schema.map(({ name }) => name));
  const missing = declared.filter(({ name }) => !names.has(name));
  for (const { name, nullable } of missing) if (!nullable) positionOf(input.schema, name);
  const present = input.schema.map((field) => {
    const own = byName.get(field.name);
    return own ? { ...own, properties: { ...field.properties, ...own.properties } } : field;
  });
  return conformed(input, [...present, ...missing], context);
}

function withConstants(input: TableStream, constants: Shape["constants"]): TableStream {
  const taken = new Set(input.schema.map(({ name }) => name));
  const added = constants.map(([wanted]): Field => {
    const name = freeName(wanted, taken);
    taken.add(name);
    return { name, dataType: "STRING", properties: { ...GENERATED } };
  });
  return mapBatches(input, [...input.schema, ...added], (batch) => ({
    ...batch,
    vectors: [...batch.vectors, ...constants.map(([, value]) => constantVector("STRING", value, batch.rowCount))],
  }));
}

/** A table that was begun without a derived time goes on without it, since its older rows would seem to have none. */
function withoutDerived(input: TableStream, target: readonly Field[]): TableStream {
  const names = new Set(target.map(({ name }) => name));
  const isKept = input.schema.map((field) => names.has(field.name) || !isDerived(field));
  if (!isKept.includes(false)) return input;
  const kept = <Each>(all: readonly Each[]): Each[] => all.filter((_, position) => isKept[position]);
  return mapBatches(input, kept(input.schema), (batch) => ({ ...batch, vectors: kept(batch.vectors) }));
}

/** The target's columns, and then the generated ones that it lacks. Those hold what would be lost, such as `OL`. */
function withGained(target: readonly Field[], schema: readonly Field[]): Field[] {
  const names = new Set(target.map(({ name }) => name));
  const gained = schema.filter((field) => isGenerated(field) && !names.has(field.name));
  return [...target, ...gained.map((field) => ({ ...field, nullable: true }))];
}

function withTarget(input: TableStream, target: Field[], context: StepContext): TableStream {
  try {
    matchFields(input.schema, target);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const fix =
      "A table's columns are fixed. Correct the file, or set table.onNewColumns to new-table to start a successor table.";
    throw new UserError({ ...error.fault, fix });
  }
  return conformed(input, target, context);
}

function withIndex(input: TableStream, index: string, context: StepContext): TableStream {
  const field = input.schema[positionOf(input.schema, index)];
  checkIndexType(field);
  return conformed(
    input,
    input.schema.map((other) => (other === field ? { ...field, nullable: false } : other)),
    context,
  );
}

/** The first half of `shapeStream`, for steps that hold their rows. */
export async function holdStream(
  input: TableStream,
  shape: Shape,
  context: StepContext,
): Promise<HeldRange | undefined> {
  return (await pipelineOf(shape))?.hold?.(withDeclared(input, shape.declared, context), context);
}

/** Applies declared columns, steps, added columns and the target's schema, in that order. */
export async function shapeStream(
  input: TableStream | HeldInput,
  shape: Shape,
  context: StepContext,
): Promise<TableStream> {
  const given = "ranges" in input ? input : withDeclared(input, shape.declared, context);
  const pipeline = await pipelineOf(shape);
  let stream = pipeline ? await pipeline.run(given, context) : (given as TableStream);
  if (shape.target) stream = withoutDerived(stream, shape.target);
  const target = shape.target && withGained(shape.target, stream.schema);
  if (shape.constants.length > 0) stream = withConstants(stream, shape.constants);
  if (target) return withTarget(stream, target, context);
  return shape.index === undefined ? stream : withIndex(stream, shape.index, context);
}

/** The columns that `shapeStream` makes of these, where there are no steps. No row passes, so no context is used. */
export async function schemaOf(schema: Field[], shape: Shape): Promise<Field[]> {
  async function* noBatches(): AsyncIterable<Batch> {}
  return (await shapeStream({ schema, batches: noBatches() }, shape, {} as StepContext)).schema;
}
