// The hot loops only store cells. Whatever needs counting is counted here afterwards, a column at a time.
import { clip } from "../../../table/errors.ts";
import { machineTraits, Trait } from "../../../table/traits.ts";
import type { CellReader } from "../cell-reader.ts";
import { addToCensus, addToRange, addTraits, addUnit, type Evidence } from "../evidence.ts";
import type { ColumnPlan, Plan } from "../plan.ts";
import { count, type Tally } from "../tally.ts";
import { addStep, startSteps } from "../times/steady-clock.ts";
import { type Sort, sortCell } from "../types/census.ts";
import { sortOfValues } from "../types/majority.ts";
import { liesFarOff, USUAL_CODES } from "../types/missing-codes.ts";
import { NUMERIC } from "../types/type-rules.ts";
import { type BatchBuilder, NULL_WORD, ODD } from "./batch-builder.ts";
import type { ColumnTable } from "./column-table.ts";

/** How far the sample of one column's texts has come. */
interface Sample {
  seen: number;
  /** The number of the last cell that was taken, and of the next. */
  last: number;
  next: number;
  hasValues: boolean;
}

/** The gaps in a sample grow to this share of the cells seen. So the first 128 cells are all taken. */
const SAMPLE_GAP = 1 / 64;
/** A column that has shown nothing but words in its first few cells needs less watching. */
const SAMPLE_GAP_AMONG_WORDS = 1 / 8;
const FEW_WORDS = 32;
const MEASURED_ROWS = 1024;
const ORDER_IN_DOUBT = Trait.EITHER_FIRST | Trait.YEAR_EITHER_END | Trait.YEAR_USUALLY_LAST;

function tallyOf(tallies: Record<number, Tally>, position: number): Tally {
  tallies[position] ??= { count: 0 };
  return tallies[position];
}

/** How many rows are null, how many of those for a word like `N/A`, and how many for an odd cell. */
function countMasks(nulls: Uint8Array): [number, number, number] {
  const view = new DataView(nulls.buffer, nulls.byteOffset, nulls.length);
  const sumOfBytes = (bits: number): number => Math.imul(bits & 0x01010101, 0x01010101) >>> 24;
  let nullCount = 0;
  let wordCount = 0;
  let oddCount = 0;
  // Four rows at a time. The masks EMPTY, NULL_WORD and ODD are the low bit, the high bit, and both.
  for (let row = 0; row < nulls.length; row += 4) {
    const low =
      row + 4 <= nulls.length ? view.getInt32(row, true) : nulls[row] | (nulls[row + 1] << 8) | (nulls[row + 2] << 16);
    const high = low >> 1;
    nullCount += sumOfBytes(low | high);
    wordCount += sumOfBytes(high & ~low);
    oddCount += sumOfBytes(high & low);
  }
  return [nullCount, wordCount, oddCount];
}

/** Gathers the evidence that the rows of a batch give as a whole: the census, odd cells, ranges and the clock's steps. */
export class Examiner {
  /** By position: 1 once a column has had a cell that is no string of a typed format, such as JSON's `"12"`. */
  readonly hasUnquoted: number[] = [];
  private readonly plan: Plan;
  private readonly evidence: Evidence;
  private readonly cells: CellReader;
  private readonly samples: Sample[] = [];
  /** By position: how many of the batch's rows have been examined. */
  private examined: number[] = [];

  constructor(plan: Plan, evidence: Evidence, cells: CellReader) {
    this.plan = plan;
    this.evidence = evidence;
    this.cells = cells;
  }

  examineBatch(builder: BatchBuilder, columns: ColumnTable): void {
    for (let position = 0; position < columns.width; position++) this.examineColumn(builder, columns, position);
    this.evidence.rowCount += builder.rowCount;
    this.examined = [];
  }

  /** Call it also before a column's conversion changes, since its slots will then mean something else. */
  examineColumn(builder: BatchBuilder, columns: ColumnTable, position: number): void {
    const column = columns.plans[position];
    const from = this.examined[position] ?? 0;
    this.examined[position] = builder.rowCount;
    if (column.kind === undefined || from >= builder.rowCount) return;
    if (column.kind === "text") {
      this.sampleTexts(builder, column, position, from, 0);
      return;
    }
    const nullCount = builder.hasNulls[position] ? this.countNulls(builder, column, position, from) : 0;
    addToCensus(this.evidence, position, sortOfValues(column), builder.rowCount - from - nullCount);
    if (column.kind === "number") this.measure(builder, column, position, from, columns.suspects[position]);
    const isInDoubt = column.conversion.doubt === "dateOrder";
    if (column.kind === "time" && isInDoubt && this.evidence.traits[position] & ORDER_IN_DOUBT)
      this.followClock(builder, columns, position, from);
  }

  private countNulls(builder: BatchBuilder, column: ColumnPlan, position: number, from: number): number {
    const { evidence } = this;
    const nulls = builder.maskOf(position).subarray(from);
    const [nullCount, wordCount, oddCount] = countMasks(nulls);
    if (wordCount > 0)
      count(tallyOf(evidence.nullWords, position), builder.lines[from + nulls.indexOf(NULL_WORD)], wordCount);
    if (oddCount === 0) return nullCount;
    builder.hasOddCells[position] = 1;
    const first = from + nulls.indexOf(ODD);
    const tally = tallyOf(evidence.oddCells, position);
    count(tally, builder.lines[first], oddCount);
    tally.text ??= clip(builder.textAt(position, first));
    // An unnamed column is no empty margin if it has an odd cell.
    evidence.traits[position] |= Trait.TEXT;
    this.sampleTexts(builder, column, position, first, ODD);
    // Values that are stored as text, such as `007`, keep their odd cells among them.
    if (column.conversion.dataType === "STRING")
      for (const [row, mask] of nulls.entries()) if (mask === ODD) nulls[row] = 0;
    return nullCount;
  }

