import { clip, type Fault } from "../../../table/errors.ts";
import { Trait } from "../../../table/traits.ts";
import type { CodePage } from "../../formats/delimited/code-page.ts";
import { Cell, type Row } from "../../formats/row.ts";
import type { Layout } from "../../layout/layout.ts";
import type { CellReader } from "../cell-reader.ts";
import { addTraits, addUnit, type Evidence, startingEvidence } from "../evidence.ts";
import type { ColumnPlan, Plan } from "../plan.ts";
import type { LocalTimes } from "../times/local-times.ts";
import { conversionOf } from "../types/column-type.ts";
import { readQuantity } from "../types/quantities.ts";
import {
  AS_TEXT,
  gainsFractions,
  kindOfCell,
  readsAlike,
  sameConversion,
  traitsOfValues,
} from "../types/type-rules.ts";
import { acceptsRow } from "./accept-row.ts";
import { BatchBuilder, EMPTY, NULL_WORD, ODD } from "./batch-builder.ts";
import { ColumnTable, Take } from "./column-table.ts";
import { misfitOf } from "./declared-cells.ts";
import { Examiner } from "./examiner.ts";
import { Spellings } from "./spellings.ts";
import { ValueReader } from "./value-reader.ts";
import { Versions } from "./versions.ts";

const SCRATCH_ROWS = 60;
const NEW_COLUMN: ColumnPlan = { name: "", conversion: AS_TEXT, isDropped: true };
const DOUBTFUL_YEAR = Trait.YEAR_EITHER_END | Trait.YEAR_USUALLY_LAST;

/** Writes rows of cells into a batch under a plan, and gathers the evidence that may overturn it. */
export class RowWriter {
  readonly layout: Layout;
  readonly cells: CellReader;
  readonly values: ValueReader;
  readonly evidence: Evidence;
  readonly spellings = new Spellings();
  columns: ColumnTable;
  builder: BatchBuilder;
  /** The plan has been overturned: rows are still examined, but what is written is of no use. */
  stale = false;
  /** Whether fractions among a column's integers are kept aside, and so do not make the rows stale. */
  keepsFractions = false;
  private readonly plan: Plan;
  private readonly codePage: CodePage | undefined;
  private readonly localTimes: LocalTimes;
  private readonly examiner: Examiner;
  /** Only a sheet tells text cells from numbers, and so can show that `1.10` was meant as text. */
  private readonly versions: Versions | undefined;

  constructor(
    plan: Plan,
    cells: CellReader,
    localTimes: LocalTimes,
    rows: number,
    reusesMemory: boolean,
    codePage?: CodePage,
  ) {
    this.codePage = codePage;
    this.plan = plan;
    this.layout = plan.layout;
    this.cells = cells;
    this.values = new ValueReader(cells, plan);
    this.localTimes = localTimes;
    this.evidence = startingEvidence(plan.evidence);
    this.examiner = new Examiner(plan, this.evidence, cells);
    this.versions = plan.layout.dialect || plan.layout.isRecords ? undefined : new Versions();
    this.columns = this.tabulate(plan.columns, plan.columns.length);
    this.builder = this.newBuilder(rows, reusesMemory);
  }

  newBuilder(rows: number, isReturned = false): BatchBuilder {
    const needsRests = this.plan.columns.some(
      ({ conversion }) => conversion.companion || conversion.dataType === "INT64",
    );
    return new BatchBuilder(this.columns.width, rows, needsRests, isReturned);
  }

  /** Call it once for each batch, when its last row has been written. */
  endBatch(): void {
    this.localTimes.endBatch(this.builder);
    this.examiner.examineBatch(this.builder, this.columns);
  }

  /** Writes the row if nothing in it is new. */
  tryWrite(row: Row): boolean {
    const written = this.writeCells(row, false);
    if (!written) this.builder.forgetRows();
    return written;
  }

