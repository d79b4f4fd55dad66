import type { DecimalMark } from "../../../table/read-number.ts";
import { scanCell } from "../../../table/scan-number.ts";
import { type Suffix, suffixOf, traitsWithUnit } from "../../../table/suffix.ts";
import { Trait } from "../../../table/traits.ts";
import { prefixShift, shiftPoint } from "../../../table/units.ts";
import { Cell, type Row } from "../../formats/row.ts";
import type { CellReader } from "../cell-reader.ts";
import type { ColumnPlan, Plan } from "../plan.ts";
import { keepsOddCells } from "../types/column-type.ts";
import { USUAL_CODES } from "../types/missing-codes.ts";
import { readQuantity } from "../types/quantities.ts";
import { kindOfCell, NUMERIC } from "../types/type-rules.ts";

/** Among times and booleans, `NaN` is one more word for no value. */
function isNotANumber(traits: number, value: number): boolean {
  return traits === (Trait.NUMBER | Trait.FRACTION) && Number.isNaN(value);
}

/** Reads a cell as one of its column. A cell that is no value of that column, an odd cell, has the trait TEXT. */
export class ValueReader {
  /** The unit of the last cell, if that is the first in its column to write it so. */
  newSuffix: Suffix | undefined;
  hadUnit = false;
  /** By position, the units that cells have had. */
  readonly suffixes: (Suffix[] | undefined)[] = [];
  /** The last cell was odd only because its number is a code for no reading. */
  wasCode = false;
  /** The numbers that the preamble or `read.nulls` says are no values. */
  readonly codes: number[];
  private readonly cells: CellReader;
  private readonly missingCodes: readonly number[];

  constructor(cells: CellReader, { missingCodes }: Plan) {
    this.cells = cells;
    this.missingCodes = missingCodes;
    this.codes = [...missingCodes, ...cells.nullNumbers];
  }

  /** For the fast paths: the traits of a number that was scanned, with SUSPECT only if it is a code of any kind. */
  vetted(traits: number, value: number): number {
    const isCode = this.codes.includes(value) || (traits & Trait.SUSPECT && USUAL_CODES.includes(value));
    return isCode ? traits | Trait.SUSPECT : traits & ~Trait.SUSPECT;
  }

  /** The cell's traits, or 0 if it is empty. Its value is in `cells.value`. */
  read(row: Row, position: number, column: ColumnPlan): number {
    if (position < row.count && row.kinds[position] === Cell.TEXT)
      return this.readText(row.bytes, row.starts[position], row.ends[position], position, column);
    this.hadUnit = false;
    this.newSuffix = undefined;
    return this.inColumn(
      this.cells.read(row, position, column.conversion.decimal, column.conversion.dateOrder),
      column,
    );
  }

  readText(bytes: Buffer, start: number, end: number, position: number, column: ColumnPlan): number {
    const { decimal, dateOrder } = column.conversion;
    const known = this.suffixes[position];
    this.newSuffix = undefined;
    let traits = known === undefined ? 0 : this.scanWithUnit(bytes, start, end, known, decimal);
    this.hadUnit = traits !== 0;
    if (traits === 0) traits = this.cells.readText(bytes, start, end, decimal, dateOrder);
    if (traits === Trait.TEXT && column.unit !== undefined)
      traits = this.readWithUnit(bytes.toString("utf8", start, end).trim(), known ?? [], column.unit, decimal);
    if (!this.hadUnit) return this.inColumn(traits, column);
    if (this.cells.contradicts(traits)) return Trait.TEXT | Trait.CONTRADICTION;
    return this.cells.nullNumbers.includes(this.cells.value[0]) ? 0 : this.inColumn(traits, column);
  }

  private inColumn(traits: number, column: ColumnPlan): number {
    const { kind, needsUnit } = column;
    this.wasCode = false;
    if (traits === 0 || traits === Trait.NULL_WORD || kind === undefined || kind === "text") return traits;
    const value = this.cells.value[0];
    if (kind !== "number" && isNotANumber(traits, value)) return Trait.NULL_WORD;
    if (kindOfCell(traits) !== kind) return Trait.TEXT | (traits & Trait.CONTRADICTION);
    if (!(traits & NUMERIC)) return traits;
    const isCode =
      (traits & Trait.OVERLOAD) !== 0 || (this.missingCodes.length > 0 && this.missingCodes.includes(value));
    this.wasCode = isCode && keepsOddCells(column);
    if (this.wasCode || traits & (column.oddTraits ?? 0) || (needsUnit && !this.hadUnit && value !== 0))
      return Trait.TEXT;
    return value < 0 && USUAL_CODES.includes(value) ? traits | Trait.SUSPECT : traits;
  }

  /** The quick way, for a plain number before a unit that the column has had. 0 if the cell is anything else. */
  private scanWithUnit(
    bytes: Buffer,
    start: number,
    end: number,
    known: readonly Suffix[],
    decimal: DecimalMark,
  ): number {
    const traits = scanCell(bytes, start, end, decimal.charCodeAt(0), this.cells.value, known);
    this.cells.value[1] = 0;
    return traits & Trait.NUMBER ? traits : 0;
  }

  private readWithUnit(text: string, known: readonly Suffix[], columnUnit: string, decimal: DecimalMark): number {
    const quantity = readQuantity(text, decimal);
    const shift = quantity && prefixShift(quantity.unit, columnUnit);
    if (!quantity || shift === undefined || quantity.traits & (Trait.UNHOLDABLE | Trait.UNSAFE)) return Trait.TEXT;
    this.cells.value[0] = quantity.plain === undefined ? Number.NaN : shiftPoint(quantity.plain, shift);
    this.hadUnit = true;
    const bytes = Buffer.from(quantity.suffix);
    if (!known.some((suffix) => bytes.equals(suffix.bytes)))
      this.newSuffix = suffixOf(new Uint8Array(bytes), quantity.unit, shift);
    return traitsWithUnit(quantity.traits, shift);
  }
}
