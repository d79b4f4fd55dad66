// Unites the columns of many tables. It looks at no rows, so a union can be described without reading any.
import { quote, UserError } from "../errors.ts";
import { groupsOf } from "../group-by.ts";
import { type Column, type DataType, freeName, isGenerated, NUMERIC_TYPES, textFieldOf } from "../schema.ts";
import { unitInName } from "../unit-in-name.ts";
import { commonUnit, parseUnit } from "../units.ts";
import {
  type Aliases,
  currentName,
  keyMaker,
  namesAnIdentifier,
  nameWithUnit,
  shiftBetween,
  unitOf,
} from "./identity.ts";

/** The tables that have the same columns. */
export interface Variant {
  columns: Column[];
  /** For each column, how many of the tables have a value in it, as far as is known. */
  filledCounts: number[];
  /** For each column, whether it is certain that none of the tables has. */
  areEmpty: boolean[];
}

/** A variant's column that feeds a united one. */
export interface Feed {
  position: number;
  /** The type that the column's values are converted to. */
  dataType: DataType;
  /** The power of ten that brings them to the united unit. */
  shift: number;
  /** It feeds `NAME (text)`, with the cells that cannot be converted. */
  isRest?: boolean;
}

export interface UnitedColumn extends Column {
  /** By variant. */
  feeds: (readonly Feed[])[];
}

interface Use {
  variant: number;
  position: number;
  column: Column;
  filledCount: number;
}

/** Among unlike tables, most lack most columns. */
const NO_FEEDS: readonly Feed[] = [];

function weightOf(uses: readonly Use[]): number {
  return uses.reduce((sum, { filledCount }) => sum + filledCount, 0);
}

function isNumeric({ column }: Use): boolean {
  return NUMERIC_TYPES.includes(column.dataType);
}

function unitsOf(uses: readonly Use[]): string[] {
  return [...new Set(uses.flatMap(({ column }) => (column.dataType === "TIMESTAMP" ? [] : (unitOf(column) ?? []))))];
}

/** Parts one name's uses by unit. Numbers that state no unit join the others only if those all agree on theirs. */
function byUnit(uses: readonly Use[]): Use[][] {
  const units = unitsOf(uses);
  if (units.every((unit) => shiftBetween(unit, units[0]) === 0)) return [[...uses]];
  const baseOf = (unit: string): string => parseUnit(unit)?.base ?? unit;
  return groupsOf(uses, (use) => {
    const [unit] = unitsOf([use]);
    return unit === undefined && isNumeric(use) ? "" : baseOf(unit ?? units[0]);
  });
}

/** What most of the tables hold. Text never wins over measurements: numbers that have a unit or a fraction. */
function typeOf(uses: readonly Use[], isConverted: boolean): DataType {
  const texts = uses.filter(({ column }) => column.dataType === "STRING");
  const typed = uses.filter(({ column }) => column.dataType !== "STRING");
  const families = groupsOf(typed, (use) => (isNumeric(use) ? "number" : use.column.dataType));
  const [winners] = families.sort((a, b) => weightOf(b) - weightOf(a));
  // As text, the numbers among the words would stand in one column with different units.
  if (!winners) return isConverted ? "FLOAT64" : "STRING";
  const types = new Set(winners.map(({ column }) => column.dataType));
  const isMeasured = unitsOf(uses).length > 0 || types.has("FLOAT64") || types.has("FLOAT32");
  const isLabel = namesAnIdentifier(uses[0].column.name) && unitsOf(uses).length === 0;
  if (isLabel ? weightOf(texts) > 0 : !isMeasured && weightOf(texts) > weightOf(winners)) return "STRING";
  if (!isNumeric(winners[0])) return winners[0].column.dataType;
  if (isConverted || types.has("FLOAT64")) return "FLOAT64";
  if (types.has("FLOAT32")) return types.size === 1 && texts.length === 0 ? "FLOAT32" : "FLOAT64";
  // A text column may hold fractions among its words.
  return types.has("INT64") ? "INT64" : weightOf(texts) > 0 ? "FLOAT64" : "INT32";
}

/** Whether the type holds any value of the other. */
export function holdsAll(to: DataType, from: DataType): boolean {
  if (to === from || to === "STRING") return true;
  return to === "FLOAT64" ? from === "INT32" || from === "FLOAT32" : to === "INT64" && from === "INT32";
}

class Uniter {
  readonly columns: UnitedColumn[] = [];
  readonly #variants: readonly Variant[];
  readonly #aliases: Aliases;
  readonly #taken = new Set<string>();
  /** The uses of each variant's `NAME (text)` columns, by NAME. */
  readonly #texts: Map<string, Use>[];

  constructor(variants: readonly Variant[], aliases: Aliases) {
    this.#variants = variants;
    this.#aliases = aliases;
    this.#texts = variants.map(() => new Map());
  }

