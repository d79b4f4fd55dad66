import {
  type Batch,
  dropRows,
  joinBatches,
  type StringVector,
  sliceBatch,
  takeVector,
  type Vector,
} from "../../../table/batch.ts";
import { counted, type Fault } from "../../../table/errors.ts";
import { formatCell } from "../../../table/format.ts";
import type { DataType } from "../../../table/schema.ts";
import { compareCells } from "../compare.ts";
import type { StepContext } from "../step.ts";
import { orderOf } from "./id-order.ts";
import { PackedCells, type Runs } from "./runs.ts";
import { convertField, type SpelledField, splitOffOddCells } from "./spelling.ts";

/** Bounds a batch of records, which a sparse stream fills mostly with nulls. */
const MOST_CELLS = 1 << 20;

export interface Assembly {
  fields: SpelledField[];
  /** The type of the stream's values. */
  valueType: DataType;
  sorts: boolean;
}

/** Some records: record `i` has the runs `order[bounds[i]]` up to `order[bounds[i + 1]]`. */
interface Records {
  runs: Runs;
  order: Int32Array;
  bounds: Int32Array;
}

/** Cells of one field, with the record of each. */
interface Placed {
  places: number[];
  records: number[];
}

/** Where the records' values are. */
interface Grid {
  /** Field by field, the place of each record's last cell, or -1. */
  places: Int32Array;
  /** By field, the cells that a later one of the same record replaced. */
  replaced: Map<number, Placed>;
  /** The line of the first cell that replaced another. */
  replacingLine?: number;
  /** The records that have only bad rows. */
  empty: Set<number>;
  lines: Float64Array;
}

function known(line: number): number | undefined {
  return line < 0 ? undefined : line;
}

function recordBounds(ids: Vector, order: Int32Array): Int32Array {
  const bounds = new Int32Array(order.length + 1);
  let count = 1;
  for (let at = 1; at < order.length; at++)
    if (compareCells(ids, order[at - 1], ids, order[at]) !== 0) bounds[count++] = at;
  bounds[count] = order.length;
  return bounds.subarray(0, count + 1);
}

function noteReplaced(grid: Grid, field: number, record: number, place: number): void {
  const placed = grid.replaced.get(field) ?? { places: [], records: [] };
  placed.places.push(place);
  placed.records.push(record);
  grid.replaced.set(field, placed);
}

function gridOf({ runs, order, bounds }: Records, cells: PackedCells, fieldCount: number): Grid {
  const { offsets } = runs.vectors[1];
  const count = bounds.length - 1;
  const places = new Int32Array(fieldCount * count).fill(-1);
  const grid: Grid = { places, replaced: new Map(), empty: new Set(), lines: new Float64Array(count) };
  for (let record = 0; record < count; record++) {
    let isEmpty = true;
    grid.lines[record] = cells.lineAt(offsets[order[bounds[record]]]);
    for (let at = bounds[record]; at < bounds[record + 1]; at++) {
      for (let place = offsets[order[at]], end = offsets[order[at] + 1]; place < end; place = cells.after(place)) {
        const field = cells.fieldAt(place);
        if (field < 0) continue;
        const slot = field * count + record;
        if (places[slot] >= 0) {
          noteReplaced(grid, field, record, places[slot]);
          grid.replacingLine ??= known(cells.lineAt(place));
        }
        places[slot] = place;
        isEmpty = false;
      }
    }
    if (isEmpty) grid.empty.add(record);
  }
  return grid;
}

/** Turns the runs of each ID into a record: the ID, then the fields. */
class Assembler {
  readonly #assembly: Assembly;
  readonly #context: StepContext;
  /** The cells of the last record so far. It is held back, because the next runs may have the same ID. */
  #open: Runs[] = [];
  #replacedCount = 0;
  #replacingLine: number | undefined;

  constructor(assembly: Assembly, context: StepContext) {
    this.#assembly = assembly;
    this.#context = context;
  }

