import { quote, UserError } from "../../table/errors.ts";
import { type Field, freeName, GENERATED, positionOf, uniqueNames } from "../../table/schema.ts";
import { Trait } from "../../table/traits.ts";
import type { Layout } from "../layout/layout.ts";
import { unitInName } from "../layout/vocabulary.ts";
import type { ReadOptions } from "../options.ts";
import type { Evidence } from "./evidence.ts";
import { type Fold, settleFold } from "./times/folds.ts";
import { zoneInName } from "./times/zone.ts";
import {
  type Conventions,
  type Conversion,
  conventionsOf,
  inferConversion,
  numberConversion,
  sameConversion,
  timeConversion,
} from "./types/conversion.ts";

/** What the routine asks of a table's columns. */
export interface Rules {
  read: ReadOptions;
  /** Columns that the config declares. The file must have them. */
  declared: Field[];
  /** Types that a step or an appending table needs, for those of the columns that the file has. */
  expected: Field[];
  /** Inferred numbers are FLOAT64 where that loses no digits, so that later files fit. */
  prefersFloats: boolean;
  hasSteps: boolean;
  /** The column that is to be the INDEX. */
  index?: string;
}

export interface ColumnPlan {
  name: string;
  conversion: Conversion;
  declared?: Field;
  /** The declared type was not the user's choice, so `007` does not fit a number. */
  isStrict?: boolean;
  zone?: string;
  /** No cell has been filled so far. Only steps care, so only they pay a second pass when it changes. */
  isEmpty?: boolean;
  /** Left out: an empty margin, or a column that is joined into another. */
  isDropped?: boolean;
}

/** How to read a table, given the evidence so far. Plain JSON. */
export interface Plan {
  layout: Layout;
  rules: Rules;
  evidence: Evidence;
  shown: Conventions;
  /** One for each cell position. */
  columns: ColumnPlan[];
  /** The positions that `read.timestamp` joins into the first of them. */
  joined?: number[];
  folds: Fold[];
}

export function conversionOf(
  column: Pick<ColumnPlan, "name" | "declared">,
  traits: number,
  rules: Rules,
  shown: Conventions,
): Conversion {
  const dataType = column.declared?.dataType;
  if (dataType === "TIMESTAMP") return timeConversion(traits, rules.read, shown);
  if (dataType === "STRING" || dataType === "BOOL") return { dataType, decimal: ".", dateOrder: "DMY" };
  // FLOAT32 is read as FLOAT64, and `conform` narrows it.
  if (dataType)
    return { ...numberConversion(traits, rules.read, shown), dataType: dataType === "FLOAT32" ? "FLOAT64" : dataType };
  const conversion = inferConversion(traits, rules.read, shown);
  // A counter that fits INT32 in an appending table's first file may not in a later one.
  const mayOutgrow = traits === 0 || (rules.prefersFloats && conversion.dataType === "INT32");
  if (column.name === rules.index) return mayOutgrow ? { ...conversion, dataType: "INT64" } : conversion;
  const isInteger = conversion.dataType === "INT32" || (conversion.dataType === "INT64" && !(traits & Trait.UNSAFE));
  return isInteger && rules.prefersFloats ? { ...conversion, dataType: "FLOAT64" } : conversion;
}

function bitCount(bits: number): number {
  return (bits >>> 0).toString(2).replaceAll("0", "").length;
}

/** In dates like `26/07/17`, the number that takes more values is the day. */
function traitsWithYearPlace({ traits, outerNumbers }: Evidence): number[] {
  const settled = [...traits].map((known) => known ?? 0);
  for (const [position, [first, last]] of Object.entries(outerNumbers)) {
    if (bitCount(first) > bitCount(last)) settled[Number(position)] |= Trait.YEAR_LAST;
    if (bitCount(first) < bitCount(last)) settled[Number(position)] |= Trait.YEAR_EITHER_END;
  }
  return settled;
}