  /** Keeps a `NAME (text)` for the column that it belongs to, and says whether it was one. */
  setAside(use: Use): boolean {
    const { textOf } = use.column.properties;
    const isText = isGenerated(use.column) && this.#variants[use.variant].columns.some(({ name }) => name === textOf);
    if (isText) this.#texts[use.variant].set(textOf, use);
    return isText;
  }

  #add(column: Omit<Column, "columnType">, feeds: [Use, Omit<Feed, "position">][]): string {
    const name = freeName(column.name, this.#taken);
    this.#taken.add(name);
    const united: UnitedColumn = { ...column, name, columnType: "NULLABLE", feeds: this.#variants.map(() => NO_FEEDS) };
    for (const [{ variant, position }, feed] of feeds)
      united.feeds[variant] = [...united.feeds[variant], { position, ...feed }];
    this.columns.push(united);
    return name;
  }

  #nameOf(uses: readonly Use[], unit: string | undefined, hasRivals: boolean): string {
    const name = currentName(uses[0].column.name, this.#aliases);
    const stated = unitInName(name);
    const misleads = stated === undefined ? hasRivals : shiftBetween(stated, unit) !== 0;
    return unit !== undefined && misleads ? nameWithUnit(name, unit) : name;
  }

  /** Makes one column of these, and a second for the cells that are no values of its type. */
  unite(uses: readonly Use[], hasRivals: boolean): void {
    const units = unitsOf(uses);
    const unit = units.length > 0 ? commonUnit(units) : undefined;
    const shiftOf = (use: Use): number => shiftBetween(unitsOf([use])[0], unit) ?? 0;
    const dataType = typeOf(uses, uses.some(shiftOf));
    const isNumber = NUMERIC_TYPES.includes(dataType);
    const { unit: _, ...properties } = uses[0].column.properties;
    const isShared = ([key, value]: [string, string]): boolean =>
      uses.every(({ column }) => column.properties[key] === value);
    const shared = Object.fromEntries(Object.entries(properties).filter(isShared));
    // Text cannot be converted, so it has a unit only if all of it has the same.
    const hasUnit = unit !== undefined && (isNumber || !uses.some(shiftOf));
    const name = this.#add(
      { name: this.#nameOf(uses, unit, hasRivals), dataType, properties: hasUnit ? { ...shared, unit } : shared },
      uses.map((use) => [use, { dataType, shift: isNumber ? shiftOf(use) : 0 }]),
    );
    const written = uses.flatMap((use) => this.#texts[use.variant].get(use.column.name) ?? []);
    if (dataType === "STRING") {
      const { feeds } = this.columns[this.columns.length - 1];
      for (const { variant, position } of written)
        feeds[variant] = [{ position, dataType, shift: 0 }, ...feeds[variant]];
      return;
    }
    const misfits = uses.filter(
      ({ column, variant, position }) =>
        !holdsAll(dataType, column.dataType) && !this.#variants[variant].areEmpty[position],
    );
    if (written.length + misfits.length === 0) return;
    this.#add(textFieldOf(name), [
      ...written.map((use): [Use, Omit<Feed, "position">] => [use, { dataType: "STRING", shift: 0 }]),
      ...misfits.map((use): [Use, Omit<Feed, "position">] => [use, { dataType, shift: 0, isRest: true }]),
    ]);
  }
}

/** A union has an entry for each column in each variant, so that of a whole mixed folder would fill any memory. */
export function refuseOversized(name: string, entryCount: number, most: number): void {
  if (entryCount <= most) return;
  throw new UserError({
    kind: "too-large",
    problem: `The tables of ${quote(name)} have too many different columns and properties to be read as one`,
    fix: "Query one of its datasets or tables. `tabledrop datasets` lists the datasets.",
  });
}

/** The columns of all the variants as one list, in the order in which they first occur. */
export function uniteColumns(
  variants: readonly Variant[],
  aliases: Aliases,
  isWanted: (column: Column) => boolean = () => true,
): UnitedColumn[] {
  const uniter = new Uniter(variants, aliases);
  const uses = variants
    .flatMap(({ columns, filledCounts }, variant) =>
      columns.map((column, position): Use => ({ variant, position, column, filledCount: filledCounts[position] })),
    )
    .filter((use) => isWanted(use.column) && !uniter.setAside(use));
  const tables = groupsOf(uses, ({ variant }) => variant).map((own) => own.map(({ column }) => column));
  const keyOf = keyMaker(tables, aliases);
  for (const namesakes of groupsOf(uses, ({ column }) => keyOf(column.name))) {
    const groups = byUnit(namesakes);
    for (const group of groups) uniter.unite(group, groups.length > 1);
  }
  return uniter.columns;
}
