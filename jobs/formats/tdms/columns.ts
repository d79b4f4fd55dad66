import { type Vector, vectorOf } from "../../../table/batch.ts";
import { formatValue } from "../../../table/format.ts";
import type { DataType, Field, Properties } from "../../../table/schema.ts";
import { isInCalendar, nanosecondField, timeVectors } from "../calendar.ts";
import { unsignedAsInt64 } from "../typed-arrays.ts";
import type { FileReader } from "./file-reader.ts";
import { readFixed } from "./read-fixed.ts";
import { Instant, readExtended } from "./scalars.ts";
import { type Series, SeriesCursor } from "./series.ts";
import type { RawType } from "./types.ts";

const SURVEY_ROWS = 1 << 16;

/** One batch of a series: packed little-endian values, or strings. */
export type RawValues = ArrayBuffer | Vector;

/** Columns that are made together, from a channel or a waveform's timing. */
export interface Columns {
  fields: Field[];
  /** Rows past this many are null. */
  length: number;
  inputs: Series[];
  /** The `count` rows from `row` on, given that batch of each input. */
  vectors(values: RawValues[], row: number, count: number): Vector[];
}

function mapValues<T>(buffer: ArrayBuffer, size: number, read: (view: DataView, at: number) => T): T[] {
  const view = new DataView(buffer);
  return Array.from({ length: buffer.byteLength / size }, (_, row) => read(view, row * size));
}

/** The values of a numeric series as doubles, for scaling. */
export function doublesOf({ array, size, bit }: RawType, buffer: ArrayBuffer): Float64Array {
  if (bit !== undefined) return new Float64Array(new Uint8Array(buffer).map((byte) => (byte >> bit) & 1));
  if (!array) return Float64Array.from(mapValues(buffer, size, readExtended), Number);
  const values = new array(buffer);
  if (values instanceof Float64Array) return values;
  const isBig = values instanceof BigInt64Array || values instanceof BigUint64Array;
  return isBig ? Float64Array.from(values, Number) : new Float64Array(values);
}

/** Reads a whole series ahead, for a type that depends on its values, until `test` holds for one. */
function someValue(file: FileReader, series: Series, test: (view: DataView, at: number) => boolean): boolean {
  for (const cursor = new SeriesCursor(series); cursor.left > 0; ) {
    const view = new DataView(readFixed(file, [cursor], SURVEY_ROWS)[0]);
    for (let at = 0; at < view.byteLength; at += series.type.size) if (test(view, at)) return true;
  }
  return false;
}

function readTimes(buffer: ArrayBuffer, withNanoseconds: boolean): Vector[] {
  const view = new DataView(buffer);
  const instant = new Instant();
  const times = new Float64Array(buffer.byteLength / 16);
  const nanoseconds = new Int32Array(times.length);
  for (let row = 0; row < times.length; row++) {
    times[row] = instant.read(view, row * 16).milliseconds;
    nanoseconds[row] = instant.nanoseconds;
  }
  return timeVectors(times, nanoseconds, withNanoseconds);
}

function complexHalves(buffer: ArrayBuffer, dataType: "FLOAT32" | "FLOAT64"): Vector[] {
  const array = dataType === "FLOAT32" ? Float32Array : Float64Array;
  const pairs = new array(buffer);
  return [0, 1].map((half) => {
    const values = new array(pairs.length / 2);
    for (let row = 0; row < values.length; row++) values[row] = pairs[row * 2 + half];
    return { dataType, values } as Vector;
  });
}

/** The columns that hold a series unchanged. */
export function plainColumns(file: FileReader, series: Series, name: string, properties: Properties): Columns {
  const { kind, array, size } = series.type;
  const field = (dataType: DataType, suffix = ""): Field => ({ name: name + suffix, dataType, properties });
  const columns = (fields: Field[], convert: (buffer: ArrayBuffer) => Vector[]): Columns => ({
    fields,
    length: series.length,
    inputs: [series],
    vectors: ([values]) => ("dataType" in values ? [values] : convert(values)),
  });
  const fixed = (dataType: DataType, convert: (buffer: ArrayBuffer) => ArrayBufferView): Columns =>
    columns([field(dataType)], (buffer) => [{ dataType, values: convert(buffer) } as Vector]);
  const text = (read: (view: DataView, at: number) => string | null): Columns =>
    columns([field("STRING")], (buffer) => [vectorOf("STRING", mapValues(buffer, size, read))]);

  if (kind === "string") return columns([field("STRING")], () => []);
  if (kind === "boolean") return fixed("BOOL", (buffer) => new Uint8Array(buffer).map((byte) => Math.min(byte, 1)));
  if (kind === "line") return fixed("INT32", (buffer) => new Int32Array(doublesOf(series.type, buffer)));
  if (kind === "complex") {
    const dataType = array === Float32Array ? "FLOAT32" : "FLOAT64";
    return columns([field(dataType, " (re)"), field(dataType, " (im)")], (buffer) => complexHalves(buffer, dataType));
  }
  if (kind === "time") {
    const instant = new Instant();
    let withNanoseconds = false;
    const leavesCalendar = someValue(file, series, (view, at) => {
      if (instant.read(view, at).nanoseconds !== 0) withNanoseconds = true;
      return !isInCalendar(instant.milliseconds);
    });
    if (leavesCalendar) return text((view, at) => String(instant.read(view, at)));
    const fields = withNanoseconds ? [field("TIMESTAMP"), nanosecondField(name)] : [field("TIMESTAMP")];
    return columns(fields, (buffer) => readTimes(buffer, withNanoseconds));
  }
  if (!array) {
    const isInexact = someValue(file, series, (view, at) => typeof readExtended(view, at) === "string");
    if (isInexact) return text((view, at) => formatValue(readExtended(view, at), "FLOAT64"));
    return fixed("FLOAT64", (buffer) => doublesOf(series.type, buffer));
  }
  if (array === BigUint64Array && someValue(file, series, (view, at) => view.getInt8(at + 7) < 0)) {
    return text((view, at) => String(view.getBigUint64(at, true)));
  }
  if (array === Float64Array) return fixed("FLOAT64", (buffer) => new Float64Array(buffer));
  if (array === Float32Array) return fixed("FLOAT32", (buffer) => new Float32Array(buffer));
  if (array === Uint32Array) return fixed("INT64", (buffer) => unsignedAsInt64(new Int32Array(buffer)));
  if (size === 8) return fixed("INT64", (buffer) => new BigInt64Array(buffer));
  if (size === 4) return fixed("INT32", (buffer) => new Int32Array(buffer));
  return fixed("INT32", (buffer) => new Int32Array(new array(buffer) as ArrayLike<number>));
}