/** The columns' names. Unnamed, empty columns at either side are margins, and have none. */
function namesOf(layout: Layout, evidence: Evidence, rules: Rules): (string | undefined)[] {
  const given = evidence.names ?? layout.names;
  const width = Math.max(given.length, evidence.traits.length, layout.looks.length);
  const used: boolean[] = [];
  for (let at = 0; at < width; at++)
    used.push(Boolean(given[at] || evidence.traits[at] || (layout.isRecords && at < given.length)));
  const [from, to] = [used.indexOf(true), used.lastIndexOf(true) + 1];
  const byOrder =
    layout.headerLine === undefined &&
    !layout.isRecords &&
    !rules.declared.some(({ name }) => /^column_\d+$/.test(name));
  const names = uniqueNames(
    used.slice(from, to).map((_, at) => (byOrder ? rules.declared[at]?.name : given[from + at]) ?? ""),
  );
  return used.map((_, at) => (at >= from ? names[at - from] : undefined));
}

export function makePlan(layout: Layout, rules: Rules, evidence: Evidence, folds: readonly Fold[] = []): Plan {
  const traits = traitsWithYearPlace(evidence);
  const shown = conventionsOf(traits);
  const names = namesOf(layout, evidence, rules);

  const declared = new Map([...rules.expected, ...rules.declared].map((field) => [field.name, field]));
  const ownNames = new Set(rules.declared.map(({ name }) => name));
  const { timestamp } = rules.read;
  const joined = timestamp?.from.map((wanted) =>
    positionOf(
      names.map((name = "") => ({ name })),
      wanted,
    ),
  );
  const joinedName = timestamp?.name ?? "timestamp";
  if (joined && names.some((name, at) => name === joinedName && !joined.includes(at))) {
    throw new UserError({
      problem: `There is a column ${quote(joinedName)} already`,
      fix: "Choose another read.timestamp.name.",
    });
  }

  const labelOf = (at: number): string => `${names[at]} ${layout.columnProperties[at]?.unit ?? ""}`;
  const zoneOf = (positions: number[]): string | undefined =>
    rules.read.timeZone ?? zoneInName(positions.map(labelOf).join(" "));
  const columns = names.map((given, position): ColumnPlan => {
    const isJoin = joined?.[0] === position;
    const name = isJoin ? joinedName : (given ?? "");
    const isDropped = given === undefined || (!isJoin && joined?.includes(position));
    const own = isDropped ? undefined : declared.get(name);
    const field: Field | undefined = isJoin ? { name, properties: {}, ...own, dataType: "TIMESTAMP" } : own;
    const conversion = conversionOf({ name, declared: field }, traits[position] ?? 0, rules, shown);
    return {
      name,
      isDropped,
      isEmpty: !field && !traits[position] && rules.hasSteps,
      declared: field,
      isStrict: own !== undefined && !ownNames.has(name),
      conversion,
      zone: conversion.dataType === "TIMESTAMP" ? zoneOf(isJoin ? joined : [position]) : undefined,
    };
  });
  const settled = evidence.folds.length > 0 ? evidence.folds.map(settleFold) : folds;
  return { layout, rules, evidence: { ...evidence, traits }, shown, columns, joined, folds: [...settled] };
}

/** Whether rows read under one plan are what the other would give. */
export function samePlan(a: Plan, b: Plan): boolean {
  const kept = (plan: Plan): ColumnPlan[] => plan.columns.filter((column) => !column.isDropped);
  const [ours, theirs] = [kept(a), kept(b)];
  const same = (column: ColumnPlan, at: number): boolean =>
    column.name === theirs[at].name &&
    column.isEmpty === theirs[at].isEmpty &&
    sameConversion(column.conversion, theirs[at].conversion);
  return ours.length === theirs.length && ours.every(same) && JSON.stringify(a.folds) === JSON.stringify(b.folds);
}

/** The columns that a reader yields under the plan, companions included. */
export function fieldsOf({ columns, layout, joined }: Plan): Field[] {
  const taken = new Set(columns.map(({ name }) => name));
  return columns.flatMap(({ name, conversion, isDropped, isEmpty }, position): Field[] => {
    if (isDropped) return [];
    const given = joined?.[0] === position ? undefined : layout.columnProperties[position];
    const unit = given?.unit ?? (conversion.dataType === "TIMESTAMP" ? undefined : unitInName(name));
    const field = {
      name,
      dataType: conversion.dataType,
      properties: unit === undefined ? { ...given } : { ...given, unit },
    };
    if (isEmpty) return [{ ...field, isEmpty }];
    if (!conversion.companion) return [field];
    return [
      field,
      {
        name: freeName(`${name} (ns)`, taken),
        dataType: conversion.companion,
        properties: { ...GENERATED, unit: "ns" },
      },
    ];
  });
}
