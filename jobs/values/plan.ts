import { quote, UserError } from "../../table/errors.ts";
import { type Field, MAX_COLUMNS, positionOf, uniqueNames } from "../../table/schema.ts";
import { Trait } from "../../table/traits.ts";
import { unitInName } from "../../table/unit-in-name.ts";
import { hasShifts, zoneInName } from "../../table/zone.ts";
import type { Layout } from "../layout/layout.ts";
import { declaredByEdit, editOf, refuseOtherUnit } from "../output/column-edits.ts";
import type { Source } from "./derived/derivation.ts";
import { type DerivedColumn, findDerived, isWatched } from "./derived/list.ts";
import { censusOf, type Evidence } from "./evidence.ts";
import { type Fold, settleFolds } from "./times/folds.ts";
import { statedOrder } from "./times/stated-order.ts";
import { steadyOrder } from "./times/steady-clock.ts";
import {
  type ColumnType,
  contentOf,
  conversionOf,
  needsShift,
  type Rules,
  traitsOfLabels,
} from "./types/column-type.ts";
import { missingCodesOf } from "./types/missing-codes.ts";
import {
  AS_TEXT,
  type Conventions,
  type Conversion,
  conventionsOf,
  gainsFractions,
  sameConversion,
  traitsOfValues,
} from "./types/type-rules.ts";

export type { Rules };

export interface ColumnPlan extends ColumnType {
  conversion: Conversion;
  /** The unit that its name or the header gives. */
  statedUnit?: string;
  /** Set while reading, once a cell has had a unit. */
  hasUnitsInCells?: boolean;
  zone?: string;
  /** It has odd cells, and so a column `NAME (text)`. */
  hasOddCells?: boolean;
  /** Numbers with any of these traits are odd cells. */
  oddTraits?: number;
  /** It is text because the table has no room for that column. */
  lacksRoom?: boolean;
  /** A derivation needs the range of its numbers. */
  isWatched?: boolean;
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
  derived: DerivedColumn[];
  /** The positions that `read.timestamp` joins into the first of them. */
  joined?: number[];
  /** The numbers that the preamble declares to mean no value. */
  missingCodes: number[];
  folds: Fold[];
  /** How many passes over all the rows led to it. */
  passCount: number;
  /** The positions of columns that a sample took for values, and an exact count did not. They are not tried again. */
  refuted: number[];
}

export type History = Pick<Plan, "folds" | "passCount" | "refuted">;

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
    used.slice(from, to).map((_, at) => (byOrder ? rules.declared[at]?.name : undefined) ?? given[from + at] ?? ""),
  );
  return used.map((_, at) => (at >= from ? names[at - from] : undefined));
}

function joinedPositions(names: readonly (string | undefined)[], { read }: Rules): number[] | undefined {
  const columns = read.timestamp && names.map((name = "") => ({ name }));
  const joined = columns && read.timestamp?.from.map((wanted) => positionOf(columns, wanted));
  const name = read.timestamp?.name ?? "timestamp";
  if (!joined || !names.some((own, at) => own === name && !joined.includes(at))) return joined;
  throw new UserError({
    problem: `There is a column ${quote(name)} already`,
    fix: "Choose another read.timestamp.name.",
  });
}

const NAMES_A_CLOCK = /^(?:time|zeit|uhrzeit|heure|hora|ora|orario|aika|klo|kellonaika|tid|tijd|czas|čas)$/i;

/** Italians and Finns write `09.30.00`, which may pass for a date. Beside one, under such a name, it is none. */
function isClockWithPoints(
  { layout, evidence }: Pick<Plan, "layout" | "evidence">,
  position: number,
  name: string,
): boolean {
  const hasDates = (at: number): boolean => (evidence.traits[at] & (Trait.TIME | Trait.TIME_OF_DAY)) === Trait.TIME;
  return hasDates(position) && hasDates(position - 1) && layout.dialect !== undefined && NAMES_A_CLOCK.test(name);
}

