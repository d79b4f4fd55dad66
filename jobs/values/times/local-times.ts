import type { Fault } from "../../../table/errors.ts";
import { type Shift, Zone } from "../../../table/zone.ts";
import type { Row } from "../../formats/row.ts";
import type { CellReader } from "../cell-reader.ts";
import type { Plan } from "../plan.ts";
import type { BatchBuilder } from "../rows/batch-builder.ts";
import { extendRun, type FoldRun, foldAt, startRun, unfold } from "./folds.ts";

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
  private readonly derivedZones: (Zone | undefined)[];
  private readonly lastDerived: (number | undefined)[] = [];
  /** The runs whose next row has not come yet. */
  private open: FoldRun[] = [];

  private constructor(plan: Plan, zones: (Zone | undefined)[], derivedZones: (Zone | undefined)[]) {
    this.derivedZones = derivedZones;
    this.plan = plan;
    this.zones = zones;
    this.positions = [...zones.keys()].filter((position) => zones[position]);
  }

  static async load(plan: Plan): Promise<LocalTimes> {
    const zones: (Zone | undefined)[] = [];
    for (const { zone } of [...plan.columns, ...plan.derived])
      zones.push(zone === undefined ? undefined : Zone.named(zone));
    return new LocalTimes(plan, zones.slice(0, plan.columns.length), zones.slice(plan.columns.length));
  }

  /** Whether the next row must come here, to show what follows a repeated hour. */
  get awaitsNext(): boolean {
    return this.open.length > 0 && this.open.some(({ position }) => position >= 0);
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
        this.closeRuns(position, builder.numbers[slot]);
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
      const fold = foldAt(this.plan.folds, position, shift);
      if (!fold) {
        this.needsAnotherPass = true;
        this.track(position, shift, wall, row.line, this.timeBefore(builder, position, builder.rowCount - 1));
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

  /** Turns a derived column's wall times into UTC. One that cannot be placed becomes NaN: its parts are in the table. */
  placeDerived(at: number, times: Float64Array, lines: Float64Array): void {
    const zone = this.derivedZones[at];
    const position = -1 - at;
    for (let row = 0; zone && row < times.length; row++) {
      const wall = times[row];
      if (Number.isNaN(wall)) continue;
      times[row] = zone.toUtc(wall);
      if (!Number.isNaN(times[row])) {
        if (this.open.length > 0) this.closeRuns(position, times[row]);
        this.lastDerived[at] = times[row];
        continue;
      }
      const shift = zone.shiftNear(wall);
      const fold = foldAt(this.plan.folds, position, shift);
      if (fold?.line !== undefined) times[row] = unfold(wall, lines[row], shift, { ...fold, line: fold.line });
      else if (!fold && shift.after < shift.before) this.track(position, shift, wall, lines[row], this.lastDerived[at]);
    }
  }

  private closeRuns(position: number, next: number): void {
    for (const run of this.open) if (run.position === position) run.next = next;
    this.open = this.open.filter((run) => run.position !== position);
  }

  private track(position: number, shift: Shift, wall: number, line: number, previous: number | undefined): void {
    let run = this.runs.find((known) => known.position === position && known.shift.at === shift.at);
    if (run) extendRun(run, wall, line);
    else {
      run = startRun(position, shift, wall, previous);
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
