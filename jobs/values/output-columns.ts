import { type Field, freeName, GENERATED, type Properties, textFieldOf } from "../../table/schema.ts";
import type { ColumnPlan, Plan } from "./plan.ts";

/** A column that reading yields. Generated columns stand beside the file's own, and never replace them. */
export interface OutputColumn {
  field: Field;
  /** The file's own values, their digits below the millisecond, their odd cells, one of `Plan.derived`, or `block`. */
  content: "values" | "nanoseconds" | "oddCells" | "derived" | "block";
  /** The cell position, or the position in `Plan.derived`. */
  position: number;
}

function ownField({ name, conversion, unit, statedUnit, isEmpty }: ColumnPlan, given: Properties | undefined): Field {
  const { dataType } = conversion;
  // What a time's name has in brackets is a format or a zone.
  const shown = dataType === "TIMESTAMP" ? undefined : ((dataType === "STRING" ? undefined : unit) ?? statedUnit);
  const field = { name, dataType, properties: shown === undefined ? { ...given } : { ...given, unit: shown } };
  return isEmpty ? { ...field, isEmpty } : field;
}

export function outputColumnsOf({ columns, derived, layout, joined }: Plan): OutputColumn[] {
  const taken = new Set(columns.map(({ name }) => name));
  const outputs: OutputColumn[] = [];
  const generate = (content: OutputColumn["content"], position: number, wanted: Field): void => {
    const name = freeName(wanted.name, taken);
    taken.add(name);
    outputs.push({ content, position, field: { ...wanted, name, properties: { ...GENERATED, ...wanted.properties } } });
  };
  const addDerived = (position: number, leading: boolean): void => {
    for (const [at, { name, dataType, unit, sources, leads = false }] of derived.entries()) {
      if (leads !== leading || sources.at(leads ? 0 : -1) !== position) continue;
      const derivedFrom = sources.map((source) => columns[source].name).join(", ");
      generate("derived", at, { name, dataType, properties: unit ? { derivedFrom, unit } : { derivedFrom } });
    }
  };
  for (const [position, column] of columns.entries()) {
    const { name, conversion, isDropped, hasOddCells } = column;
    if (isDropped) continue;
    addDerived(position, true);
    const given = joined?.[0] === position ? undefined : layout.columnProperties[position];
    outputs.push({ content: "values", position, field: ownField(column, given) });
    if (conversion.companion)
      generate("nanoseconds", position, {
        name: `${name} (ns)`,
        dataType: conversion.companion,
        properties: { unit: "ns" },
      });
    if (hasOddCells) generate("oddCells", position, textFieldOf(name));
    addDerived(position, false);
  }
  if (layout.spans[0].block !== undefined) generate("block", 0, { name: "block", dataType: "STRING", properties: {} });
  return outputs;
}

/** The columns that a reader yields under the plan. */
export function fieldsOf(plan: Plan): Field[] {
  return outputColumnsOf(plan).map(({ field }) => field);
}
