import { clip, type Fault } from "../../../table/errors.ts";
import { EXAMPLES, holds, NOT_OF_TYPE } from "../../../table/parse.ts";
import type { DataType } from "../../../table/schema.ts";
import { Trait } from "../../../table/traits.ts";
import { Cell, type Row } from "../../formats/row.ts";
import type { Layout } from "../../layout/layout.ts";
import type { CellReader } from "../cell-reader.ts";
import { type Evidence, NOTABLE_TRAITS, startingEvidence } from "../evidence.ts";
import { type ColumnPlan, conversionOf, type Plan } from "../plan.ts";
import type { LocalTimes } from "../times/local-times.ts";
import { type Conversion, conflicts, NUMERIC, sameConversion } from "../types/conversion.ts";
import { BatchBuilder, EMPTY, NULL_WORD } from "./batch-builder.ts";
import { ColumnTable, Take } from "./column-table.ts";

const MOST_KNOWN_WORDS = 12;
const SCRATCH_ROWS = 60;
const NEW_COLUMN: ColumnPlan = {
  name: "",
  conversion: { dataType: "STRING", decimal: ".", dateOrder: "DMY" },
  isDropped: true,
};

/** Writes rows of cells into a batch under a plan, and gathers the evidence that may overturn it. */
export class RowWriter {
  readonly layout: Layout;
  readonly cells: CellReader;
  readonly evidence: Evidence;
  columns: ColumnTable;
  builder: BatchBuilder;
  /** The plan has been overturned: rows are still examined, but what is written is of no use. */
  stale = false;
  private readonly plan: Plan;
  private readonly localTimes: LocalTimes;
  private readonly conversions: Conversion[];

  constructor(plan: Plan, cells: CellReader, localTimes: LocalTimes, rows: number, reusesMemory: boolean) {
    this.plan = plan;
    this.layout = plan.layout;
    this.cells = cells;
    this.localTimes = localTimes;
    this.evidence = startingEvidence(plan.evidence);
    this.conversions = plan.columns.map(({ conversion }) => conversion);
    this.columns = this.tabulate(plan.columns.length);
    this.builder = this.newBuilder(rows, reusesMemory);
  }

  newBuilder(rows: number, isReturned = false): BatchBuilder {
    const needsRests = this.plan.columns.some(
      ({ conversion }) => conversion.companion || conversion.dataType === "INT64",
    );
    return new BatchBuilder(this.columns.width, rows, needsRests, isReturned);
  }

  /** Writes the row if nothing in it is new or odd. */
  tryWrite(row: Row): boolean {
    const written = this.writeCells(row, false);
    if (!written) this.builder.forgetRow();
    return written;
  }

  /** Writes a row that is known to be data, learning from it, or says why it is a bad row. */
  write(row: Row): Fault | undefined {
    if (row.count > this.columns.width) this.widen(row);
    const columnTraits = this.conversions.map((conversion, position) =>
      this.columns.takes[position] === Take.TEXT
        ? 0
        : this.cells.read(row, position, conversion.decimal, conversion.dateOrder),
    );
    for (const [position, traits] of columnTraits.entries()) {
      const fault = traits === 0 ? undefined : this.checkDeclared(row, position, traits);
      if (fault) return fault;
    }
    for (const [position, traits] of columnTraits.entries()) if (traits !== 0) this.learn(row, position, traits);
    this.writeCells(row, true);
    const fault = this.localTimes.settle(row, this.builder, this.cells);
    this.stale ||= this.localTimes.needsAnotherPass;
    if (fault) {
      this.builder.rowCount--;
      this.builder.forgetRow();
    }
    return fault;
  }

  /** Whether a line of text ends before the columns that the others fill. */
  isShort(cellCount: number): boolean {
    return this.layout.dialect !== undefined && cellCount < Math.min(this.layout.usualCount, this.columns.width);
  }

  /**
   * Whether the cells that were just put into the batch at `row` are surely data. The fast path and the general reader
   * both ask this, and leave any other row to the judge. `valueCount` counts the filled cells in columns of values.
   */
  acceptsRow(row: number, cellCount: number, valueCount: number): boolean {
    const { columns } = this;
    const { nulls, spans, text, capacity } = this.builder;
    const { keyPosition } = this.layout;
    if (this.isShort(cellCount) || (columns.hasValueColumns && valueCount === 0)) return false;
    if (keyPosition >= 0 && nulls[keyPosition * capacity + row] === EMPTY) return false;
    for (let position = 0, slot = row; position < columns.width; position++, slot += capacity) {
      if (nulls[slot] === 0)
        return columns.takes[position] < Take.TEXT || !columns.mayBeLabel(text, spans[slot * 2], spans[slot * 2 + 1]);
    }
    return false;
  }

