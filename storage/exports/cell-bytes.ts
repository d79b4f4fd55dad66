// Writes the commonest numbers and times as bytes, with no string per cell. Whatever it does not recognise goes to
// `formatValue`, and a property test holds the two equal.
import type { FixedVector } from "../../table/batch.ts";
import { formatValue } from "../../table/format.ts";
import { type ByteSink, wordsOf } from "../segments/sink.ts";

/** Writes the text of a row's cell, which is not null. */
export type CellWriter = (sink: ByteSink, row: number) => void;

const LONGEST_CELL = 32;
const DAY_MS = 86_400_000;
const TENS = Array.from({ length: 14 }, (_, power) => Number(`1e${power}`));
const [ZERO, MINUS, POINT, COLON, ZULU] = Buffer.from("0-.:Z");

export function writeAscii(sink: ByteSink, text: string): void {
  sink.reserve(text.length);
  const { bytes, length } = sink;
  for (let at = 0; at < text.length; at++) bytes[length + at] = text.charCodeAt(at);
  sink.length += text.length;
}

/** The last `count` digits of a number below 2^31. */
function writeDigits(sink: ByteSink, number: number, count: number): void {
  const { bytes, length } = sink;
  for (let at = length + count - 1, rest = number | 0; at >= length; at--) {
    const next = (rest / 10) | 0;
    bytes[at] = ZERO + rest - next * 10;
    rest = next;
  }
  sink.length += count;
}

function writeWhole(sink: ByteSink, number: number): void {
  let count = 1;
  while (number >= TENS[count]) count++;
  writeDigits(sink, number, count);
}

function writeDouble(sink: ByteSink, value: number): void {
  const size = Math.abs(value);
  let decimals = size < 1e6 ? 9 : 5;
  const scale = TENS[decimals];
  const scaled = Math.floor(size * scale + 0.5);
  // No two decimals of 15 digits or fewer give the same double, so one that gives this double is its shortest form.
  if (!(size >= 1e-6 && size < 2 ** 31 && scaled / scale === size) && !Object.is(value, 0)) {
    writeAscii(sink, formatValue(value, "FLOAT64") as string);
    return;
  }
  sink.reserve(LONGEST_CELL);
  if (value < 0) sink.bytes[sink.length++] = MINUS;
  const whole = size | 0;
  writeWhole(sink, whole);
  let fraction = (scaled - whole * scale) | 0;
  if (fraction === 0) return;
  for (; fraction % 1000 === 0; decimals -= 3) fraction = (fraction / 1000) | 0;
  for (; fraction % 10 === 0; decimals--) fraction = (fraction / 10) | 0;
  sink.bytes[sink.length++] = POINT;
  writeDigits(sink, fraction, decimals);
}

function writeFloat(sink: ByteSink, value: number): void {
  const size = Math.abs(value);
  if (!(size >= 1e-4 && size < 1e6)) {
    writeAscii(sink, formatValue(value, "FLOAT32") as string);
    return;
  }
  // From six digits up to nine. A FLOAT32 times a power of ten up to 10^12 is exact as a double.
  let decimals = 0;
  while (size * TENS[decimals] < 1e5) decimals++;
  let short = Math.round(size * TENS[decimals]) / TENS[decimals];
  for (let more = 1; more <= 3 && Math.fround(short) !== size; more++) {
    short = Math.round(size * TENS[decimals + more]) / TENS[decimals + more];
  }
  writeDouble(sink, value < 0 ? -short : short);
}

function int64Writer(values: BigInt64Array): CellWriter {
  const words = wordsOf(values);
  return (sink, row) => {
    const low = words[row * 2];
    if (words[row * 2 + 1] === low >> 31) writeDouble(sink, low);
    else writeAscii(sink, formatValue(values[row], "INT64") as string);
  };
}

function timestampWriter(values: Float64Array): CellWriter {
  let dayStart = Number.NaN;
  let date = "";
  return (sink, row) => {
    const value = values[row];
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
    sink.bytes[sink.length++] = ZULU;
  };
}

export function cellWriter({ dataType, values }: FixedVector): CellWriter {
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
      return timestampWriter(values);
  }
}