  /** Sorts some of the cells that have this mask. Each stands in the census for those since the last one taken. */
  private sampleTexts(builder: BatchBuilder, column: ColumnPlan, position: number, from: number, mask: number): void {
    this.samples[position] ??= { seen: 0, last: 0, next: 1, hasValues: false };
    const sample = this.samples[position];
    const nulls = builder.hasNulls[position] ? builder.maskOf(position) : undefined;
    for (let row = from; row < builder.rowCount; row++) {
      if (nulls === undefined) {
        const skipped = Math.min(sample.next - sample.seen, builder.rowCount - row) - 1;
        sample.seen += skipped;
        row += skipped;
      } else if (nulls[row] !== mask) continue;
      if (++sample.seen < sample.next) continue;
      const sort = this.sortAt(builder, column, position, row);
      if (sort) addToCensus(this.evidence, position, sort, sample.seen - sample.last);
      sample.hasValues ||= sort !== "word" && sort !== "code";
      const gap = sample.seen < FEW_WORDS || sample.hasValues ? SAMPLE_GAP : SAMPLE_GAP_AMONG_WORDS;
      sample.last = sample.seen;
      sample.next = sample.seen + Math.max(1, Math.floor(sample.seen * gap));
    }
  }

  private sortAt(builder: BatchBuilder, column: ColumnPlan, position: number, row: number): Sort | undefined {
    const { evidence } = this;
    const { layout, missingCodes } = this.plan;
    const cell = sortCell(this.cells, builder.spanAt(position, row), column.name, missingCodes);
    if (!cell) return undefined;
    const { sort, unit } = cell;
    const isValue = cell.traits & (NUMERIC | Trait.BOOL) || sort === "no reading";
    if (isValue && layout.isRecords && !this.hasUnquoted[position]) return "code";
    if (unit !== undefined) addUnit(evidence, position, unit);
    if (column.kind === "text" || sort === "contradiction") {
      // A sheet's own numbers have been spelled with a point, which shows nothing about its text cells.
      const traits = cell.traits & Trait.NUMBER && !layout.dialect ? machineTraits(cell.traits) : cell.traits;
      addTraits(evidence, position, traits, builder.lines[row], () => clip(builder.textAt(position, row)));
      return sort;
    }
    // JSON's `"12"` among numbers is odd, though its text is like theirs.
    return sort === sortOfValues(column) || sort === "zero" ? "code" : sort;
  }

  /** Where a suspect is among the other values, as in noise around zero, the first few rows show it. */
  private measure(builder: BatchBuilder, column: ColumnPlan, position: number, from: number, suspect: number): void {
    const step = column.isWatched ? builder.rowCount : MEASURED_ROWS;
    for (let row = from; row < builder.rowCount; row += step) {
      if (!column.isWatched && (suspect === 0 || !liesFarOff(suspect, this.evidence.ranges[position]))) return;
      const end = Math.min(builder.rowCount, row + step);
      this.measureRows(
        builder,
        position,
        row,
        builder.numbersOf(position, column.conversion.dataType === "STRING", row, end),
      );
    }
  }

  private measureRows(builder: BatchBuilder, position: number, from: number, numbers: Float64Array): void {
    let low = Number.POSITIVE_INFINITY;
    let high = Number.NEGATIVE_INFINITY;
    for (let row = 0; row < numbers.length; row++) {
      const number = numbers[row];
      if (number < 0 && USUAL_CODES.includes(number)) {
        const tally = tallyOf(this.evidence.suspects, position);
        count(tally, builder.lines[from + row]);
        tally.text ??= String(number);
      } else if (number !== 0 && Number.isFinite(number)) {
        if (number < low) low = number;
        if (number > high) high = number;
      }
    }
    if (low <= high) addToRange(this.evidence, position, low, high);
  }

  /** The time of day that stands beside a date, or 0. */
  private clockBeside(builder: BatchBuilder, columns: ColumnTable, position: number, row: number): number {
    const { times } = this.cells;
    for (const beside of [position + 1, position - 1]) {
      const isText = columns.plans[beside]?.kind === "text" && builder.nulls[beside * builder.capacity + row] === 0;
      if (isText && times.scanTimeOfDay(...builder.spanAt(beside, row))) return times.milliseconds;
    }
    return 0;
  }

  private followClock(builder: BatchBuilder, columns: ColumnTable, position: number, from: number): void {
    const { clockSteps, traits } = this.evidence;
    const { times } = this.cells;
    const { dataType } = columns.plans[position].conversion;
    const nulls = builder.maskOf(position);
    for (let row = from; row < builder.rowCount; row++) {
      if (nulls[row] !== 0) continue;
      let time = builder.numbers[position * builder.capacity + row];
      if (dataType === "STRING") {
        if (!(this.cells.readText(...builder.spanAt(position, row), ".", "DMY") & Trait.TIME)) continue;
        time = times.milliseconds + times.offset;
      } else if (traits[position] & Trait.ZONED) return;
      else time = columns.zones[position]?.toWall(time) ?? time;
      if (!(traits[position] & Trait.TIME_OF_DAY)) time += this.clockBeside(builder, columns, position, row);
      clockSteps[position] ??= startSteps(time);
      addStep(clockSteps[position], time);
    }
  }
}