  /** For the fast path: whether text that it has put into the batch shows nothing new, and is no null. */
  isPlainText(position: number, start: number, end: number): boolean {
    const { text } = this.builder;
    if (this.columns.takes[position] === Take.TEXT) return text[start] > 32 && !this.cells.isUserNull(text, start, end);
    const traits = this.cells.readText(text, start, end, ".", "DMY");
    return traits !== 0 && this.isPlain(position, traits);
  }

  /** Notes the outer numbers of the date that was just scanned, since the one that varies is the day. */
  noteOuterNumbers(position: number): void {
    const { outerNumbers } = this.evidence;
    const seen = outerNumbers[position] ?? [0, 0];
    const first = seen[0] | (1 << this.cells.times.firstNumber);
    const last = seen[1] | (1 << this.cells.times.lastNumber);
    if (first !== seen[0] || last !== seen[1]) outerNumbers[position] = [first, last];
  }

  private isPlain(position: number, traits: number): boolean {
    if (traits & (Trait.YEAR_EITHER_END | Trait.YEAR_USUALLY_LAST)) this.noteOuterNumbers(position);
    return (traits & ~this.columns.plainTraits[position]) === 0;
  }

  private tabulate(width: number): ColumnTable {
    const columns = new ColumnTable(this.layout, width);
    for (let position = 0; position < width; position++) {
      this.conversions[position] ??= NEW_COLUMN.conversion;
      this.evidence.traits[position] ??= 0;
      columns.set(
        position,
        this.plan.columns[position] ?? NEW_COLUMN,
        this.conversions[position],
        this.evidence.traits[position],
      );
      columns.zones[position] = this.localTimes.zones[position];
    }
    return columns;
  }

  private widen(row: Row): void {
    let extent = row.count;
    while (extent > this.columns.width && this.cells.text(row, extent - 1).trim() === "") extent--;
    if (extent <= this.columns.width) return;
    this.stale = true;
    this.columns = this.tabulate(Math.max(extent, Math.ceil(this.columns.width * 1.25)));
    this.builder = this.newBuilder(SCRATCH_ROWS);
  }

  private checkDeclared(row: Row, position: number, traits: number): Fault | undefined {
    const { declared, isStrict, name } = this.plan.columns[position] ?? NEW_COLUMN;
    if (!declared || declared.dataType === "STRING" || traits === Trait.NULL_WORD) return undefined;
    const { dataType } = declared;
    const columnTraits = this.evidence.traits[position] | traits;
    const { decimal, dateOrder } = conversionOf({ name, declared }, columnTraits, this.plan.rules, this.plan.shown);
    this.cells.read(row, position, decimal, dateOrder);
    const isSpelledOtherwise = conflicts(columnTraits);
    if (!isSpelledOtherwise && fits(dataType, traits, this.cells.value) && !(isStrict && traits & Trait.PADDED))
      return undefined;
    const option = dataType === "TIMESTAMP" ? "read.dateOrder" : "read.decimal";
    const origin = isStrict ? "The table's column" : "The column";
    return {
      column: name,
      value: this.cells.text(row, position),
      problem: isSpelledOtherwise ? "is not spelled as the cells above it are" : NOT_OF_TYPE[dataType],
      fix: isSpelledOtherwise
        ? `Correct it, or set ${option}.`
        : `${origin} is ${dataType}, like ${EXAMPLES[dataType]}. Correct the cell, list it in read.nulls, or ${isStrict ? "set table.onNewColumns to new-table" : "declare another type"}.`,
    };
  }

  private learn(row: Row, position: number, traits: number): void {
    const { evidence, plan } = this;
    const column = plan.columns[position] ?? NEW_COLUMN;
    if (traits === Trait.NULL_WORD || traits & Trait.OVERLOAD || (traits & Trait.NUMBER && traits & Trait.FRACTION))
      this.remember(row, position);
    const fresh = traits & ~evidence.traits[position];
    if (fresh === 0) return;
    if (column.declared?.dataType === "STRING") {
      evidence.traits[position] = Trait.TEXT;
      return;
    }
    for (const notable of NOTABLE_TRAITS) {
      if (fresh & notable)
        evidence.examples.push({
          position,
          traits: notable,
          line: row.line,
          text: clip(this.cells.text(row, position)),
        });
    }
    evidence.traits[position] |= traits;
    const conversion = conversionOf(column, evidence.traits[position], plan.rules, plan.shown);
    this.stale ||=
      column.isDropped === true || column.isEmpty === true || !sameConversion(conversion, this.conversions[position]);
    this.conversions[position] = conversion;
    this.columns.set(position, column, conversion, evidence.traits[position]);
  }