  /** Writes a row that is known to be data, learning from it, or says why it is a bad row. */
  write(row: Row): Fault | undefined {
    if (row.count > this.columns.width) this.widen(row);
    const { plans, takes } = this.columns;
    const filled = Math.min(row.count, plans.length);
    for (let position = 0; position < filled; position++) {
      const fault = plans[position].declared && plans[position].kind !== "text" && this.checkDeclared(row, position);
      if (fault) return fault;
    }
    for (let position = 0; position < filled; position++)
      if (takes[position] !== Take.TEXT && row.kinds[position] !== Cell.EMPTY) this.learn(row, position);
    this.writeCells(row, true);
    const fault = this.localTimes.settle(row, this.builder, this.cells);
    this.stale ||= this.localTimes.needsAnotherPass;
    if (fault) {
      this.builder.rowCount--;
      this.builder.forgetRows();
    }
    return fault;
  }

  /** For the fast path: whether text that it has put into the batch shows nothing new, and is no null. */
  isPlainText(position: number, start: number, end: number): boolean {
    const { text } = this.builder;
    if (this.columns.takes[position] === Take.TEXT) return text[start] > 32 && !this.cells.isUserNull(text, start, end);
    const traits = this.values.readText(text, start, end, position, this.columns.plans[position]);
    return traits !== 0 && this.isNoted(position, traits, this.cells.value[0]) && this.isPlain(position, traits);
  }

  /**
   * Whether the evidence already has what is noted of such a cell besides its traits. The fast path leaves the first
   * of each to the general reader, since a line that it has begun may turn out to be no row.
   */
  isNoted(position: number, traits: number, value: number): boolean {
    if (traits & Trait.SUSPECT && this.columns.suspects[position] !== value) return false;
    if (!(traits & DOUBTFUL_YEAR)) return true;
    const seen = this.evidence.outerNumbers[position];
    const { firstNumber, lastNumber } = this.cells.times;
    return seen !== undefined && (seen[0] & (1 << firstNumber)) !== 0 && (seen[1] & (1 << lastNumber)) !== 0;
  }

  /** Notes the outer numbers of the date that was just scanned, since the one that varies is the day. */
  private noteOuterNumbers(position: number): void {
    const { outerNumbers } = this.evidence;
    const seen = outerNumbers[position] ?? [0, 0];
    const first = seen[0] | (1 << this.cells.times.firstNumber);
    const last = seen[1] | (1 << this.cells.times.lastNumber);
    if (first !== seen[0] || last !== seen[1]) outerNumbers[position] = [first, last];
  }

  private isPlain(position: number, traits: number): boolean {
    if (traits & DOUBTFUL_YEAR) this.noteOuterNumbers(position);
    if (traits & Trait.SUSPECT) this.columns.suspects[position] = this.cells.value[0];
    if (this.values.newSuffix) return false;
    return (traits & ~Trait.SUSPECT & ~this.columns.plainTraits[position]) === 0;
  }

