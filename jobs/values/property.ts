// Types a property by the rules for cells, from its texts in one file or in many.

import { formatValue } from "../../table/format.ts";
import type { DataType } from "../../table/schema.ts";
import { Trait } from "../../table/traits.ts";
import { unitInName } from "../../table/unit-in-name.ts";
import { prefixShift, shiftPoint } from "../../table/units.ts";
import { Zone } from "../../table/zone.ts";
import type { ReadOptions } from "../options.ts";
import { CellReader } from "./cell-reader.ts";
import { type Census, type SortedCell, sortCell } from "./types/census.ts";
import { conversionOf, needsShift } from "./types/column-type.ts";
import { type Content, majorityOf } from "./types/majority.ts";
import { readQuantity } from "./types/quantities.ts";
import { type Conventions, type Conversion, conventionsOf, kindOfCell } from "./types/type-rules.ts";

export interface PropertyRules {
  read: ReadOptions;
  /** What the tables' own cells show. */
  shown: Conventions;
}

type Cells = (string | null)[];

/** What earlier calls under the same rules found out about each property's texts, by the property's name. */
export type PropertyMemory = Map<string, Remembered>;

interface Remembered {
  /** Null for a word like `N/A`. */
  sorted: Map<string, SortedCell | null>;
  /** The cell text of each, and the type that this is for. */
  values: Map<string, string | null>;
  type?: string;
}

export interface TypedProperty {
  dataType: DataType;
  unit?: string;
  /** As cell text. */
  values: Cells;
  /** The texts that are no values of the type, if there are any. */
  oddTexts?: Cells;
  /** What its times show of the order of dates, and what they leave open if they are text for that. */
  shown?: Conventions;
  doubt?: Conversion["doubt"];
}

function numberOf(text: string, { unit, needsUnit }: Content, { decimal }: Conversion): number | undefined {
  const quantity = readQuantity(text, decimal);
  const shift = quantity && unit !== undefined ? prefixShift(quantity.unit, unit) : undefined;
  if (quantity?.plain !== undefined && shift !== undefined) return shiftPoint(quantity.plain, shift);
  return needsUnit && Number(text) === 0 ? 0 : undefined;
}

function cellOf(text: string, content: Content, conversion: Conversion, cells: CellReader, zone?: Zone): string | null {
  const { dataType, decimal, dateOrder } = conversion;
  const bytes = Buffer.from(text);
  const traits = cells.readText(bytes, 0, bytes.length, decimal, dateOrder);
  const [value, rest] = cells.value;
  if (kindOfCell(traits) !== content.kind || content.needsUnit) {
    const number = content.kind === "number" ? numberOf(text, content, conversion) : undefined;
    return number === undefined ? null : String(number);
  }
  if (traits & Trait.OVERLOAD) return null;
  if (dataType === "BOOL") return String(value === 1);
  if (dataType === "INT64") return String(BigInt(value) + BigInt(rest));
  if (dataType !== "TIMESTAMP") return String(value);
  const time = zone && !(traits & Trait.ZONED) ? zone.toUtc(value) : value;
  return Number.isNaN(time) ? null : formatValue(time, dataType);
}

export function typeProperty(
  name: string,
  texts: Cells,
  { read, shown }: PropertyRules,
  memory: PropertyMemory = new Map(),
): TypedProperty {
  const cells = new CellReader(read);
  const remembered: Remembered = memory.get(name) ?? { sorted: new Map(), values: new Map() };
  memory.set(name, remembered);
  const { sorted, values } = remembered;
  const census: Census = {};
  const spellings = new Set<string>();
  let traits = 0;
  for (const text of texts) {
    if (text === null) continue;
    let cell = sorted.get(text);
    if (cell === undefined) {
      const bytes = Buffer.from(text);
      cell = sortCell(cells, [bytes, 0, bytes.length], name, []) ?? null;
      sorted.set(text, cell);
    }
    if (!cell) continue;
    census[cell.sort] = (census[cell.sort] ?? 0) + 1;
    traits |= cell.traits;
    if (cell.unit !== undefined) spellings.add(cell.unit);
  }
  const content = majorityOf({ name, census, traits, statedUnit: unitInName(name), spellings: [...spellings] });
  const rules = { read, declared: [], expected: [], prefersFloats: false, hasSteps: false, addedColumnCount: 0 };
  const allTraits = traits | (needsShift(content, [...spellings]) ? Trait.FRACTION : 0);
  const conversion = conversionOf({ name, ...content }, allTraits, rules, shown);
  if (conversion.dataType === "STRING") return { dataType: "STRING", values: texts, doubt: conversion.doubt };
  const zone = conversion.dataType === "TIMESTAMP" && read.timeZone ? Zone.named(read.timeZone) : undefined;
  const type = JSON.stringify([content, conversion]);
  if (type !== remembered.type) values.clear();
  remembered.type = type;
  const typed: TypedProperty = { dataType: conversion.dataType, unit: content.unit, values: texts.map(() => null) };
  if (conversion.dataType === "TIMESTAMP") typed.shown = conventionsOf([traits]);
  texts.forEach((text, at) => {
    if (text === null) return;
    let value = values.get(text);
    if (value === undefined) {
      if (!sorted.get(text)) return;
      value = cellOf(text, content, conversion, cells, zone);
      values.set(text, value);
    }
    typed.values[at] = value;
    if (value !== null) return;
    typed.oddTexts ??= texts.map(() => null);
    typed.oddTexts[at] = text;
  });
  return typed;
}
