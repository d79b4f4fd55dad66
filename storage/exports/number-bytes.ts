// The text that `formatValue` gives a number, as bytes. A number that is unusual in any way is handed to it.
import { formatValue } from "../../table/format.ts";
import type { ByteSink } from "../segments/sink.ts";

export const LONGEST_CELL = 32;

/** The powers of ten that a double holds exactly. */
const TENS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const [ZERO, MINUS, POINT] = Buffer.from("0-.");
const SPLITTER = 2 ** 27 + 1;
/** In units of the 17th digit: far more than the arithmetic below can be out by. */
const TOO_CLOSE = 1e-5;
const double = new Float64Array(1);
const doubleWords = new Int32Array(double.buffer);

export function writeAscii(sink: ByteSink, text: string): void {
  sink.reserve(text.length);
  const { bytes, length } = sink;
  for (let at = 0; at < text.length; at++) bytes[length + at] = text.charCodeAt(at);
  sink.length += text.length;
}

/** The last `count` digits of a number below 2^31. The room must be reserved. */
export function writeDigits(sink: ByteSink, number: number, count: number): void {
  const { bytes, length } = sink;
  for (let at = length + count - 1, rest = number | 0; at >= length; at--) {
    const next = (rest / 10) | 0;
    bytes[at] = ZERO + rest - next * 10;
    rest = next;
  }
  sink.length += count;
}

/** No two decimals of 15 digits or fewer give the same double, so one that gives this double is its shortest form. */
function writeShort(sink: ByteSink, size: number): boolean {
  let decimals = size < 1e6 ? 9 : 5;
  const scale = TENS[decimals];
  const scaled = Math.floor(size * scale + 0.5);
  if (size >= 2 ** 31 || scaled / scale !== size) return false;
  const whole = size | 0;
  let count = 1;
  while (whole >= TENS[count]) count++;
  writeDigits(sink, whole, count);
  let fraction = (scaled - whole * scale) | 0;
  if (fraction === 0) return true;
  for (; fraction % 1000 === 0; decimals -= 3) fraction = (fraction / 1000) | 0;
  for (; fraction % 10 === 0; decimals--) fraction = (fraction / 10) | 0;
  sink.bytes[sink.length++] = POINT;
  writeDigits(sink, fraction, decimals);
  return true;
}

/** What rounding took from `a * b`, exactly (Dekker's product). */
function productError(a: number, b: number): number {
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

/** Scales to 17 digits, and takes the nearest 15, 16 or 17 of them that lie nearer to this double than to the next. */
function writeLong(sink: ByteSink, size: number): boolean {
  double[0] = size;
  // Below a power of two the doubles lie twice as close.
  if (doubleWords[0] === 0 && doubleWords[1] << 12 === 0) return false;
  let decimals = size < 1 ? 17 : size < 1e8 ? 9 : 1;
  while (size * TENS[decimals] < 1e16) decimals++;
  doubleWords[0] = 0;
  doubleWords[1] &= 0x7ff00000;
  const reach = double[0] * 2 ** -53 * TENS[decimals];
  const scaled = size * TENS[decimals];
  const upper = Math.floor(scaled / 1e8);
  const exactLower = scaled - upper * 1e8 + productError(size, TENS[decimals]);
  let lower = -1;
  for (let power = 2; power >= 0; power--) {
    const rounded = Math.floor(exactLower / TENS[power] + 0.5) * TENS[power];
    const distance = Math.abs(rounded - exactLower);
    if (Math.abs(distance - reach) < TOO_CLOSE || TENS[power] / 2 - distance < TOO_CLOSE) return false;
    if (distance < reach) {
      lower = rounded;
      break;
    }
  }
  if (lower <= 0 || lower >= 1e8 || upper < 1e8 || upper >= 1e9) return false;

  const { bytes, length: start } = sink;
  const wholeDigits = Math.max(1, 17 - decimals);
  // The digits go one place to the right, and then those before the point move back.
  sink.length++;
  for (let zeros = decimals - 16; zeros > 0; zeros--) bytes[sink.length++] = ZERO;
  writeDigits(sink, upper, 9);
  writeDigits(sink, lower, 8);
  for (let at = start; at < start + wholeDigits; at++) bytes[at] = bytes[at + 1];
  bytes[start + wholeDigits] = POINT;
  while (bytes[sink.length - 1] === ZERO) sink.length--;
  if (bytes[sink.length - 1] === POINT) sink.length--;
  return true;
}

export function writeDouble(sink: ByteSink, value: number): void {
  const size = Math.abs(value);
  if ((size >= 1e-6 && size < 1e15) || Object.is(value, 0)) {
    sink.reserve(LONGEST_CELL);
    const start = sink.length;
    if (value < 0) sink.bytes[sink.length++] = MINUS;
    if (writeShort(sink, size) || writeLong(sink, size)) return;
    sink.length = start;
  }
  writeAscii(sink, formatValue(value, "FLOAT64") as string);
}

export function writeFloat(sink: ByteSink, value: number): void {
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