/** Names each column and says what it holds. Its conversion needs the other columns, and comes later. */
function columnsOf(
  plan: Omit<Plan, "columns" | "derived" | "shown">,
  names: readonly (string | undefined)[],
): ColumnPlan[] {
  const { layout, rules, evidence, joined, refuted } = plan;
  const fields = new Map([...rules.expected, ...rules.declared].map((field) => [field.name, field]));
  const ownNames = new Set(rules.declared.map(({ name }) => name));
  return names.map((given, position): ColumnPlan => {
    const isJoin = joined?.[0] === position;
    const name = isJoin ? (rules.read.timestamp?.name ?? "timestamp") : (given ?? "");
    const isDropped = given === undefined || (!isJoin && joined?.includes(position));
    const edited = declaredByEdit(rules.read.columnEdits, name);
    const field = isDropped ? undefined : (edited ?? fields.get(name));
    const declared: Field | undefined = isJoin ? { name, properties: {}, ...field, dataType: "TIMESTAMP" } : field;
    const isStrict = field !== undefined && !edited && !ownNames.has(name);
    const traits = evidence.traits[position] ?? 0;
    const givenUnit = editOf(rules.read.columnEdits, name)?.unit || layout.columnProperties[position]?.unit;
    const statedUnit = isJoin ? undefined : (givenUnit ?? unitInName(name));
    const ballot = {
      name,
      traits,
      statedUnit,
      census: censusOf(evidence, position),
      spellings: evidence.units[position] ?? [],
    };
    const content =
      refuted.includes(position) || (!declared && isClockWithPoints(plan, position, name))
        ? { kind: "text" as const }
        : contentOf(ballot, { declared, isStrict }, rules);
    refuseOtherUnit(rules.read.columnEdits, name, content);
    return {
      name,
      declared,
      isStrict,
      oddTraits: isStrict ? traitsOfLabels(field) : undefined,
      isDropped,
      statedUnit,
      kind: content.kind,
      unit: content.unit,
      needsUnit: content.needsUnit,
      hasOddCells: content.hasOddCells || position in evidence.oddCells,
      statedOrder: statedOrder(layout, position, traits),
      steadyOrder: evidence.clockSteps[position] && steadyOrder(evidence.clockSteps[position], traits),
      isWatched: isWatched(name) || (position === 0 && layout.pairs.length > 1),
      isEmpty: !declared && traits === 0 && rules.hasSteps,
      conversion: AS_TEXT,
      zone: undefined,
    };
  });
}

/** What the file's columns show of its decimal mark and its order of dates. */
function conventionsShown(columns: readonly ColumnPlan[], traits: readonly number[], { dialect }: Layout): Conventions {
  const shown = conventionsOf(columns.map(({ kind }, position) => traitsOfValues(traits[position], kind)));
  if (shown.decimal === "," && dialect?.delimiter === ",") shown.mayHaveLists = true;
  const orders = new Set(columns.map((column) => column.steadyOrder ?? column.statedOrder));
  orders.delete(undefined);
  return orders.size === 1 && !orders.has("YMD") ? { ...shown, dateOrder: shown.dateOrder ?? [...orders][0] } : shown;
}

function keepAsText(column: ColumnPlan): void {
  Object.assign(column, {
    kind: "text",
    conversion: AS_TEXT,
    unit: undefined,
    needsUnit: undefined,
    hasOddCells: false,
  });
}

function settleConversion(column: ColumnPlan, position: number, { evidence, rules, shown }: Plan): void {
  const hasShift = needsShift(column, evidence.units[position] ?? []);
  const traits = (evidence.traits[position] ?? 0) | (hasShift ? Trait.FRACTION : 0);
  column.conversion = conversionOf(column, traits, rules, shown);
  const { dataType, doubt } = column.conversion;
  // An INDEX has no nulls. Numbers that must stay text, such as `007`, need not be told from the words among them.
  const isText = (dataType === "STRING" && !doubt) || (column.name === rules.index && !column.declared);
  if (column.hasOddCells && isText) keepAsText(column);
  if (dataType === "STRING" || column.isDropped) column.hasOddCells = false;
}

function zoneOf(
  { layout, rules }: Plan,
  names: readonly (string | undefined)[],
  positions: readonly number[],
): string | undefined {
  const labels = positions.map((at) => `${names[at]} ${layout.columnProperties[at]?.unit ?? ""}`);
  return rules.read.timeZone ?? zoneInName(labels.join(" "));
}

