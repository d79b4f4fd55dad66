import { z } from "zod";
import { type Batch, type StringVector, type TableStream, type Vector, vectorOf } from "../../table/batch.ts";
import { conform } from "../../table/conform.ts";
import { quote, UserError } from "../../table/errors.ts";
import { type Field, NUMERIC_TYPES, positionOf } from "../../table/schema.ts";
import { Zone } from "../../table/zone.ts";
import { declaredFields } from "../declared.ts";
import { type ColumnList, columnList, readOptions } from "../options.ts";
import { entriesOf, type OrderedMap, orderedMap } from "./ordered-map.ts";
import { columnName } from "./select-columns.ts";
import {
  defineHoldingStep,
  type Flow,
  type HeldRows,
  type RunContext,
  type StepContext,
  type StreamOrigin,
} from "./step.ts";
import { assemble } from "./stream-to-table/assemble.ts";
import { FieldNumbers, numberRows } from "./stream-to-table/field-numbers.ts";
import { PackedCells, type Runs } from "./stream-to-table/runs.ts";
import { BlockWriter, readBlock, type StoredBlock, sortedRuns, unsortedRuns } from "./stream-to-table/sort-cells.ts";
import {
  addShown,
  examine,
  inferFields,
  nothingShown,
  type Shown,
  type SpelledField,
} from "./stream-to-table/spelling.ts";
import { STREAM_COLUMNS, tableToStream, valuesMark } from "./table-to-stream.ts";

export type WrittenColumns = OrderedMap<ColumnList[string]>;

const streamOptions = z.strictObject({
  id: columnName.optional().describe("The column of IDs. Default: `ID`, or the earlier `table-to-stream`'s `idName`."),
  field: columnName.default(STREAM_COLUMNS.field).describe("The column of field names."),
  value: columnName.default(STREAM_COLUMNS.value).describe("The column of values."),
  sort: z.boolean().default(true).describe("Sorts by ID. If false, only adjacent rows of an ID form a record."),
  zeroForMissing: z.boolean().default(false).describe("Makes a missing number 0 instead of null."),
  includeId: z.boolean().optional().describe("Puts the ID first. Default: true, unless `table-to-stream` made it up."),
  schema: z
    .union([
      z.string(),
      orderedMap(columnList),
      z.strictObject({ file: z.string().min(1).describe("A YAML or JSON file that holds a column list.") }),
      z.strictObject({ table: z.string().min(1).describe("A stored table's name or id.") }),
    ])
    .optional()
    .describe(
      "The fields: a column list, a name from `schemas`, `{file: …}`, `{table: …}`, or `input` for what entered the earlier `table-to-stream`. By default they are inferred.",
    ),
  spelling: readOptions
    .pick({ decimal: true, dateOrder: true, timeZone: true })
    .optional()
    .describe("How the values' text is written. In a routine's first step, the default is what `read` says."),
});

type Options = z.output<typeof streamOptions>;

function declaredBy(schema: Options["schema"], origin: StreamOrigin | undefined): Field[] | undefined {
  if (schema === undefined) return undefined;
  if (schema === "input") return (origin as StreamOrigin).schema.filter(({ name }) => name !== origin?.idColumn);
  return entriesOf(schema as WrittenColumns).flatMap(([name, declared]) => declaredFields({ [name]: declared }));
}

function hasMadeUpIds({ id }: Options, origin: StreamOrigin<unknown> | undefined): boolean {
  return origin !== undefined && origin.idColumn === undefined && (id ?? origin.idName) === origin.idName;
}

/** Wider records take too much memory to be built in several threads, so the first partition has them all. */
const MOST_PARTITIONED_FIELDS = 500;

/** One range of a stream. Its cells number their fields by `names`. */
interface HeldCells {
  names: string[];
  shown: Shown[];
  blocks: StoredBlock[];
}

/** The positions of the ID, the field and the value. */
function inputsOf(schema: Field[], { id, field, value }: Options, origin: StreamOrigin | undefined): number[] {
  return [id ?? origin?.idName ?? STREAM_COLUMNS.id, field, value].map((name) => positionOf(schema, name));
}

