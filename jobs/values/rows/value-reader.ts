import { Trait } from "../../../table/traits.ts";
import { prefixShift, shiftPoint } from "../../../table/units.ts";
import { Cell, type Row } from "../../formats/row.ts";
import type { CellReader } from "../cell-reader.ts";
import type { ColumnPlan, Plan } from "../plan.ts";
import { keepsOddCells } from "../types/column-type.ts";
import { kindOfCell, NUMERIC } from "../types/conversion.ts";
import { USUAL_CODES } from "../types/missing-codes.ts";
import { type Quantity, readQuantity } from "../types/quantities.ts";

/** Reads a cell as one of its column. A cell that is no value of that column, an odd cell, has the trait TEXT. */
export class ValueReader {
  /** The last cell, if it had a unit, with the places by which its point was moved. */
  quantity: (Quantity & { shift: number }) | undefined;
  /** The last cell was odd only because its number is a code for no reading. */
  wasCode = false;
  /** The numbers that the fast path must not take for ordinary ones. */
  readonly codes: number[];
  private readonly cells: CellReader;
  private readonly missingCodes: readonly number[];

  constructor(cells: CellReader, { missingCodes }: Plan) {
    this.cells = cells;
    this.missingCodes = missingCodes;
    this.codes = [...new Set([...missingCodes, ...cells.nullNumbers, ...USUAL_CODES])];
  }

  /** The cell's traits, or 0 if it is empty. Its value is in `cells.value`. */
  read(row: Row, position: number, column: ColumnPlan): number {
    const { decimal, dateOrder } = column.conversion;
    const traits = this.cells.read(row, position, decimal, dateOrder);
    const end = row.kinds[position] === Cell.TEXT ? row.ends[position] : -1;
    return this.inColumn(traits, column, row.bytes, row.starts[position], end);
  }

  readText(bytes: Buffer, start: number, end: number, column: ColumnPlan): number {
    const { decimal, dateOrder } = column.conversion;
    return this.inColumn(this.cells.readText(bytes, start, end, decimal, dateOrder), column, bytes, start, end);
  }

  /** `end` is -1 for a cell whose format says what it is. */
  private inColumn(given: number, column: ColumnPlan, bytes: Buffer, start: number, end: number): number {
    const { kind, unit, needsUnit } = column;
    const { value } = this.cells;
    this.quantity = undefined;
    this.wasCode = false;
    if (given === 0 || given === Trait.NULL_WORD || kind === undefined || kind === "text") return given;
    const mayHaveUnit = given === Trait.TEXT && unit !== undefined && end >= 0;
    const traits = mayHaveUnit ? this.readWithUnit(bytes.toString("utf8", start, end).trim(), column, unit) : given;
    if (kindOfCell(traits) !== kind) return Trait.TEXT | (traits & Trait.CONTRADICTION);
    if (!(traits & NUMERIC)) return traits;
    if (mayHaveUnit && this.cells.nullNumbers.includes(value[0])) return 0;
    this.wasCode = ((traits & Trait.OVERLOAD) !== 0 || this.missingCodes.includes(value[0])) && keepsOddCells(column);
    if (this.wasCode || (needsUnit && !mayHaveUnit && value[0] !== 0)) return Trait.TEXT;
    return value[0] < 0 && USUAL_CODES.includes(value[0]) ? traits | Trait.LISTED : traits;
  }

  private readWithUnit(text: string, { conversion }: ColumnPlan, unit: string): number {
    const quantity = readQuantity(text, conversion.decimal);
    const shift = quantity && prefixShift(quantity.unit, unit);
    if (!quantity || shift === undefined || quantity.traits & (Trait.UNHOLDABLE | Trait.UNSAFE)) return Trait.TEXT;
    if (this.cells.contradicts(quantity.traits)) return Trait.TEXT | Trait.CONTRADICTION;
    this.cells.value[0] = quantity.plain === undefined ? Number.NaN : shiftPoint(quantity.plain, shift);
    this.quantity = { shift, ...quantity };
    return shift === 0 ? quantity.traits : quantity.traits | Trait.FRACTION;
  }
}
