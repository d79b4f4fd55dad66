import { z } from "zod";
import {
  type Batch,
  dropRows,
  type StringVector,
  type TableStream,
  type Vector,
  valueAt,
  vectorOf,
} from "../../table/batch.ts";
import { quote } from "../../table/errors.ts";
import { formatRow } from "../../table/format.ts";
import { parseVector } from "../../table/parse.ts";
import { readNumber } from "../../table/read-number.ts";
import { checkRowCount, type DataType, type Field, positionOf } from "../../table/schema.ts";
import { blocksOf, byColumn, byRecord, countFrom, interleave } from "./blocks.ts";
import { cellText, widened } from "./cell-text.ts";
import { ownCellsFirst } from "./generated.ts";
import { columnName } from "./select-columns.ts";
import { defineStep, type StepContext } from "./step.ts";

/** Each `fieldType`, with the type of its value column, in the columns' order. */
const VALUE_TYPES = {
  boolean: "BOOL",
  byte: "STRING",
  date: "TIMESTAMP",
  decimal: "STRING",
  integer: "INT32",
  long: "INT64",
  number: "FLOAT64",
  string: "STRING",
} as const;

type FieldType = keyof typeof VALUE_TYPES;

const FIELD_TYPES: Record<DataType, FieldType> = {
  BOOL: "boolean",
  TIMESTAMP: "date",
  INT32: "integer",
  INT64: "long",
  FLOAT32: "number",
  FLOAT64: "number",
  STRING: "string",
};

const VALUE_COLUMNS = Object.entries(VALUE_TYPES);

const OUTPUT: Field[] = [
  { name: "recordNo", dataType: "INT64", properties: {} },
  { name: "fieldNo", dataType: "INT32", properties: {} },
  { name: "fieldName", dataType: "STRING", properties: {} },
  { name: "fieldType", dataType: "STRING", properties: {} },
  ...VALUE_COLUMNS.map(([type, dataType]) => {
    return { name: `value${type[0].toUpperCase()}${type.slice(1)}`, dataType, properties: {}, nullable: true };
  }),
];

function hexText({ bytes, offsets, nulls }: StringVector): StringVector {
  const hex = Buffer.from(bytes.subarray(offsets[0], offsets[offsets.length - 1])).toString("hex");
  const doubled = offsets.map((offset) => (offset - offsets[0]) * 2);
  return { dataType: "STRING", bytes: new TextEncoder().encode(hex), offsets: doubled, nulls };
}

function valuesOf(vector: Vector, type: FieldType): Vector {
  return type === "byte" ? hexText(cellText(vector)) : widened(vector, VALUE_TYPES[type]);
}

/** Reports the records that have a decimal which is no number, and returns their rows. */
function findBadRows(batch: Batch, schema: Field[], types: FieldType[], context: StepContext): Set<number> {
  const bad = new Map<number, { column: string; value: string }>();
  for (const [position, type] of types.entries()) {
    if (type !== "decimal") continue;
    const text = cellText(batch.vectors[position]);
    parseVector(text, "FLOAT64", (row) => {
      const value = valueAt(text, row) as string;
      // A decimal keeps its spelling, so it may have a decimal comma or more digits than a float.
      if (!readNumber(value, ".") && !bad.has(row)) bad.set(row, { column: schema[position].name, value });
    });
  }
  for (const [row, cell] of [...bad].sort(([a], [b]) => a - b)) {
    const fix = "Correct it, list it under read.nulls, or take the column out of as.";
    const text = formatRow(batch, row).join(",");
    context.badRow({ ...cell, line: batch.lines?.[row], problem: "is not a decimal number", fix, text });
  }
  return new Set(bad.keys());
}

async function* metaBatches(
  { schema, batches }: TableStream,
  types: FieldType[],
  isShown: (_: unknown, position: number) => boolean,
  context: StepContext,
): AsyncIterable<Batch> {
  const names = schema.map(({ name }) => name);
  const perField = [vectorOf("INT32", [...schema.keys()]), vectorOf("STRING", names), vectorOf("STRING", types)];
  let recordCount = 0;
  for await (const given of batches) {
    const numbered = { ...given, vectors: [countFrom(recordCount + 1, given.rowCount), ...given.vectors] };
    recordCount += given.rowCount;
    checkRowCount(recordCount * schema.length);
    const batch = dropRows(numbered, findBadRows(given, schema, types, context));
    const values = types.map((type, position) => valuesOf(batch.vectors[position + 1], type));
    const byType = VALUE_COLUMNS.map(([type]) => values.map((vector, at) => (types[at] === type ? vector : undefined)));
    for (const block of blocksOf(batch.rowCount, schema.length, perField, 1)) {
      const repeated = byRecord({ ...batch, vectors: [batch.vectors[0]] }, block);
      const vectors = [
        ...repeated.vectors,
        ...perField.map((vector) => byColumn(vector, block)),
        ...VALUE_COLUMNS.map(([, dataType], at) => interleave(byType[at], dataType, block)),
      ];
      yield { ...repeated, vectors: vectors.filter(isShown) };
    }
  }
}

export const metaPivot = defineStep({
  name: "meta-pivot",
  doc: "Makes one row per cell, with the field's number, name and type, and the value in the column of its type.",
  options: z.strictObject({
    as: z
      .record(columnName, z.enum(["decimal", "byte"]))
      .optional()
      .describe("Columns to send to `valueDecimal`, with the file's exact digits, or to `valueByte`, as hex."),
    omit: z
      .array(z.enum(["recordNo", "fieldNo", "fieldType"]))
      .optional()
      .describe("Output columns to leave out."),
  }),

  needs: ({ as = {}, omit = [] }) => ({ textColumns: Object.keys(as), rowsAreIndependent: omit.includes("recordNo") }),

  run(given, { as = {}, omit = [] }, context) {
    const input = ownCellsFirst(given, Object.keys(as));
    const types = input.schema.map(({ dataType }) => FIELD_TYPES[dataType]);
    for (const [column, type] of Object.entries(as)) {
      const position = positionOf(input.schema, column);
      if (types[position] === "number") {
        const message = `${quote(column)} arrived as a float, so its ${type} has the shortest digits, not the file's. Declare it STRING under read.columns.`;
        context.finding({ column, message });
      }
      types[position] = type;
    }
    const isShown = (_: unknown, position: number): boolean => !(omit as string[]).includes(OUTPUT[position].name);
    return { schema: OUTPUT.filter(isShown), batches: metaBatches(input, types, isShown, context) };
  },
});
