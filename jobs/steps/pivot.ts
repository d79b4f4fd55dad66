import { z } from "zod";
import { type Batch, type TableStream, type Vector, vectorOf } from "../../table/batch.ts";
import { counted, quote, UserError } from "../../table/errors.ts";
import { checkRowCount, type Field, isDerived, textFieldOf, widen } from "../../table/schema.ts";
import { blocksOf, byColumn, byRecord, interleave } from "./blocks.ts";
import { widened } from "./cell-text.ts";
import { textPositions } from "./generated.ts";
import { entriesOf, type OrderedMap, orderedMap } from "./ordered-map.ts";
import { columnName, columnPatterns, isGlob, matchingNames, selectColumns } from "./select-columns.ts";
import { defineStep, type Flow, type StepContext } from "./step.ts";

/** A new column, and the positions of the columns that it takes its values from. */
interface Gathered {
  field: Field;
  /** A `NAME (text)` has none for a column without odd cells. */
  sources: (number | undefined)[];
}

function checkLengths(lists: { name: string; length: number }[]): void {
  const [first] = lists;
  const other = lists.find(({ length }) => length !== first.length);
  if (!other) return;
  throw new UserError({
    problem: `${quote(first.name)} lists ${counted(first.length, "column")}, but ${quote(other.name)} lists ${other.length}`,
    fix: "The lists advance together, so give them one length.",
  });
}

function gatheredField(name: string, sources: Field[], context: StepContext): Field {
  const units = new Set(sources.map(({ properties }) => properties.unit));
  if (units.size > 1) {
    context.finding({ column: name, message: `The columns of ${quote(name)} differ in unit, so it has none.` });
  }
  const shared = Object.entries(sources[0].properties).filter(([key, value]) =>
    sources.every(({ properties }) => properties[key] === value),
  );
  const typed = sources.every(({ isEmpty }) => isEmpty) ? sources : sources.filter(({ isEmpty }) => !isEmpty);
  const field: Field = {
    name,
    dataType: typed.map(({ dataType }) => dataType).reduce(widen),
    properties: Object.fromEntries(shared),
  };
  const oneOfEachType = new Map(typed.map((source) => [source.dataType, source.name]));
  if (oneOfEachType.size > 1 && field.dataType === "STRING") {
    const types = [...oneOfEachType].map(([dataType, source]) => `${quote(source)} is ${dataType}`).join(", ");
    const message = `${quote(name)} is text, because its columns differ in type: ${types}. Declare them under read.columns.`;
    context.finding({ column: name, message });
  }
  if (sources.some(({ nullable }) => nullable)) field.nullable = true;
  else if (sources.every(({ nullable }) => nullable === false)) field.nullable = false;
  return field;
}

async function* pivotBatches(
  input: TableStream,
  kept: number[],
  names: Vector[],
  gathered: Gathered[],
): AsyncIterable<Batch> {
  const width = gathered[0].sources.length;
  let rowCount = 0;
  for await (const batch of input.batches) {
    rowCount += batch.rowCount * width;
    checkRowCount(rowCount);
    const records = { ...batch, vectors: kept.map((position) => batch.vectors[position]) };
    const lists = gathered.map(({ field, sources }) =>
      sources.map((at) => (at === undefined ? undefined : widened(batch.vectors[at], field.dataType))),
    );
    for (const block of blocksOf(batch.rowCount, width, [...records.vectors, ...names], gathered.length)) {
      const repeated = byRecord(records, block);
      const values = gathered.map(({ field }, at) => interleave(lists[at], field.dataType, block));
      yield { ...repeated, vectors: [...repeated.vectors, ...names.map((name) => byColumn(name, block)), ...values] };
    }
  }
}

interface Choice {
  into: OrderedMap<string | string[]>;
  keep?: string | string[];
}

