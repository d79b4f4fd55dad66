// The type of one column: what was declared, or else what most of its cells are.
import type { DateOrder } from "../../../table/scan-time.ts";
import type { Field } from "../../../table/schema.ts";
import { Trait } from "../../../table/traits.ts";
import { namesAnIdentifier, namesAVersion } from "../../../table/union/identity.ts";
import { isUnit, prefixShift } from "../../../table/units.ts";
import type { ReadOptions } from "../../options.ts";
import { type Ballot, type Content, majorityOf } from "./majority.ts";
import {
  AS_TEXT,
  type Conventions,
  type Conversion,
  inferConversion,
  kindOfType,
  numberConversion,
  timeConversion,
  traitsOfValues,
  withRoomForFractions,
} from "./type-rules.ts";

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
  /** How many columns the table gets after these, such as the name of the file. */
  addedColumnCount: number;
}

export interface ColumnType extends Content {
  name: string;
  declared?: Field;
  /** The declared type is a step's or an appending table's, not the user's choice, so `007` does not fit a number. */
  isStrict?: boolean;
  /** The order of dates under which its clock runs steadily. */
  steadyOrder?: DateOrder;
  /** The order of dates that its header or the preamble names. */
  statedOrder?: DateOrder;
}

/** Whether a cell that is no value of the column is kept beside it. If not, its row is bad. */
export function keepsOddCells({ declared, isStrict }: ColumnType): boolean {
  return !declared || (isStrict === true && declared.nullable !== false);
}

/** An appending table may hold an identifier as numbers. These are the traits of later ones that it would change. */
export function traitsOfLabels({ name, dataType }: Field): number {
  if (!namesAnIdentifier(name)) return 0;
  return Trait.CODE | Trait.PADDED | Trait.UNHOLDABLE | (dataType === "INT64" ? 0 : Trait.UNSAFE);
}

/** What a column holds, and whether it has odd cells as far as the census shows. */
export function contentOf(
  ballot: Ballot,
  { declared, isStrict }: Pick<ColumnType, "declared" | "isStrict">,
  { prefersFloats }: Pick<Rules, "prefersFloats">,
): Content & { hasOddCells?: boolean } {
  if (!declared) {
    const { statedUnit, census } = ballot;
    const content = majorityOf(ballot);
    // An appending table's first file may hold only `OPEN`. The unit shows that later ones will bring numbers.
    const awaitsNumbers =
      prefersFloats && content.kind === "text" && census.word && !census.code && isUnit(statedUnit ?? "");
    return awaitsNumbers ? { kind: "number", unit: statedUnit, hasOddCells: true } : content;
  }
  const kind = kindOfType(declared.dataType);
  if (kind !== "number") return { kind };
  // An appending table's unit is for cells that state one. A file's own unit is converted to it later.
  const unit = (isStrict ? ballot.statedUnit : undefined) ?? declared.properties.unit ?? ballot.statedUnit;
  // An appending table's numbers have its unit or none, whatever a later file's cells say.
  const voted = isStrict || declared.properties.unit ? undefined : majorityOf({ ...ballot, name: "" });
  return voted?.needsUnit ? { kind, unit: voted.unit, needsUnit: true } : { kind, unit };
}

/** Whether any of these units has another prefix than the column's. */
export function needsShift({ unit }: Content, spellings: readonly string[]): boolean {
  return unit !== undefined && spellings.some((spelling) => prefixShift(spelling, unit));
}

function conversionUnder(
  column: ColumnType,
  traits: number,
  rules: Rules,
  given: Conventions,
  shown: Conventions,
): Conversion {
  const dataType = column.declared?.dataType;
  if (dataType === "TIMESTAMP") return timeConversion(traits, given, shown);
  if (dataType === "STRING" || dataType === "BOOL") return { ...AS_TEXT, dataType };
  // FLOAT32 is read as FLOAT64, and `conform` narrows it.
  if (dataType)
    return { ...numberConversion(traits, given, shown), dataType: dataType === "FLOAT32" ? "FLOAT64" : dataType };
  // An appending table's `3` may be followed by `3.10`.
  const mayHavePoint =
    traits & (Trait.POINT | Trait.LONE_POINT) || (rules.prefersFloats && column.name !== rules.index);
  const isVersion = mayHavePoint && traits & Trait.NUMBER && namesAVersion(column.name);
  // Among lots such as `2611`, `26E1` is one more.
  const isLabel = traits & Trait.CODE && !(traits & (Trait.POINT | Trait.COMMA)) && namesAnIdentifier(column.name);
  const conversion = isVersion || isLabel ? AS_TEXT : inferConversion(traits, given, shown);
  if (column.name !== rules.index) return rules.prefersFloats ? withRoomForFractions(conversion, traits) : conversion;
  // A counter that fits INT32 in an appending table's first file may not in a later one.
  const mayOutgrow = traits === 0 || (rules.prefersFloats && conversion.dataType === "INT32");
  return mayOutgrow ? { ...conversion, dataType: "INT64" } : conversion;
}

/** How a column's cells are converted, given all the traits that they have shown. */
export function conversionOf(column: ColumnType, allTraits: number, rules: Rules, shown: Conventions): Conversion {
  const traits = traitsOfValues(allTraits, column.kind);
  const conversion = conversionUnder(column, traits, rules, rules.read, shown);
  const dateOrder = rules.read.dateOrder ?? column.steadyOrder ?? column.statedOrder;
  const isSettled = conversion.doubt === "dateOrder" && dateOrder && traits & Trait.TIME;
  return isSettled ? conversionUnder(column, traits, rules, { ...rules.read, dateOrder }, shown) : conversion;
}
