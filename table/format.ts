import { type Batch, type Value, type Vector, valueAt } from "./batch.ts";
import type { DataType } from "./schema.ts";

const DAY_MS = 86_400_000;
const PAIRS = Array.from({ length: 60 }, (_, number) => String(number).padStart(2, "0"));
const TRIPLES = Array.from({ length: 1000 }, (_, number) => String(number).padStart(3, "0"));

// Neighbouring rows share their day, and `toISOString` is slow.
let lastDay = Number.NaN;
let lastDayText = "";

function formatTimestamp(milliseconds: number): string {
  const day = Math.floor(milliseconds / DAY_MS);
  if (day !== lastDay) {
    lastDayText = new Date(day * DAY_MS).toISOString().slice(0, -13);
    lastDay = day;
  }
  const inDay = milliseconds - day * DAY_MS;
  const seconds = Math.floor(inDay / 1000);
  const clock = `${PAIRS[Math.floor(seconds / 3600)]}:${PAIRS[Math.floor(seconds / 60) % 60]}:${PAIRS[seconds % 60]}`;
  return `${lastDayText}${clock}.${TRIPLES[inDay % 1000]}Z`;
}

function formatFloat64(value: number): string {
  return value === 0 && 1 / value < 0 ? "-0" : String(value);
}

/** The fewest digits that give the same FLOAT32 back. */
function formatFloat32(value: number): string {
  if (value === 0 || !Number.isFinite(value)) return formatFloat64(value);
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(Number(value.toPrecision(9)));
}

/** The one formatter of cell text. `parseValue` reads the same value back. */
export function formatValue(value: Value, dataType: DataType): string | null {
  if (typeof value !== "number") return value === null ? null : String(value);
  if (dataType === "TIMESTAMP") return formatTimestamp(value);
  return dataType === "FLOAT32" ? formatFloat32(value) : formatFloat64(value);
}

export function formatCell(vector: Vector, row: number): string | null {
  return formatValue(valueAt(vector, row), vector.dataType);
}

export function formatRow({ vectors }: Batch, row: number): (string | null)[] {
  return vectors.map((vector) => formatCell(vector, row));
}
