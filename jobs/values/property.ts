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
import {
  type Conventions,
  type Conversion,
  conventionsOf,
  kindOfCell,
  NUMERIC,
  numberConversion,
  timeConversion,
} from "./types/type-rules.ts";

export interface PropertyRules {
  read: ReadOptions;
  /** What each text's file shows in its own cells. Files that are spelled alike share one object. */
  shownAt(at: number): Conventions;
}

type Cells = (string | null)[];

/** What earlier calls under the same rules found out about each property's texts, by the property's name. */
export type PropertyMemory = Map<string, Remembered>;

interface Remembered {
  /** Null for a word like `N/A`. */
  sorted: Map<string, SortedCell | null>;
  /** The cell text of each under each spelling, and the type that this is for. */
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
  /** What its times show of the order of dates, and what its texts leave open if they are text for that. */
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

const MARKS = Trait.POINT | Trait.COMMA | Trait.LONE_POINT | Trait.LONE_COMMA;
const ORDERS = Trait.MONTH_FIRST | Trait.EITHER_FIRST | Trait.YEAR_EITHER_END;

/** How files that are spelled alike write one property. Its own texts show that best, and then the files' cells. */
class PropertySpelling {
  /** Those of all its texts. */
  traits = 0;
  readonly #read: ReadOptions;
  readonly #shown: Conventions;
  readonly #conversions = new Map<number, Conversion>();

  constructor(read: ReadOptions, shown: Conventions) {
    this.#read = read;
    this.#shown = shown;
  }

  /** Ask only once `traits` is complete. */
  conversionOf(traits: number): Conversion {
    let conversion = this.#conversions.get(traits);
    if (conversion) return conversion;
    const own = conventionsOf([this.traits & ~Trait.TEXT]);
    // Preambles are often written by other code than rows, so `3.300` keeps its point above rows with commas.
    const decimal = own.decimal ?? (traits & Trait.LONE_COMMA ? this.#shown.decimal : undefined);
    const dateOrder = own.dateOrder ?? this.#shown.dateOrder;
    const convert = traits & NUMERIC ? numberConversion : timeConversion;
    conversion = convert(traits | (this.traits & Trait.YEAR_LAST), this.#read, { decimal, dateOrder });
    this.#conversions.set(traits, conversion);
    return conversion;
  }
}

/** The traits that a text would have with a decimal point and the day first, which no other then contradicts. */
function respelled(traits: number, { dataType }: Conversion): number {
  const hasFraction = traits & MARKS && dataType === "FLOAT64";
  return (traits & ~MARKS & ~ORDERS) | (hasFraction ? Trait.POINT | Trait.FRACTION : 0);
}

/** Each text is read as its own file is spelled. Only the type and the unit are common to all. */
export function typeProperty(
  name: string,
  texts: Cells,
  { read, shownAt }: PropertyRules,
  memory: PropertyMemory = new Map(),
): TypedProperty {
  const cells = new CellReader(read);
  const remembered: Remembered = memory.get(name) ?? { sorted: new Map(), values: new Map() };
  memory.set(name, remembered);
  const { sorted, values } = remembered;
  const spellings = new Map<Conventions, PropertySpelling>();
  const spellingAt = (at: number): PropertySpelling => {
    const shown = shownAt(at);
    if (!spellings.has(shown)) spellings.set(shown, new PropertySpelling(read, shown));
    return spellings.get(shown) as PropertySpelling;
  };
  const census: Census = {};
  const units = new Set<string>();
  const sortedCells = texts.map((text, at) => {
    let cell = text === null ? null : sorted.get(text);
    if (cell === undefined) {
      const bytes = Buffer.from(text as string);
      cell = sortCell(cells, [bytes, 0, bytes.length], name, []) ?? null;
      sorted.set(text as string, cell);
    }
    if (!cell) return null;
    census[cell.sort] = (census[cell.sort] ?? 0) + 1;
    spellingAt(at).traits |= cell.traits;
    if (cell.unit !== undefined) units.add(cell.unit);
    return cell;
  });
  const written = [...spellings.values()].reduce((all, spelling) => all | spelling.traits, 0);
  const content = majorityOf({ name, census, traits: written, statedUnit: unitInName(name), spellings: [...units] });
  if ((content.kind ?? "text") === "text") return { dataType: "STRING", values: texts };

  let traits = needsShift(content, [...units]) ? Trait.FRACTION : 0;
  let doubt: Conversion["doubt"];
  let sureLead = 0;
  const conversions = sortedCells.map((cell, at) => {
    if (!cell) return undefined;
    const conversion = spellingAt(at).conversionOf(cell.traits);
    traits |= respelled(cell.traits, conversion);
    doubt ??= conversion.doubt;
    sureLead += conversion.doubt ? -1 : 1;
    return conversion;
  });
  if (sureLead < 0) return { dataType: "STRING", values: texts, doubt };
  const rules = {
    read: { timeZone: read.timeZone },
    declared: [],
    expected: [],
    prefersFloats: false,
    hasSteps: false,
    addedColumnCount: 0,
  };
  const common = conversionOf({ name, ...content }, traits, rules, {});
  const { dataType } = common;
  if (dataType === "STRING") return { dataType, values: texts, doubt: common.doubt };
  const zone = dataType === "TIMESTAMP" && read.timeZone ? Zone.named(read.timeZone) : undefined;
  const type = JSON.stringify([content, dataType]);
  if (type !== remembered.type) values.clear();
  remembered.type = type;
  const typed: TypedProperty = { dataType, unit: content.unit, values: texts.map(() => null) };
  if (dataType === "TIMESTAMP") typed.shown = conventionsOf([written]);
  conversions.forEach((own, at) => {
    if (!own) return;
    const text = texts[at] as string;
    const isUsual = own.decimal === "." && own.dateOrder === "DMY";
    const key = isUsual ? text : `${own.decimal}${own.dateOrder}\0${text}`;
    let value = own.doubt ? null : values.get(key);
    if (value === undefined) {
      value = cellOf(text, content, { ...own, dataType }, cells, zone);
      values.set(key, value);
    }
    typed.values[at] = value;
    if (value !== null) return;
    typed.oddTexts ??= texts.map(() => null);
    typed.oddTexts[at] = text;
  });
  return typed;
}

/** A property of one file. */
export function typeOneProperty(name: string, text: string, read: ReadOptions, shown: Conventions = {}): TypedProperty {
  return typeProperty(name, [text], { read, shownAt: () => shown });
}