async function hold(input: TableStream, options: Options, context: RunContext): Promise<HeldCells> {
  const origin = context.origins.at(-1);
  const [id, field, value] = inputsOf(input.schema, options, origin);
  const declared = declaredBy(options.schema, origin);
  const numbers = new FieldNumbers(declared?.map(({ name }) => name));
  const shown: Shown[] = [];
  const writer = new BlockWriter(options.sort, context);
  for await (const batch of input.batches) {
    if (batch.rowCount === 0) continue;
    const fields = numberRows(batch, field, options.field, numbers, context);
    const values = batch.vectors[value];
    if (!declared && values.dataType === "STRING") examine(shown, numbers.names, fields, values);
    writer.add(batch.vectors[id], fields, values, batch.lines);
  }
  return { names: numbers.names, shown, blocks: writer.finish() };
}

/** Gives the fields of all the ranges one numbering, and reads the cells back so that those of an ID come together. */
function arrange(
  { ranges, partition }: HeldRows<HeldCells>,
  sorts: boolean,
): Omit<HeldCells, "blocks"> & { runs: Iterable<Runs[]> } {
  const all = new FieldNumbers();
  const shown: Shown[] = [];
  const blocks = ranges.flatMap(({ held, lineShift }) => {
    const numbers = all.numbersOf(vectorOf("STRING", held.names) as StringVector);
    while (shown.length < all.names.length) shown.push(nothingShown());
    for (const [at, own] of held.shown.entries()) addShown(shown[numbers[at]], own);
    return held.blocks.map((block) => ({ ...block, numbers, lineShift }));
  });
  const read = (at: number): Runs => {
    const { numbers, lineShift } = blocks[at];
    const runs = readBlock(blocks[at]);
    new PackedCells(runs.vectors[1]).renumber(numbers, lineShift);
    return runs;
  };
  const count = all.names.length > MOST_PARTITIONED_FIELDS ? 1 : partition.count;
  const runs = sorts ? sortedRuns(blocks, read, { at: partition.at, count }) : unsortedRuns(blocks, read);
  return { names: all.names, shown, runs };
}

async function fieldsOf(
  { names, shown }: Omit<HeldCells, "blocks">,
  value: Field,
  declared: Field[] | undefined,
  { spelling = {} }: Options,
  context: RunContext,
): Promise<SpelledField[]> {
  const given = { ...spelling, zone: spelling.timeZone ? Zone.named(spelling.timeZone) : undefined };
  if (!declared && value.dataType === "STRING") return inferFields(names, shown, given, context);
  const fields = declared ?? names.map((name): Field => ({ name, dataType: value.dataType, properties: {} }));
  return fields.map((field) => ({ ...given, field }));
}

/** An odd cell is not missing, and stays null. */
function zeroed(vector: Vector, oddTexts: Vector | undefined): Vector {
  if (!vector.nulls || vector.dataType === "STRING" || !NUMERIC_TYPES.includes(vector.dataType)) return vector;
  const values = vector.values.slice();
  const zero = vector.dataType === "INT64" ? 0n : 0;
  for (let row = 0; row < values.length; row++) if (vector.nulls[row] !== 0) values[row] = zero;
  const nulls = oddTexts && vector.nulls.map((isNull, row) => (oddTexts.nulls?.[row] ? 0 : isNull));
  return { dataType: vector.dataType, values, nulls } as Vector;
}

/** `idAt` is where the ID goes among the columns, or -1. */
async function* finished(
  records: AsyncIterable<Batch>,
  schema: Field[],
  idAt: number,
  zeroForMissing: boolean,
  context: StepContext,
): AsyncIterable<Batch> {
  const fields = schema.filter((_, at) => at !== idAt);
  for await (const batch of records) {
    const [id, ...values] = batch.vectors;
    const vectors = zeroForMissing
      ? values.map((vector, at) => zeroed(vector, fields[at + 1]?.properties.textOf ? values[at + 1] : undefined))
      : values;
    if (idAt >= 0) vectors.splice(idAt, 0, id);
    yield conform({ ...batch, vectors }, schema, schema, context.badRow);
  }
}

