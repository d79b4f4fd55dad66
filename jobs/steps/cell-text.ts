import type { FixedVector, StringVector, Vector } from "../../table/batch.ts";
import { textVector } from "../../table/conform.ts";
import { formatCell, formatValue } from "../../table/format.ts";

// A fast path for `textVector`: it writes common values as bytes, with no string per cell, and leaves the rest to
// the formatter. Each writer returns where its text ends, or -1 for a value that it leaves.

const LONGEST_CELL = 32;
const HOUR_MS = 3_600_000;
const ZERO = 48;
const encoder = new TextEncoder();
const BOOLS = [false, true].map((value) => encoder.encode(formatValue(value, "BOOL") as string));

let text = new Uint8Array(1 << 16);
let hourStart = Number.NaN;
let hourText = new Uint8Array(0);

function writeBytes(bytes: Uint8Array, start: number): number {
  for (let at = 0; at < bytes.length; at++) text[start + at] = bytes[at];
  return start + bytes.length;
}

function writeDigits(value: number, start: number, count: number): number {
  for (let at = start + count - 1, rest = value | 0; at >= start; at--) {
    const tens = (rest / 10) | 0;
    text[at] = ZERO + rest - tens * 10;
    rest = tens;
  }
  return start + count;
}

/** A decimal of at most 15 digits that gives the number back is the shortest one, once its last zeros are gone. */
function writeNumber(value: number, start: number): number {
  const size = Math.abs(value);
  if (!(size < 2 ** 31) || (size < 1e-6 && !Object.is(value, 0))) return -1;
  const whole = size | 0;
  let wholeDigits = 1;
  for (let limit = 10; limit <= whole; limit *= 10) wholeDigits++;
  text[start] = 45;
  const end = writeDigits(whole, value < 0 ? start + 1 : start, wholeDigits);
  if (whole === size) return end;
  let digits = wholeDigits <= 6 ? 9 : 5;
  const scale = digits === 9 ? 1e9 : 1e5;
  const scaled = Math.floor(size * scale + 0.5);
  if (scaled / scale !== size) return -1;
  let fraction = (scaled - whole * scale) | 0;
  for (; fraction % 1000 === 0; digits -= 3) fraction = (fraction / 1000) | 0;
  for (; fraction % 10 === 0; digits--) fraction = (fraction / 10) | 0;
  text[end] = 46;
  return writeDigits(fraction, end + 1, digits);
}

/** Takes the formatter's text of the hour, which ends in `00:00.000Z`, and fills in the rest. */
function writeTime(milliseconds: number, start: number): number {
  if (!(milliseconds >= hourStart && milliseconds < hourStart + HOUR_MS)) {
    hourStart = Math.floor(milliseconds / HOUR_MS) * HOUR_MS;
    hourText = new Uint8Array(Buffer.from(formatValue(hourStart, "TIMESTAMP") as string, "latin1"));
  }
  const end = writeBytes(hourText, start);
  const inHour = (milliseconds - hourStart) | 0;
  writeDigits((inHour / 60_000) | 0, end - 10, 2);
  writeDigits(((inHour / 1000) | 0) % 60, end - 7, 2);
  writeDigits(inHour % 1000, end - 4, 3);
  return end;
}

function writeFormatted(vector: Vector, row: number, start: number): number {
  const formatted = formatCell(vector, row) as string;
  for (let at = 0; at < formatted.length; at++) text[start + at] = formatted.charCodeAt(at);
  return start + formatted.length;
}

function writeCells(vector: FixedVector, offsets: Int32Array): void {
  const { dataType, values, nulls } = vector;
  for (let row = 0, start = 0; row < values.length; row++) {
    if (nulls === undefined || nulls[row] === 0) {
      let end: number;
      if (dataType === "BOOL") end = writeBytes(BOOLS[values[row] === 0 ? 0 : 1], start);
      else if (dataType === "TIMESTAMP") end = writeTime(values[row], start);
      else end = writeNumber(Number(values[row]), start);
      start = end < 0 ? writeFormatted(vector, row, start) : end;
    }
    offsets[row + 1] = start;
  }
}

export function cellText(vector: Vector): StringVector {
  if (vector.dataType === "STRING" || vector.dataType === "FLOAT32") return textVector(vector);
  const rowCount = vector.values.length;
  if (text.length < rowCount * LONGEST_CELL) text = new Uint8Array(rowCount * LONGEST_CELL);
  const offsets = new Int32Array(rowCount + 1);
  writeCells(vector, offsets);
  return { dataType: "STRING", bytes: text.slice(0, offsets[rowCount]), offsets, nulls: vector.nulls };
}