  /** The records that these runs complete. */
  *add(slices: readonly Runs[]): Iterable<Batch> {
    const runs = joinBatches([...this.#open, ...slices]) as Runs;
    if (runs.rowCount === 0) return;
    const order = orderOf(runs.vectors[0], this.#assembly.sorts);
    const bounds = recordBounds(runs.vectors[0], order);
    const most = Math.ceil(MOST_CELLS / (this.#assembly.fields.length + 1));
    for (let first = 0; first + 1 < bounds.length; first += most) {
      const staysOpen = first + most + 1 >= bounds.length;
      yield this.#build({ runs, order, bounds: bounds.subarray(first, first + most + 1) }, staysOpen);
    }
  }

  *finish(): Iterable<Batch> {
    for (const runs of this.#open)
      yield this.#build({ runs, order: Int32Array.of(0), bounds: Int32Array.of(0, 1) }, false);
    if (this.#replacedCount === 0) return;
    const message = `${counted(this.#replacedCount, "value")} gave way to a later one of that ID and field.`;
    this.#context.finding({ line: this.#replacingLine, message });
  }

  #build(records: Records, lastStaysOpen: boolean): Batch {
    const { runs, order, bounds } = records;
    const cells = new PackedCells(runs.vectors[1]);
    const firstRuns = bounds.subarray(0, -1).map((at) => order[at]);
    const ids = takeVector(runs.vectors[0], firstRuns);
    const grid = gridOf(records, cells, this.#assembly.fields.length);
    const columns = this.#columnsOf(grid, cells, ids);
    // Bad cells are now marked, so an earlier value that one of them replaced may count again.
    if (!columns) return this.#build(records, lastStaysOpen);
    for (const { places } of grid.replaced.values()) this.#replacedCount += places.length;
    this.#replacingLine ??= grid.replacingLine;
    const rowCount = firstRuns.length;
    const batch = { rowCount, vectors: [ids, ...columns], lines: grid.lines[0] < 0 ? undefined : grid.lines };
    if (!lastStaysOpen) return dropRows(batch, grid.empty);

    const last = rowCount - 1;
    const counting = this.#assembly.fields
      .map((_, field) => grid.places[field * rowCount + last])
      .filter((place) => place >= 0);
    // The first cell gives the record its line, even if its value no longer counts.
    const first = runs.vectors[1].offsets[firstRuns[last]];
    if (!counting.includes(first)) cells.markBad(first);
    this.#open = [cells.runOf(takeVector(ids, Int32Array.of(last)), [...new Set([first, ...counting])])];
    grid.empty.delete(last);
    return dropRows(sliceBatch(batch, 0, last), grid.empty);
  }

  /** The fields' values in their types. If there are bad ones, even among the replaced, it reports and marks those. */
  #columnsOf({ places, replaced, lines }: Grid, cells: PackedCells, ids: Vector): Vector[] | undefined {
    const { fields, valueType } = this.#assembly;
    const faults = new Map<number, Fault>();
    const convert = (spelled: SpelledField, own: Int32Array, records?: number[]): Vector[] => {
      const all = cells.valuesAt(own, valueType);
      const [values, ...texts] = spelled.oddField ? splitOffOddCells(all as StringVector, spelled) : [all];
      const converted = convertField(values, spelled, (fault, row) => {
        const text = [formatCell(ids, records?.[row] ?? row), spelled.field.name, fault.value].join(",");
        faults.set(own[row], { ...fault, line: known(cells.lineAt(own[row])), text });
      });
      return [converted, ...texts];
    };
    const columns = fields.flatMap((spelled, at) =>
      convert(spelled, places.subarray(at * lines.length, (at + 1) * lines.length)),
    );
    for (const [at, placed] of replaced) convert(fields[at], Int32Array.from(placed.places), placed.records);
    for (const [place, fault] of [...faults].sort(([a], [b]) => a - b)) {
      cells.markBad(place);
      this.#context.badRow(fault);
    }
    return faults.size === 0 ? columns : undefined;
  }
}

/**
 * Builds one record for each ID. When sorting, a group's runs may come in any order, but none may have a lower ID than
 * a run of an earlier group.
 */
export async function* assemble(
  groups: Iterable<Runs[]>,
  assembly: Assembly,
  context: StepContext,
): AsyncIterable<Batch> {
  const assembler = new Assembler(assembly, context);
  for (const slices of groups) yield* assembler.add(slices);
  yield* assembler.finish();
}
