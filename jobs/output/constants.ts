// Columns that have one value for the whole file: its name, its path fields and its properties.
import { constantVector, type Value, type Vector, valueAt } from "../../table/batch.ts";
import { convertVector } from "../../table/conform.ts";
import { UserError } from "../../table/errors.ts";
import { type DataType, type Field, freeName, GENERATED, NUMERIC_TYPES, textFieldOf } from "../../table/schema.ts";
import { namesAnIdentifier, shiftBetween } from "../../table/union/identity.ts";
import type { ReadOptions } from "../options.ts";
import { type TypedProperty, typeOneProperty } from "../values/property.ts";
import { scaled } from "./target.ts";

export interface Constant {
  name: string;
  text: string | null;
  /** What the text is by the rules for cells. Without this, the column is text. */
  typed?: TypedProperty;
}

/** One file's `Lot: 1234` does not show that the next has no `Lot: A17`, so an identifier stays text. */
export function typedConstant(name: string, text: string | null, read: ReadOptions): Constant {
  if (text === null || namesAnIdentifier(name)) return { name, text };
  return { name, text, typed: typeOneProperty(name, text, read) };
}

export interface ConstantColumn {
  field: Field;
  /** Gives so many rows of it. */
  vector(rowCount: number): Vector;
}

function textColumn(field: Field, text: string | null): ConstantColumn {
  return { field, vector: (rowCount) => constantVector("STRING", text, rowCount) };
}

/** As a file that starts a table has it. Integers are floats, so that a later file's 0.5 fits. */
function ownField(name: string, { typed }: Constant): Field {
  const { dataType = "STRING", unit } = typed ?? {};
  const properties = { ...GENERATED, ...(unit && { unit }) };
  return { name, dataType: dataType === "INT32" ? "FLOAT64" : dataType, properties };
}

function isOfFamily(a: DataType, b: DataType): boolean {
  return a === b || (NUMERIC_TYPES.includes(a) && NUMERIC_TYPES.includes(b));
}

/** The value in the field's type and unit, if it can be brought to them. */
function valueIn({ dataType, properties }: Field, typed: TypedProperty | undefined): Value | undefined {
  const shift = shiftBetween(typed?.unit, properties.unit);
  if (!typed || typed.oddTexts || shift === undefined || !isOfFamily(typed.dataType, dataType)) return undefined;
  let fits = true;
  const own = convertVector(constantVector("STRING", typed.values[0], 1), typed.dataType, () => (fits = false));
  const converted = convertVector(scaled(own, shift), dataType, () => (fits = false));
  return fits ? valueAt(converted, 0) : undefined;
}

/** A text that is no value of the field's type stands in `NAME (text)`, as an odd cell does. */
function columnsFor(field: Field, { text, typed }: Constant): ConstantColumn[] {
  if (field.dataType === "STRING") return [textColumn(field, text)];
  if (typed?.doubt && typed.doubt !== "timeZone") {
    const fix = `Set read.${typed.doubt}.`;
    throw new UserError({ column: field.name, value: text ?? "", problem: "can be read in two ways", fix });
  }
  const value = text === null ? null : valueIn(field, typed);
  const own = { field, vector: (rowCount: number) => constantVector(field.dataType, value ?? null, rowCount) };
  return value === undefined ? [own, textColumn(textFieldOf(field.name), text)] : [own];
}

/** The columns to add to `schema`. `known` are those of the table that the rows are appended to. */
export function constantColumns(
  schema: readonly Field[],
  constants: readonly Constant[],
  known: readonly Field[] = [],
): ConstantColumn[] {
  const taken = new Set(schema.map(({ name }) => name));
  return constants.flatMap((constant) => {
    const name = freeName(constant.name, taken);
    taken.add(name);
    const column = known.find((field) => field.name === name && !field.isEmpty);
    return columnsFor(column ?? ownField(name, constant), constant);
  });
}
