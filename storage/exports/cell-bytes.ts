// Writes cells as bytes, with no string for most. A property test holds the text equal to that of `formatValue`.
import type { FixedVector, Vector } from "../../table/batch.ts";
import { formatValue } from "../../table/format.ts";
import type { RowColumn } from "../../table/query.ts";
import { type ByteSink, wordsOf } from "../segments/sink.ts";
import { type Clock, clockOf } from "./clock.ts";
import { LONGEST_CELL, writeAscii, writeDigits, writeDouble, writeFloat } from "./number-bytes.ts";

/** Writes the text of a row's cell, which is not null. */
export type CellWriter = (sink: ByteSink, row: number) => void;

const DAY_MS = 86_400_000;
const [POINT, COLON] = Buffer.from(".:");

function int64Writer(values: BigInt64Array): CellWriter {
  const words = wordsOf(values);
  return (sink, row) => {
    const low = words[row * 2];
    if (words[row * 2 + 1] === low >> 31) writeDouble(sink, low);
    else writeAscii(sink, formatValue(values[row], "INT64") as string);
  };
}

function timestampWriter(values: Float64Array, { offsetAt, suffixOf }: Clock): CellWriter {
  let dayStart = Number.NaN;
  let date = "";
  let lastOffset = Number.NaN;
  let suffix = "";
  return (sink, row) => {
    const offset = offsetAt(values[row]);
    if (offset !== lastOffset) [lastOffset, suffix] = [offset, suffixOf(offset)];
    const value = values[row] + offset;
    if (!(value >= dayStart && value < dayStart + DAY_MS)) {
      dayStart = Math.floor(value / DAY_MS) * DAY_MS;
      date = (formatValue(dayStart, "TIMESTAMP") as string).slice(0, -"00:00:00.000Z".length);
    }
    writeAscii(sink, date);
    sink.reserve(LONGEST_CELL);
    const inDay = (value - dayStart) | 0;
    writeDigits(sink, (inDay / 3_600_000) | 0, 2);
    sink.bytes[sink.length++] = COLON;
    writeDigits(sink, ((inDay / 60_000) | 0) % 60, 2);
    sink.bytes[sink.length++] = COLON;
    writeDigits(sink, ((inDay / 1000) | 0) % 60, 2);
    sink.bytes[sink.length++] = POINT;
    writeDigits(sink, inDay, 3);
    writeAscii(sink, suffix);
  };
}

export function cellWriter({ dataType, values }: FixedVector, column?: RowColumn): CellWriter {
  switch (dataType) {
    case "BOOL":
      return (sink, row) => writeAscii(sink, values[row] === 0 ? "false" : "true");
    case "INT32":
      return (sink, row) => writeDouble(sink, values[row]);
    case "INT64":
      return int64Writer(values);
    case "FLOAT32":
      return (sink, row) => writeFloat(sink, values[row]);
    case "FLOAT64":
      return (sink, row) => writeDouble(sink, values[row]);
    case "TIMESTAMP":
      return timestampWriter(values, clockOf(column));
  }
}

/** Writes a row's cells with the byte `separator` between them, `nullText` for each null, and then `end`. */
export function rowWriter(
  vectors: readonly Vector[],
  writerOf: (vector: Vector, position: number) => CellWriter,
  separator: number,
  nullText: string,
  end: string,
): CellWriter {
  const masks = vectors.map((vector) => vector.nulls);
  const writers = vectors.map(writerOf);
  return (sink, row) => {
    for (let at = 0; at < writers.length; at++) {
      if (at > 0) sink.byte(separator);
      if (masks[at]?.[row]) writeAscii(sink, nullText);
      else writers[at](sink, row);
    }
    writeAscii(sink, end);
  };
}