  private tabulate(plans: readonly ColumnPlan[], width: number): ColumnTable {
    const columns = new ColumnTable(this.layout, width, this.codePage);
    for (let position = 0; position < width; position++) {
      this.evidence.traits[position] ??= 0;
      columns.set(
        position,
        plans[position] ?? NEW_COLUMN,
        this.evidence.traits[position],
        this.values.suffixes[position],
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
    this.endBatch();
    this.columns = this.tabulate(this.columns.plans, Math.max(extent, Math.ceil(this.columns.width * 1.25)));
    this.builder = this.newBuilder(SCRATCH_ROWS);
  }

  private checkDeclared(row: Row, position: number): Fault | undefined {
    const { plan, cells, values } = this;
    let traits = values.read(row, position, this.columns.plans[position]);
    if (traits === Trait.TEXT && this.adoptsUnit(row, position))
      traits = values.read(row, position, this.columns.plans[position]);
    if (traits === 0 || traits === Trait.NULL_WORD) return undefined;
    const column = this.columns.plans[position];
    const shown = traitsOfValues(this.evidence.traits[position], column.kind);
    // The cell may be the first to show its column's decimal mark, and its value depends on that.
    if (traits & ~shown)
      values.read(row, position, {
        ...column,
        conversion: conversionOf(column, shown | traits, plan.rules, plan.shown),
      });
    const misfit = misfitOf(column, { traits, value: cells.value }, shown, plan.rules.read);
    return misfit && { column: column.name, value: cells.text(row, position), ...misfit };
  }

  /** Gives a column that the user has declared a number, and that has had none yet, the unit of this cell. */
  private adoptsUnit(row: Row, position: number): boolean {
    const column = this.columns.plans[position];
    const isOpen = column.kind === "number" && !column.isStrict && !column.declared?.properties.unit;
    const isFirst = isOpen && !(this.evidence.traits[position] & Trait.NUMBER);
    const unit = isFirst ? readQuantity(this.cells.text(row, position).trim(), ".")?.unit : undefined;
    if (unit !== undefined) this.change(position, { ...column, unit, needsUnit: true }, this.evidence.traits[position]);
    return unit !== undefined;
  }

  /** `known` are the traits of the cells that have been written. */
  private change(position: number, column: ColumnPlan, known: number): void {
    const { columns } = this;
    const earlier = columns.plans[position];
    const conversion = conversionOf(column, this.evidence.traits[position], this.plan.rules, this.plan.shown);
    const isOverturned = !sameConversion(conversion, earlier.conversion);
    if (isOverturned || column.kind !== earlier.kind) this.examiner.examineColumn(this.builder, columns, position);
    const staysRight =
      this.keepsFractions &&
      gainsFractions(earlier.conversion, conversion) &&
      readsAlike(earlier.conversion, conversion, known);
    this.stale ||= (isOverturned && !staysRight) || column.isDropped === true || column.isEmpty === true;
    columns.set(position, { ...column, conversion }, this.evidence.traits[position], this.values.suffixes[position]);
  }

  private learn(row: Row, position: number): void {
    const { evidence, columns, values } = this;
    let column = columns.plans[position];
    let traits = values.read(row, position, column);
    if (traits === 0) {
      if (column.kind !== undefined) this.remember(row, position, EMPTY, 0);
      return;
    }
    if (column.kind === undefined && traits !== Trait.NULL_WORD) {
      // Until the pass ends and the census decides, a column is what its first cell is.
      const kind = kindOfCell(traits);
      column = { ...column, kind, unit: kind === "number" ? column.statedUnit : undefined };
      traits = values.read(row, position, column);
    }
    const { newSuffix } = values;
    if (newSuffix) {
      addUnit(evidence, position, newSuffix.unit);
      values.suffixes[position] = [newSuffix, ...(values.suffixes[position] ?? [])];
      column = { ...column, hasUnitsInCells: true };
    }
    const known = evidence.traits[position];
    const shown = (traits & ~Trait.SUSPECT) | (this.isVersion(row, position, traits) ? Trait.VERSION : 0);
    addTraits(evidence, position, shown, row.line, () => clip(this.cells.text(row, position)));
    if (evidence.traits[position] !== known || column !== columns.plans[position]) this.change(position, column, known);
    if (columns.takes[position] >= Take.TEXT) return;
    // `3 A` and `12` are odd in some columns of numbers and values in others.
    if (traits === Trait.TEXT && (values.wasCode || !this.mayBeValue(row, position)))
      this.remember(row, position, ODD, 0);
  }

  /** Teaches the fast path a cell such as `N/A`, `NaN` or `-9999`, which has just been read under its column's plan. */
  private rememberSpecial(row: Row, position: number, traits: number): void {
    const isSpecialNumber = traits & Trait.NUMBER && (traits & Trait.SUSPECT || !Number.isFinite(this.cells.value[0]));
    if (traits === Trait.NULL_WORD) this.remember(row, position, NULL_WORD, 0);
    else if (isSpecialNumber && !this.values.hadUnit) this.remember(row, position, 0, traits);
  }

  private mayBeValue(row: Row, position: number): boolean {
    const { kind } = this.columns.plans[position];
    const isBare = kindOfCell(this.cells.read(row, position, ".", "DMY")) === kind;
    return isBare || (kind === "number" && readQuantity(this.cells.text(row, position).trim(), ".") !== undefined);
  }

  private isVersion(row: Row, position: number, traits: number): boolean {
    if (!this.versions || row.kinds[position] !== Cell.TEXT || !(traits & (Trait.POINT | Trait.LONE_POINT)))
      return false;
    const isKnown = (this.evidence.traits[position] & Trait.VERSION) !== 0;
    return !isKnown && this.versions.isRespelled(position, this.cells.text(row, position).trim());
  }

  /** Teaches the fast path the cell that was just read. */
  private remember(row: Row, position: number, mask: number, traits: number): void {
    const { kind } = this.columns.plans[position];
    if (row.kinds[position] !== Cell.TEXT || kind === undefined || row.ends[position] === row.starts[position]) return;
    const bytes = Uint8Array.from(row.bytes.subarray(row.starts[position], row.ends[position]));
    const mark = bytes.includes(44) || bytes.includes(46) ? this.columns.marks[position] : undefined;
    this.spellings.add({ bytes, kind, mark, mask, traits, value: this.cells.value[0] });
  }

  private isKnownOddCell(row: Row, position: number): boolean {
    const { plans, marks, keepsOdd } = this.columns;
    if (keepsOdd[position] === 0 || row.kinds[position] !== Cell.TEXT) return false;
    const { bytes, starts, ends } = row;
    return (
      this.spellings.find(bytes, starts[position], ends[position], plans[position].kind, marks[position])?.mask === ODD
    );
  }

  private writeCells(row: Row, isData: boolean): boolean {
    const { builder, cells, columns, layout } = this;
    const { numbers, rests, capacity } = builder;
    const { width, takes, plans } = columns;
    const { kinds, count: cellCount } = row;
    const textStart = builder.textEnd;
    const isTrusted = isData || layout.isRecords;
    let values = 0;
    let plain = isData || cellCount <= width;
    for (let position = 0, slot = builder.rowCount; position < width && plain; position++, slot += capacity) {
      const take = takes[position];
      const kind = position < cellCount ? kinds[position] : Cell.EMPTY;
      let traits = 0;
      let mask = 0;
      if (take === Take.TEXT || (values > 0 && columns.staysText[position] === 1))
        traits = cells.isEmpty(row, position) ? 0 : Trait.TEXT;
      else if (kind !== Cell.EMPTY) {
        traits = this.values.read(row, position, plans[position]);
        if (take < Take.TEXT && layout.dialect) this.rememberSpecial(row, position, traits);
        if (traits & Trait.TEXT && columns.staysText[position] === 0) mask = ODD;
        plain = (mask === ODD ? this.isKnownOddCell(row, position) : this.isPlain(position, traits)) || isData;
        plain &&= isData || !this.isVersion(row, position, traits);
      }
      if (traits === 0 || (take < Take.TEXT && traits === Trait.NULL_WORD)) mask = traits === 0 ? EMPTY : NULL_WORD;
      if (mask !== 0) {
        builder.nulls[slot] = mask;
        builder.hasNulls[position] = 1;
        if (mask !== ODD) continue;
      }
      if (take >= Take.TEXT || mask === ODD) this.writeText(row, position, slot);
      else {
        const zone = take === Take.TIME && !(traits & Trait.ZONED) ? columns.zones[position] : undefined;
        numbers[slot] = zone ? zone.toUtc(cells.value[0]) : cells.value[0];
        if (zone && Number.isNaN(numbers[slot])) plain &&= isData;
        if (rests.length > 0) rests[slot] = cells.value[1];
      }
      values += columns.holdsValues[position];
    }
    builder.lines[builder.rowCount] = row.line;
    if (!plain || !(isTrusted || acceptsRow(this, builder.rowCount, cellCount, values))) {
      builder.textEnd = textStart;
      return false;
    }
    builder.rowCount++;
    return true;
  }

  private writeText(row: Row, position: number, slot: number): void {
    const kind = row.kinds[position];
    if (kind !== Cell.STRING) this.examiner.hasUnquoted[position] = 1;
    const respelled =
      kind === Cell.TIME || kind === Cell.NUMBER ? Buffer.from(this.cells.text(row, position)) : undefined;
    if (respelled) this.builder.putText(slot, respelled, 0, respelled.length);
    else this.builder.putText(slot, row.bytes, row.starts[position], row.ends[position]);
  }
}
