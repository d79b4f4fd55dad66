import type { Batch, Vector } from "../../../table/batch.ts";
import type { Rows } from "../derived/derivation.ts";
import { DERIVATIONS } from "../derived/list.ts";
import { type OutputColumn, outputColumnsOf } from "../output-columns.ts";
import type { Plan } from "../plan.ts";
import type { LocalTimes } from "../times/local-times.ts";
import { type BatchBuilder, ODD } from "./batch-builder.ts";

/** By cell position, the odd cells of columns that had none when the plan was made. Rows count from the range's start. */
export type LateTexts = Record<number, { rows: number[]; texts: string[] }>;

/** With more late cells than these in a range, reading the file again is as quick as carrying them. */
const MOST_LATE_TEXTS = 200_000;

function withNullsForNaN(values: Float64Array): Pick<Vector, "nulls"> & { values: Float64Array } {
  let nulls: Uint8Array | undefined;
  for (let row = 0; row < values.length; row++) {
    if (!Number.isNaN(values[row])) continue;
    nulls ??= new Uint8Array(values.length);
    nulls[row] = 1;
  }
  return { values, nulls };
}

/** Turns a builder's rows into the columns that the plan promises, generated ones included. */
export class BatchMaker {
  /** Undefined once there are too many. */
  lateTexts: LateTexts | undefined = {};
  /** How many rows the batches so far have had. */
  rowCount = 0;
  private lateCount = 0;
  private outputs: OutputColumn[] | undefined;
  private readonly plan: Plan;
  private readonly localTimes: LocalTimes;
  private readonly firstRow: number;

  /** `firstRow` counts the table's rows before the range, where that is known. */
  constructor(plan: Plan, localTimes: LocalTimes, firstRow: number) {
    this.plan = plan;
    this.localTimes = localTimes;
    this.firstRow = firstRow;
  }

  /** The batch shares the builder's memory, and is valid until that is cleared. */
  batchOf(builder: BatchBuilder): Batch {
    // The reader knows which block a row is of, and adds that column.
    this.outputs ??= outputColumnsOf(this.plan).filter(({ content }) => content !== "block");
    const vectors = this.outputs.map(({ field: { dataType }, content, position }): Vector => {
      if (content === "values") return builder.valuesOf(position, dataType);
      if (content === "nanoseconds") return builder.restsOf(position, dataType);
      return content === "oddCells" ? builder.oddCellsOf(position) : this.derive(builder, position);
    });
    for (const [position, { hasOddCells }] of this.plan.columns.entries())
      if (!hasOddCells && builder.hasOddCells[position]) this.keepLateTexts(builder, position);
    this.rowCount += builder.rowCount;
    return { rowCount: builder.rowCount, vectors, lines: builder.lines.subarray(0, builder.rowCount) };
  }

  private keepLateTexts(builder: BatchBuilder, position: number): void {
    const nulls = builder.maskOf(position);
    for (let row = nulls.indexOf(ODD); row >= 0 && this.lateTexts; row = nulls.indexOf(ODD, row + 1)) {
      this.lateTexts[position] ??= { rows: [], texts: [] };
      this.lateTexts[position].rows.push(this.rowCount + row);
      this.lateTexts[position].texts.push(builder.textAt(position, row));
      if (++this.lateCount > MOST_LATE_TEXTS) this.lateTexts = undefined;
    }
  }

  private derive(builder: BatchBuilder, at: number): Vector {
    const { plan, localTimes } = this;
    const { rule, recipe, dataType } = plan.derived[at];
    const numbersOf: Rows["numbersOf"] = (position) => {
      const numbers = builder.numbersOf(position, plan.columns[position].conversion.dataType === "STRING");
      const zone = localTimes.zones[position];
      return zone ? numbers.map((time) => zone.toWall(time)) : numbers;
    };
    const values = new Float64Array(builder.borrow(builder.rowCount * 8), 0, builder.rowCount).fill(0);
    DERIVATIONS[rule].compute(recipe, { builder, firstRow: this.firstRow + this.rowCount, numbersOf }, values);
    localTimes.placeDerived(at, values, builder.lines);
    return { dataType, ...withNullsForNaN(values) };
  }
}
