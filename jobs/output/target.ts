// Fits a file's columns to those of the table that it is appended to.
import type { Vector } from "../../table/batch.ts";
import { convertVector } from "../../table/conform.ts";
import { groupBy } from "../../table/group-by.ts";
import { type Field, isDerived, isGenerated, NUMERIC_TYPES, textFieldOf } from "../../table/schema.ts";
import { type Aliases, currentName, keyMaker, nameWithUnit, shiftBetween, unitOf } from "../../table/union/identity.ts";
import { unitInName } from "../../table/unit-in-name.ts";
import { scalerOf } from "../../table/units.ts";

/** The table that rows are appended to. */
export interface TargetShape {
  /** Its columns, without a generated INDEX. One that `isEmpty` takes the type of the first values that come. */
  fields: Field[];
  aliases: Aliases;
  /** Whether it gains the file's own new columns. Any table gains generated ones, such as `NAME (text)`. */
  gains: boolean;
  /** Whether it gains derived ones, such as a date and a time joined. */
  gainsDerived?: boolean;
}

export interface Fit {
  /** The file's columns under the table's names. Undefined for one that is left out. */
  renamed: (Field | undefined)[];
  /** For each of them, the power of ten that brings it to the table's unit. */
  shifts: number[];
  /** The table's columns, and then those that it gains. */
  fields: Field[];
}

/** For each name, the table's columns that it may mean, the one of exactly that name first. */
export function namesakesOf(
  names: readonly string[],
  { fields, aliases }: Pick<TargetShape, "fields" | "aliases">,
): Field[][] {
  const keyOf = keyMaker([names.map((name) => ({ name }))], aliases);
  const byKey = groupBy(fields, ({ name }) => keyOf(name));
  return names.map((name) => {
    const found = byKey.get(keyOf(name)) ?? [];
    return found.length < 2 ? found : found.toSorted((a, b) => Number(b.name === name) - Number(a.name === name));
  });
}

/** The types that the table needs, under the names that the file has for its columns. */
export function expectedFields(names: readonly string[], target: TargetShape): Field[] {
  const respelled = namesakesOf(names, target).flatMap(([field], at) =>
    field && field.name !== names[at] ? [{ ...field, name: names[at] }] : [],
  );
  return [...target.fields, ...respelled].filter(({ isEmpty }) => !isEmpty);
}

function measuredIn(field: Field): string | undefined {
  return NUMERIC_TYPES.includes(field.dataType) ? unitOf(field) : undefined;
}

/** The table's column as it is once it has these values. It keeps its name. */
function filled(column: Field, field: Field): Field {
  const unit = measuredIn(column) ?? (column.isEmpty ? unitInName(column.name) : undefined) ?? measuredIn(field);
  const dataType = column.isEmpty ? field.dataType : column.dataType;
  const isNews = unit !== undefined && NUMERIC_TYPES.includes(dataType) && (column.isEmpty || !unitOf(column));
  return isNews ? { ...column, dataType, properties: { ...column.properties, unit } } : { ...column, dataType };
}

export function fitToTarget(schema: readonly Field[], target: TargetShape): Fit {
  const fields = new Map(target.fields.map((field) => [field.name, field]));
  const namesakes = namesakesOf(
    schema.map(({ name }) => name),
    target,
  );
  const newNames = new Map<string, string>();
  const shifts = schema.map(() => 0);
  const gain = (field: Field): Field => {
    if (!fields.has(field.name)) fields.set(field.name, { ...field, nullable: true });
    return field;
  };
  const renamed = schema.map((field, at): Field | undefined => {
    const owner = isGenerated(field) ? newNames.get(field.properties.textOf) : undefined;
    if (owner !== undefined) return gain(owner === field.properties.textOf ? field : textFieldOf(owner));
    const unit = measuredIn(field);
    const column = namesakes[at]
      .map((each) => filled(each, field))
      .find((each) => shiftBetween(unit, measuredIn(each)) !== undefined);
    const isOtherUnit = !column && unit !== undefined && namesakes[at].length > 0;
    const wanted = currentName(field.name, target.aliases);
    const name = column?.name ?? (isOtherUnit ? nameWithUnit(wanted, unit) : wanted);
    newNames.set(field.name, name);
    if (column) {
      fields.set(name, column);
      shifts[at] = shiftBetween(unit, measuredIn(column)) ?? 0;
      return { ...field, name };
    }
    // A table that was begun without a derived time goes on without it, since its older rows would seem to have none.
    if (isDerived(field) && !target.gainsDerived) return undefined;
    const isGained = target.gains || isOtherUnit || isGenerated(field);
    return isGained ? gain({ ...field, name }) : field;
  });
  return { renamed, shifts, fields: [...fields.values()] };
}

/** The numbers times a power of ten. */
export function scaled(vector: Vector, shift: number): Vector {
  if (shift === 0) return vector;
  // Digits past those of a float mean nothing once the unit is another.
  const floats = convertVector(vector, "FLOAT64", () => {}) as Vector & { dataType: "FLOAT64" };
  return { ...floats, values: floats.values.map(scalerOf(shift)) };
}
