import type { Batch, TableStream } from "../../table/batch.ts";
import { conform, matchFields } from "../../table/conform.ts";
import { UserError } from "../../table/errors.ts";
import { checkIndexType, type Field, isGenerated, positionOf, textFieldOf } from "../../table/schema.ts";
import { type Aliases, currentName, nameWithUnit, shiftBetween, unitOf } from "../../table/union/identity.ts";
import { unitInName } from "../../table/unit-in-name.ts";
import type { StepConfig } from "../job.ts";
import type { ColumnEdits } from "../options.ts";
import { pipelineOf } from "../steps/load.ts";
import type { HeldInput, HeldRange, StepContext } from "../steps/step.ts";
import { declaredByEdit, editedFields } from "./column-edits.ts";
import { type Constant, constantColumns } from "./constants.ts";
import { type Fit, fitToTarget, scaled, type TargetShape } from "./target.ts";

/** What becomes of a file's rows on their way to a table. Plain data. */
export interface Shape {
  declared: Field[];
  edits?: ColumnEdits;
  steps: StepConfig[];
  /** Columns to add after the steps, each with one value for the whole file. */
  constants: Constant[];
  /** Those that the steps name, to add before them. */
  forSteps?: Constant[];
  target?: TargetShape;
  /** The names that the columns of a new appending table get. */
  aliases?: Aliases;
  variables?: StepContext["variables"];
  index?: string;
  /** With no `index`, use row numbers even if a column rises. */
  isNumbered: boolean;
  rejects: boolean;
  skipsCopies: boolean;
  /** INDEX values that an earlier pass found more than once. */
  repeats?: ArrayLike<bigint>;
}

/** The text columns that the file fills in the table that it is appended to. */
export function textColumnsOf({ target }: Shape): string[] {
  const isText = (field: Field): boolean => field.dataType === "STRING" && !field.isEmpty && !isGenerated(field);
  return (target?.fields ?? []).filter(isText).map(({ name }) => name);
}

export function floatColumnsOf({ target }: Shape): string[] {
  return (target?.fields ?? []).filter(({ dataType }) => dataType === "FLOAT64").map(({ name }) => name);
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

/** The file's columns: declared, and then edited. */
function asEdited(input: TableStream, { declared, edits }: Shape, context: StepContext): TableStream {
  if (!edits) return withDeclared(input, declared, context);
  const typed = input.schema.flatMap(({ name }) => declaredByEdit(edits, name) ?? []);
  const { schema, batches } = withDeclared(input, [...declared, ...typed], context);
  return { ...input, schema: editedFields(edits, schema), batches };
}

function asRead(input: TableStream, shape: Shape, context: StepContext): TableStream {
  return withConstants(asEdited(input, shape, context), shape.forSteps);
}

function withConstants(input: TableStream, constants: readonly Constant[] = [], known?: readonly Field[]): TableStream {
  if (constants.length === 0) return input;
  const added = constantColumns(input.schema, constants, known);
  return mapBatches(input, [...input.schema, ...added.map(({ field }) => field)], (batch) => ({
    ...batch,
    vectors: [...batch.vectors, ...added.map(({ vector }) => vector(batch.rowCount))],
  }));
}

/** A constant that has come through the steps is not added again. */
function constantsAfter({ schema }: TableStream, { constants, forSteps = [] }: Shape): Constant[] {
  const isNamed = (name: string, among: readonly { name: string }[]): boolean =>
    among.some((each) => each.name === name);
  return constants.filter(({ name }) => !(isNamed(name, forSteps) && isNamed(name, schema)));
}

function fitted(input: TableStream, { renamed, shifts }: Fit): TableStream {
  const kept = [...renamed.keys()].filter((position) => renamed[position]);
  const schema = renamed.filter((field) => field !== undefined);
  return mapBatches(input, schema, (batch) => ({
    ...batch,
    vectors: kept.map((position) => scaled(batch.vectors[position], shifts[position])),
  }));
}

function withTarget(input: TableStream, shape: Shape, target: TargetShape, context: StepContext): TableStream {
  const fit = fitToTarget(input.schema, target);
  const own = fitted(input, fit);
  const stream = withConstants(own, constantsAfter(input, shape), target.fields);
  const added = new Map(stream.schema.slice(own.schema.length).map((field) => [field.name, field]));
  const names = new Set(fit.fields.map(({ name }) => name));
  const isGained = ({ name, properties }: Field): boolean =>
    !names.has(name) && (target.gains || "textOf" in properties);
  const fields = [
    ...fit.fields.map((field) => (field.isEmpty ? (added.get(field.name) ?? field) : field)),
    ...stream.schema.filter(isGained),
  ];
  try {
    matchFields(stream.schema, fields);
  } catch (error) {
    if (!(error instanceof UserError) || target.gains) throw error;
    const fix =
      "Set table.onNewColumns to add, or to new-table to start a successor table. If a column was renamed, list it in table.aliases.";
    throw new UserError({ ...error.fault, fix });
  }
  return conformed(stream, fields, context);
}

/** An appending table has the new names, even if a file with the old ones starts it. */
function withAliases(input: TableStream, aliases: Aliases): TableStream {
  const taken = new Set(input.schema.map(({ name }) => name));
  const newNames = new Map<string, string>();
  const schema = input.schema.map((field) => {
    const owner = newNames.get(field.properties.textOf);
    if (owner !== undefined) return textFieldOf(owner);
    const name = currentName(field.name, aliases);
    if (taken.has(name)) return field;
    const unit = unitOf(field);
    // The new name may state another unit than these values have.
    const stated = unit !== undefined && shiftBetween(unit, unitInName(name)) !== 0 ? nameWithUnit(name, unit) : name;
    taken.add(name);
    newNames.set(field.name, stated);
    return { ...field, name: stated };
  });
  return { ...input, schema };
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
  return (await pipelineOf(shape))?.hold?.(asRead(input, shape, context), context);
}

/** Applies declared columns, edits, steps, added columns and the target's schema, in that order. */
export async function shapeStream(
  input: TableStream | HeldInput,
  shape: Shape,
  context: StepContext,
): Promise<TableStream> {
  const given = "ranges" in input ? input : asRead(input, shape, context);
  const pipeline = await pipelineOf(shape);
  let stream = pipeline ? await pipeline.run(given, context) : (given as TableStream);
  if (shape.target) return withTarget(stream, shape, shape.target, context);
  if (shape.aliases) stream = withAliases(stream, shape.aliases);
  stream = withConstants(stream, constantsAfter(stream, shape));
  return shape.index === undefined ? stream : withIndex(stream, shape.index, context);
}

/** Whether an alias, or the table's own spelling or unit, gives any of these columns another name. */
export function renamesAny(schema: readonly Field[], { target, aliases = {} }: Shape): boolean {
  if (!target) return schema.some(({ name }) => currentName(name, aliases) !== name);
  return fitToTarget(schema, target).renamed.some((field, at) => field && field.name !== schema[at].name);
}

/** The columns that `shapeStream` makes of these, where there are no steps. No row passes, so no context is used. */
export async function schemaOf(schema: Field[], shape: Shape): Promise<Field[]> {
  async function* noBatches(): AsyncIterable<Batch> {}
  return (await shapeStream({ schema, batches: noBatches() }, shape, {} as StepContext)).schema;
}
