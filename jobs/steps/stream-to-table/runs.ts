// The cells of a stream, packed so that the neighbouring cells of one ID, a run, are sorted and moved together.
import { ByteSink, bytesOf } from "../../../storage/segments/sink.ts";
import {
  type Batch,
  batchBytes,
  concatVectors,
  fixedVector,
  type StringVector,
  takeVector,
  type Vector,
} from "../../../table/batch.ts";
import { gatherText } from "../../../table/gather-text.ts";
import type { DataType } from "../../../table/schema.ts";
import { runStarts } from "./id-order.ts";

/** One row for each run. The next run may have the same ID. `cells` is laid out like text, but its bytes are packed cells. */
export interface Runs extends Batch {
  vectors: [ids: Vector, cells: StringVector];
}

// A cell is three 32-bit numbers and then its value's bytes. -1 stands for no field, no line or no value.
const FIELD = 0;
const LINE = 4;
const LENGTH = 8;
const HEAD_BYTES = 12;

/** Packed cells, each known by its place: the byte that it starts at. */
export class PackedCells {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;

  constructor({ bytes }: StringVector) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** The field's number. A bad row has -1, and stays so that it still ends a run of other IDs. */
  fieldAt(place: number): number {
    return this.#view.getInt32(place + FIELD, true);
  }

  lineAt(place: number): number {
    return this.#view.getInt32(place + LINE, true);
  }

  /** The place of the next cell. */
  after(place: number): number {
    return place + HEAD_BYTES + Math.max(0, this.#view.getInt32(place + LENGTH, true));
  }

  markBad(place: number): void {
    this.#view.setInt32(place + FIELD, -1, true);
  }

  /** Gives the cells of one range the fields' numbers and the lines of the whole file. */
  renumber(numbers: Int32Array, lineShift: number): void {
    const view = this.#view;
    for (let place = 0, end = view.byteLength; place < end; place = this.after(place)) {
      const field = this.fieldAt(place);
      const line = this.lineAt(place);
      if (field >= 0) view.setInt32(place + FIELD, numbers[field], true);
      if (line >= 0) view.setInt32(place + LINE, line + lineShift, true);
    }
  }

  /** The values at these places, which were packed from `dataType`. The place -1 gives null. */
  valuesAt(places: Int32Array, dataType: DataType): Vector {
    const view = this.#view;
    const fixed = dataType === "STRING" ? undefined : fixedVector(dataType, places.length);
    const nullBytes = fixed?.values.BYTES_PER_ELEMENT ?? 0;
    const starts = new Int32Array(places.length);
    const offsets = new Int32Array(places.length + 1);
    let nulls: Uint8Array | undefined;
    for (let row = 0, end = 0; row < places.length; offsets[++row] = end) {
      const length = places[row] < 0 ? -1 : view.getInt32(places[row] + LENGTH, true);
      if (length >= 0) {
        starts[row] = places[row] + HEAD_BYTES;
        end += length;
      } else {
        nulls ??= new Uint8Array(places.length);
        nulls[row] = 1;
        end += nullBytes;
      }
    }
    const bytes = gatherText(this.#bytes, starts, offsets);
    if (!fixed) return { dataType: "STRING", bytes, offsets, nulls };
    bytesOf(fixed.values).set(bytes);
    return { ...fixed, nulls };
  }

  /** A copy of the cells at these places, as one run. */
  runOf(id: Vector, places: readonly number[]): Runs {
    const bytes = Buffer.concat(places.map((place) => this.#bytes.subarray(place, this.after(place))));
    return { rowCount: 1, vectors: [id, { dataType: "STRING", bytes, offsets: Int32Array.of(0, bytes.length) }] };
  }
}

function valueBytes(values: Vector): Pick<StringVector, "bytes" | "offsets"> {
  if (values.dataType === "STRING") return values;
  const { length, BYTES_PER_ELEMENT: width } = values.values;
  const offsets = new Int32Array(length + 1);
  for (let row = 1; row <= length; row++) offsets[row] = row * width;
  return { bytes: bytesOf(values.values), offsets };
}

/** Appends cells to `sink`, and returns where each run of them ends. Run `i` has the rows from `starts[i]` on. */
function pack(
  sink: ByteSink,
  starts: Int32Array,
  fields: Int32Array,
  values: Vector,
  lines?: Float64Array,
): Int32Array {
  const { bytes, offsets } = valueBytes(values);
  const { nulls } = values;
  sink.reserve(fields.length * HEAD_BYTES + offsets[fields.length] - offsets[0]);
  const { view, bytes: into } = sink;
  const ends = new Int32Array(starts.length);
  let place = sink.length;
  for (let run = 0, row = 0; run < starts.length; ends[run++] = place) {
    for (const last = run + 1 < starts.length ? starts[run + 1] : fields.length; row < last; row++) {
      let at = offsets[row];
      const length = nulls !== undefined && nulls[row] !== 0 ? -1 : offsets[row + 1] - at;
      view.setInt32(place + FIELD, fields[row], true);
      view.setInt32(place + LINE, lines === undefined ? -1 : lines[row], true);
      view.setInt32(place + LENGTH, length, true);
      let out = place + HEAD_BYTES;
      place = out + Math.max(0, length);
      while (out < place) into[out++] = bytes[at++];
    }
  }
  sink.length = place;
  return ends;
}

/** Gathers rows of a stream into runs. It keeps no reference to their memory. */
export class RunPacker {
  readonly #sink = new ByteSink();
  readonly #ids: Vector[] = [];
  readonly #ends: Vector[] = [];
  #idBytes = 0;

  get byteLength(): number {
    return this.#sink.length + this.#idBytes;
  }

  /** Takes one row or more. */
  add(ids: Vector, fields: Int32Array, values: Vector, lines: Float64Array | undefined): void {
    const starts = runStarts(ids);
    const own = takeVector(ids, starts);
    this.#ids.push(own);
    this.#idBytes += batchBytes({ rowCount: starts.length, vectors: [own] });
    this.#ends.push({ dataType: "INT32", values: pack(this.#sink, starts, fields, values, lines) });
  }

  /** Empties it. The runs are valid only until the next `add`. */
  take(): Runs {
    const ends = concatVectors([fixedVector("INT32", 1), ...this.#ends.splice(0)]);
    const offsets = (ends as { values: Int32Array }).values;
    const cells: StringVector = { dataType: "STRING", bytes: this.#sink.written(), offsets };
    this.#sink.length = this.#idBytes = 0;
    return { rowCount: offsets.length - 1, vectors: [concatVectors(this.#ids.splice(0)), cells] };
  }
}