  /** Teaches the fast path a word whose value is the same in every column: a null, NaN, an overload. */
  private remember(row: Row, position: number): void {
    const { knownWords } = this.columns;
    if (knownWords.length >= MOST_KNOWN_WORDS || row.kinds[position] !== Cell.TEXT) return;
    const { decimal, dateOrder } = this.conversions[position];
    const traits = this.cells.read(row, position, decimal, dateOrder);
    const [value] = this.cells.value;
    const isWord =
      traits & Trait.NUMBER
        ? traits & Trait.OVERLOAD
          ? !Number.isNaN(value)
          : !Number.isFinite(value) && !(traits & ~(Trait.NUMBER | Trait.FRACTION))
        : true;
    const bytes = row.bytes.subarray(row.starts[position], row.ends[position]);
    if (!isWord || bytes.includes(44) || knownWords.some((word) => bytes.equals(word.bytes))) return;
    knownWords.push({ bytes: Uint8Array.from(bytes), traits, value });
  }

  private writeCells(row: Row, isData: boolean): boolean {
    const { builder, cells, columns, layout } = this;
    const { numbers, rests, capacity } = builder;
    const { width, takes } = columns;
    const { kinds, count } = row;
    const textStart = builder.textEnd;
    const isTrusted = isData || layout.isRecords;
    let values = 0;
    let plain = isData || count <= width;
    for (let position = 0, slot = builder.rowCount; position < width && plain; position++, slot += capacity) {
      const take = takes[position];
      const kind = position < count ? kinds[position] : Cell.EMPTY;
      let traits = 0;
      if (take === Take.TEXT || (values > 0 && columns.staysText[position] === 1))
        traits = cells.isEmpty(row, position) ? 0 : Trait.TEXT;
      else if (kind !== Cell.EMPTY) {
        traits = cells.read(row, position, columns.marks[position] === 46 ? "." : ",", columns.orders[position]);
        plain = this.isPlain(position, traits) || isData;
      }
      if (traits === 0 || (take < Take.TEXT && traits === Trait.NULL_WORD)) {
        builder.nulls[slot] = traits === 0 ? EMPTY : NULL_WORD;
        builder.hasNulls[position] = 1;
        continue;
      }
      if (take >= Take.TEXT) this.writeText(row, position, slot);
      else {
        const zone = take === Take.TIME && !(traits & Trait.ZONED) ? columns.zones[position] : undefined;
        numbers[slot] = zone ? zone.toUtc(cells.value[0]) : cells.value[0];
        if (zone && Number.isNaN(numbers[slot])) plain &&= isData;
        if (rests.length > 0) rests[slot] = cells.value[1];
      }
      values += columns.holdsValues[position];
    }
    if (!plain || !(isTrusted || this.acceptsRow(builder.rowCount, count, values))) {
      builder.textEnd = textStart;
      return false;
    }
    builder.lines[builder.rowCount++] = row.line;
    return true;
  }

  private writeText(row: Row, position: number, slot: number): void {
    const { builder } = this;
    const isRespelled = row.kinds[position] === Cell.TIME || row.kinds[position] === Cell.NUMBER;
    const bytes = isRespelled ? Buffer.from(this.cells.text(row, position)) : row.bytes;
    const start = isRespelled ? 0 : row.starts[position];
    const end = isRespelled ? bytes.length : row.ends[position];
    builder.reserveText(end - start);
    const { text } = builder;
    let out = builder.textEnd;
    builder.spans[slot * 2] = out;
    for (let at = start; at < end; at++) text[out++] = bytes[at];
    builder.spans[slot * 2 + 1] = out;
    builder.textEnd = out;
  }
}

function fits(dataType: Exclude<DataType, "STRING">, traits: number, [value, rest]: Float64Array): boolean {
  if (dataType === "BOOL" || dataType === "TIMESTAMP")
    return (traits & (dataType === "BOOL" ? Trait.BOOL : Trait.TIME)) !== 0;
  if (!(traits & NUMERIC) || traits & Trait.UNHOLDABLE) return false;
  if (dataType === "INT64") return traits & Trait.UNSAFE ? true : Number.isSafeInteger(value);
  return holds(dataType, value) && rest === 0;
}
