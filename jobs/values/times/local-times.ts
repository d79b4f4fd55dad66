import type { Fault } from "../../../table/errors.ts";
import type { Row } from "../../formats/row.ts";
import type { CellReader } from "../cell-reader.ts";
import type { Plan } from "../plan.ts";
import type { BatchBuilder } from "../rows/batch-builder.ts";
import { extendRun, type FoldRun, startRun, unfold } from "./folds.ts";
import { Zone } from "./zone.ts";

/** Deals with the local times that a zone alone cannot turn into UTC: those that were skipped, and those shown twice. */
export class LocalTimes {
  /** By cell position. */
  readonly zones: (Zone | undefined)[];
  readonly runs: FoldRun[] = [];
  /** A repeated hour was met that the plan has not settled. */
  needsAnotherPass = false;
  private readonly plan: Plan;
  private readonly positions: number[];
  private readonly lastOfBatch: (number | undefined)[] = [];
  private open: FoldRun[] = [];

  private constructor(plan: Plan, zones: (Zone | undefined)[]) {
    this.plan = plan;
    this.zones = zones;
    this.positions = [...zones.keys()].filter((position) => zones[position]);
  }

  static async load(plan: Plan): Promise<LocalTimes> {
    const zones: (Zone | undefined)[] = [];
    for (const { zone } of plan.columns) zones.push(zone === undefined ? undefined : await Zone.load(zone));
    return new LocalTimes(plan, zones);
  }

  /** Whether the next row must come here, to show what follows a repeated hour. */
  get awaitsNext(): boolean {
    return this.open.length > 0;
  }

  /** Call before the builder is cleared. */
  endBatch(builder: BatchBuilder): void {
    for (const position of this.positions)
      this.lastOfBatch[position] = this.timeBefore(builder, position, builder.rowCount);
  }

  /** Fills in the times of the builder's last row that its zones left NaN, or says why the row is bad. */
  settle(row: Row, builder: BatchBuilder, cells: CellReader): Fault | undefined {
    for (const position of this.positions) {
      const zone = this.zones[position] as Zone;
      const slot = position * builder.capacity + builder.rowCount - 1;
      if (builder.nulls[slot] || position >= builder.hasNulls.length) continue;
      if (!Number.isNaN(builder.numbers[slot])) {
        for (const run of this.open) if (run.position === position) run.next = builder.numbers[slot];
        this.open = this.open.filter((run) => run.position !== position);
        continue;
      }
      const { name, conversion } = this.plan.columns[position];
      cells.read(row, position, ".", conversion.dateOrder);
      const [wall] = cells.value;
      const shift = zone.shiftNear(wall);
      const place = { column: name, value: cells.text(row, position) };
      if (shift.after > shift.before) {
        return {
          ...place,
          problem: `does not exist in ${zone.name}: the clocks skipped it`,
          fix: "If the device keeps one offset all year, set read.timeZone to that, like UTC+01:00.",
        };
      }
      const fold = this.plan.folds.find((settled) => settled.position === position && settled.at === shift.at);
      if (!fold) {
        this.track(position, wall, row.line, builder);
        builder.numbers[slot] = wall - shift.before;
      } else if (fold.line !== undefined)
        builder.numbers[slot] = unfold(wall, row.line, shift, { ...fold, line: fold.line });
      else {
        return {
          ...place,
          problem: `came twice in ${zone.name}, and the order of the rows does not show which is meant`,
          fix: "Write the offset after the time, or set read.timeZone to a fixed one, like UTC+01:00.",
        };
      }
    }
    return undefined;
  }

  private track(position: number, wall: number, line: number, builder: BatchBuilder): void {
    this.needsAnotherPass = true;
    const shift = (this.zones[position] as Zone).shiftNear(wall);
    let run = this.runs.find((known) => known.position === position && known.shift.at === shift.at);
    if (run) extendRun(run, wall, line);
    else {
      run = startRun(position, shift, wall, this.timeBefore(builder, position, builder.rowCount - 1));
      this.runs.push(run);
    }
    if (!this.open.includes(run)) this.open.push(run);
  }

  private timeBefore(builder: BatchBuilder, position: number, row: number): number | undefined {
    const from = position * builder.capacity;
    for (let slot = from + row - 1; slot >= from; slot--) if (!builder.nulls[slot]) return builder.numbers[slot];
    return this.lastOfBatch[position];
  }
}