/** The ID's column, and its position or -1. Under `schema: input`, an ID that came from a column goes back to it. */
function placeId<Column extends { name: string }>(
  id: Column,
  options: Options,
  origin: StreamOrigin<Column> | undefined,
): { field: Column; at: number } {
  const { schema, includeId } = options;
  if (!(includeId ?? !hasMadeUpIds(options, origin))) return { field: id, at: -1 };
  if (schema !== "input" || origin?.idColumn === undefined) return { field: id, at: 0 };
  return { field: { ...id, name: origin.idColumn }, at: includeId ? 0 : positionOf(origin.schema, origin.idColumn) };
}

function checkIdName(idName: string, fieldNames: string[]): void {
  if (!fieldNames.includes(idName)) return;
  const fix = "Set includeId to false, or give the ID another name.";
  throw new UserError({ problem: `The ID and a field are both named ${quote(idName)}`, fix });
}

async function release(input: HeldRows<HeldCells>, options: Options, context: RunContext): Promise<TableStream> {
  const origin = context.origins.pop();
  const [idField, , value] = inputsOf(input.schema, options, origin).map((position) => input.schema[position]);
  const arranged = arrange(input, options.sort);
  const spelled = await fieldsOf(arranged, value, declaredBy(options.schema, origin), options, context);
  const fields = spelled.flatMap(({ field, oddField }) => (oddField ? [field, oddField] : field));
  const id = placeId(idField, options, origin);
  const fieldNames = fields.map(({ name }) => name);
  if (id.at >= 0) checkIdName(id.field.name, fieldNames);
  const schema = id.at < 0 ? fields : fields.toSpliced(id.at, 0, id.field);
  if (schema.length === 0) {
    throw new UserError({ problem: "The stream has no rows to take fields from", fix: "Give the step a schema." });
  }
  const records = assemble(arranged.runs, { fields: spelled, valueType: value.dataType, sorts: options.sort }, context);
  return { schema, batches: finished(records, schema, id.at, options.zeroForMissing, context) };
}

/** Fields have source columns only if a `table-to-stream` made the stream. Otherwise only the ID has one. */
function flow({ columns, origins }: Flow, options: Options): Flow {
  const origin = origins.at(-1);
  const [id, value] = [options.id ?? origin?.idName ?? STREAM_COLUMNS.id, options.value].map(
    (wanted) => columns.find(({ name }) => name === wanted) ?? { name: wanted, sources: [] },
  );
  const isUnchanged = origin !== undefined && value.sources.includes(valuesMark(origins.length - 1));
  const fields = isUnchanged ? origin.schema.filter(({ name }) => name !== origin.idColumn) : [];
  const placed = placeId(id, options, origin);
  return { columns: placed.at < 0 ? fields : [placed.field, ...fields], origins: origins.slice(0, -1) };
}

export const streamToTable = defineHoldingStep({
  name: "stream-to-table",
  doc: "Makes one record per ID from rows of `ID`, `FIELD` and `VALUE`.",
  options: streamOptions,

  check({ schema, id = STREAM_COLUMNS.id, includeId }, earlier) {
    const count = (kind: string): number => earlier.filter((name) => name === kind).length;
    const hasOrigin = count(tableToStream.name) > count("stream-to-table");
    if (schema === "input" && !hasOrigin) {
      const fix = "Add one, write the columns out, or leave schema out.";
      throw new UserError({ problem: "schema: input needs an earlier table-to-stream step", fix });
    }
    if (!Array.isArray(schema)) return;
    const names = entriesOf(schema).map(([name]) => name);
    if (names.length === 0) throw new UserError({ problem: "The schema has no columns", fix: "List them." });
    if (!hasOrigin && includeId !== false) checkIdName(id, names);
  },

  needs: ({ field, value, sort }) => ({ textColumns: [field, value], hasPartitions: sort }),
  flow,
  hold,
  release,
});