function flow(input: Flow, { into, keep = [] }: Choice): Flow {
  const sources = new Map(input.columns.map((column) => [column.name, column.sources]));
  const kept = new Set([keep].flat());
  const gathered = entriesOf(into).map(([name, patterns]) => {
    const listed = [patterns].flat();
    const names = [...sources.keys()].filter((own) => !kept.has(own) || listed.includes(own));
    return { name, sources: matchingNames(names, listed).flatMap((own) => sources.get(own) ?? []) };
  });
  const others = input.columns.filter(({ name }) => !gathered.some((column) => column.name === name));
  return { ...input, columns: [...others, ...gathered] };
}

/** The columns to repeat on each row. A `NAME (text)` goes with its column, and a derived one gives way to a new one. */
function keptPositions(schema: Field[], keep: Choice["keep"], outputs: Gathered[], nameColumn?: string): number[] {
  const texts = textPositions(schema);
  if (keep) return [...new Set(selectColumns(schema, keep).flatMap((at) => [at, texts.get(at) ?? at]))];
  const used = new Set(outputs.flatMap(({ sources }) => sources));
  const usedNames = new Set(schema.filter((_, at) => used.has(at)).map(({ name }) => name));
  const newNames = [nameColumn, ...outputs.map(({ field }) => field.name)];
  const givesWay = (field: Field): boolean =>
    isDerived(field) && (newNames.includes(field.name) || usedNames.has(field.properties.derivedFrom));
  return [...schema.keys()].filter((at) => !used.has(at) && !givesWay(schema[at]));
}

export const pivot = defineStep({
  name: "pivot",
  doc: "Turns columns into rows.",
  options: z.strictObject({
    into: orderedMap(z.record(columnName, columnPatterns)).describe(
      "Each new column, with the columns that it takes its values from: names or globs. Several lists advance together.",
    ),
    keep: columnPatterns.optional().describe("The columns to repeat on each row. Default: all the others."),
    nameColumn: columnName
      .optional()
      .describe("Adds a column with the name of the source column, from the first list."),
  }),

  check({ into, keep = [], nameColumn }) {
    const lists = entriesOf(into).map(([name, patterns]) => ({ name, patterns: [patterns].flat() }));
    if (lists.length === 0 || lists.some(({ patterns }) => patterns.length === 0)) {
      throw new UserError({ problem: "into lists no columns", fix: "Write it like into: { Quantity: [Q1, Q2] }." });
    }
    const spelledOut = lists.filter(({ patterns }) => !patterns.some(isGlob));
    checkLengths(spelledOut.map(({ name, patterns }) => ({ name, length: patterns.length })));
    const twice = lists.find(({ name }) => name === nameColumn || [keep].flat().includes(name));
    if (twice) throw new UserError({ problem: `Two columns would be named ${quote(twice.name)}`, fix: "Rename one." });
  },

  needs: () => ({ rowsAreIndependent: true, onlyMovesCells: true }),
  flow,

  run(input, { into, keep, nameColumn }, context) {
    const { schema } = input;
    const fieldsAt = (positions: number[]): Field[] => positions.map((position) => schema[position]);
    const named = new Set([keep ?? []].flat());
    const gathered = entriesOf(into).map(([name, patterns]) => {
      const sources = selectColumns(schema, patterns, (at) => !named.has(schema[at].name));
      return { field: gatheredField(name, fieldsAt(sources), context), sources };
    });
    checkLengths(gathered.map(({ field, sources }) => ({ name: field.name, length: sources.length })));
    const texts = textPositions(schema);
    const outputs = gathered.flatMap((column): Gathered[] => {
      const sources = column.sources.map((at) => texts.get(at));
      return sources.some((at) => at !== undefined)
        ? [column, { field: textFieldOf(column.field.name), sources }]
        : [column];
    });
    const kept = keptPositions(schema, keep, outputs, nameColumn);
    const nameFields: Field[] = nameColumn ? [{ name: nameColumn, dataType: "STRING", properties: {} }] : [];
    const sourceNames = fieldsAt(gathered[0].sources).map(({ name }) => name);
    return {
      schema: [...fieldsAt(kept), ...nameFields, ...outputs.map(({ field }) => field)],
      batches: pivotBatches(input, kept, nameColumn ? [vectorOf("STRING", sourceNames)] : [], outputs),
    };
  },
});