function derivedOf({ columns, evidence, layout }: Plan): DerivedColumn[] {
  const { clock, duration, "time of day": timeOfDay } = evidence.census;
  // Every derivation starts from a clock, a watched range or the preamble. Most tables have none.
  if (!(clock || duration || timeOfDay || Object.keys(evidence.ranges).length > 0 || layout.pairs.length > 1))
    return [];
  const sources = columns.flatMap(({ name, isDropped, unit, statedUnit, kind, conversion }, position): Source[] => {
    const all = evidence.traits[position] ?? 0;
    const traits = kind === "text" ? all : traitsOfValues(all, kind);
    const [census, range] = [censusOf(evidence, position), evidence.ranges[position]];
    return isDropped ? [] : [{ position, name, unit: unit ?? statedUnit, kind, conversion, traits, census, range }];
  });
  // A table that was exported and is read again has them already.
  const isThere = (derived: DerivedColumn): boolean =>
    sources.some(
      ({ name, kind }) => name === derived.name && kind === (derived.dataType === "TIMESTAMP" ? "time" : "number"),
    );
  return findDerived(sources, layout.pairs).filter((derived) => !isThere(derived));
}

/** Generated columns must not make a table too wide that its own columns would not. */
function fitToLimit(plan: Plan): void {
  const kept = plan.columns.filter(({ isDropped }) => !isDropped);
  const companionCount = kept.filter(({ conversion }) => conversion.companion).length;
  let room = MAX_COLUMNS - kept.length - companionCount - plan.rules.addedColumnCount;
  room -= plan.derived.length + Number(plan.layout.spans[0].block !== undefined);
  if (room < 0) room += plan.derived.splice(Math.max(0, plan.derived.length + room)).length;
  for (const column of kept) {
    if (!column.hasOddCells || column.declared || room-- > 0) continue;
    keepAsText(column);
    column.lacksRoom = true;
  }
}

export function makePlan(layout: Layout, rules: Rules, given: Evidence, history?: History): Plan {
  const evidence = { ...given, traits: traitsWithYearPlace(given) };
  const names = namesOf(layout, evidence, rules);
  const { folds = [], passCount = 0, refuted = [] } = history ?? {};
  const basis = {
    layout,
    rules,
    evidence,
    joined: joinedPositions(names, rules),
    missingCodes: missingCodesOf(layout.pairs),
    folds: settleFolds(evidence.folds, folds),
    passCount,
    refuted,
  };
  const columns = columnsOf(basis, names);
  const plan: Plan = { columns, shown: conventionsShown(columns, evidence.traits, layout), derived: [], ...basis };
  for (const [position, column] of columns.entries()) {
    settleConversion(column, position, plan);
    if (column.conversion.dataType === "TIMESTAMP")
      column.zone = zoneOf(plan, names, plan.joined?.[0] === position ? plan.joined : [position]);
  }
  plan.derived = derivedOf(plan);
  for (const derived of plan.derived) if (derived.isLocal) derived.zone = zoneOf(plan, names, derived.sources);
  if (!rules.hasSteps) fitToLimit(plan);
  return plan;
}

/** Whether a row's values depend on the rows before it, so that the table cannot be read in ranges. */
export function needsRowOrder({ columns, derived }: Plan): boolean {
  const hasSummerTime = [...columns, ...derived].some(({ zone }) => zone !== undefined && hasShifts(zone));
  return hasSummerTime || derived.some(({ countsRows }) => countsRows);
}

/**
 * How the rows that were written under one plan compare with what the other would give. `amendable`: they differ only
 * in columns that have turned out to need a `NAME (text)`, or to have fractions.
 */
export function comparePlans(written: Plan, wanted: Plan): "same" | "amendable" | "different" {
  const [ours, theirs] = [written, wanted].map(({ columns }) => columns.filter(({ isDropped }) => !isDropped));
  const isAlike = (column: ColumnPlan, other: ColumnPlan): boolean =>
    column.name === other.name &&
    column.isEmpty === other.isEmpty &&
    (sameConversion(column.conversion, other.conversion) || gainsFractions(column.conversion, other.conversion)) &&
    (column.conversion.dataType === "STRING" || (column.unit === other.unit && column.needsUnit === other.needsUnit)) &&
    (!column.hasOddCells || other.hasOddCells === true);
  const restOf = ({ folds, derived }: Plan): string => JSON.stringify([folds, derived]);
  if (ours.length !== theirs.length || restOf(written) !== restOf(wanted)) return "different";
  if (!ours.every((column, at) => isAlike(column, theirs[at]))) return "different";
  const lacks = (column: ColumnPlan, other: ColumnPlan): boolean =>
    (other.hasOddCells && !column.hasOddCells) || gainsFractions(column.conversion, other.conversion);
  return ours.some((column, at) => lacks(column, theirs[at])) ? "amendable" : "same";
}
