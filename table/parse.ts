import { type FixedVector, fixedVector, type StringVector, type Value, valueAt, vectorOf } from "./batch.ts";
import { UserError } from "./errors.ts";
import { readNumber } from "./read-number.ts";
import { scanCell } from "./scan-number.ts";
import { TimeScanner } from "./scan-time.ts";
import type { DataType } from "./schema.ts";
import { Trait } from "./traits.ts";

export type FixedType = Exclude<DataType, "STRING">;

/** Hears of a cell that does not convert. `problem` continues the cell's text: "is not a number". */
export type OnBadCell = (row: number, problem: string) => void;

export const NOT_OF_TYPE: Record<FixedType, string> = {
  BOOL: "is not true or false",
  INT32: "is not an integer that fits INT32",
  INT64: "is not an integer that fits INT64",
  FLOAT32: "is not a number that fits FLOAT32",
  FLOAT64: "is not a number",
  TIMESTAMP: "is not a time",
};

const PLAIN_NUMBER = /^(?:[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|NaN|-?Infinity)$/;
const AMBIGUOUS = Trait.EITHER_FIRST | Trait.YEAR_EITHER_END | Trait.UNCLEAR_ZONE;
const times = new TimeScanner();
const scanned = new Float64Array(1);

/** 1 for `true` and 0 for `false`, in any case, if the bytes at `start` begin with one. Otherwise -1. */
export function scanBool(bytes: Uint8Array, start: number): number {
  const word = bytes[start] | (bytes[start + 1] << 8) | (bytes[start + 2] << 16) | (bytes[start + 3] << 24);
  return boolOfWord(word, bytes[start + 4]);
}

/** The same, given the first four bytes as a word, and the fifth. */
export function boolOfWord(word: number, fifth: number): number {
  if ((word | 0x20202020) === 0x65757274) return 1;
  return (word | 0x20202020) === 0x736c6166 && (fifth | 32) === 101 ? 0 : -1;
}

/** Whether a numeric type other than INT64 holds the number. FLOAT32 may round it, but not to zero or infinity. */
export function holds(dataType: DataType, value: number): boolean {
  if (dataType === "INT32") return (value | 0) === value;
  if (dataType !== "FLOAT32" || value === 0 || !Number.isFinite(value)) return true;
  const rounded = Math.fround(value);
  return rounded !== 0 && Number.isFinite(rounded);
}

function storeNumber(into: FixedVector, row: number, value: number): boolean {
  if (into.dataType === "INT64") into.values[row] = BigInt(value);
  else into.values[row] = value;
  return holds(into.dataType, value);
}

function parseNumber(text: StringVector, row: number, into: FixedVector): boolean {
  const wantsInteger = into.dataType === "INT32" || into.dataType === "INT64";
  const fastTraits = scanCell(text.bytes, text.offsets[row], text.offsets[row + 1], 46, scanned);
  if (fastTraits !== 0)
    return !(wantsInteger && fastTraits & (Trait.FRACTION | Trait.LONE_POINT)) && storeNumber(into, row, scanned[0]);
  const spelled = valueAt(text, row) as string;
  const { traits, plain } = (PLAIN_NUMBER.test(spelled) && readNumber(spelled, ".")) || { traits: 0 };
  if (plain === undefined) return false;
  if (!wantsInteger)
    return !(traits & Trait.FRACTION && traits & Trait.UNHOLDABLE) && storeNumber(into, row, Number(plain));
  if (traits & (Trait.FRACTION | Trait.LONE_POINT | Trait.UNHOLDABLE)) return false;
  if (into.dataType !== "INT64") return storeNumber(into, row, Number(plain));
  into.values[row] = BigInt(plain);
  return true;
}

function parseCell(text: StringVector, row: number, into: FixedVector): boolean {
  const start = text.offsets[row];
  const end = text.offsets[row + 1];
  if (into.dataType === "BOOL") {
    const value = scanBool(text.bytes, start);
    into.values[row] = value;
    return value >= 0 && end - start === 5 - value;
  }
  if (into.dataType !== "TIMESTAMP") return parseNumber(text, row, into);
  if (times.scan(text.bytes, start, end, "DMY", -1) !== end || times.traits & AMBIGUOUS) return false;
  into.values[row] = times.milliseconds;
  return true;
}

/** Reads cell text, as `formatValue` writes it and the HTTP API takes it. Times are cut to the millisecond. */
export function parseVector(text: StringVector, dataType: FixedType, onBadCell: OnBadCell): FixedVector {
  const { nulls } = text;
  const rowCount = text.offsets.length - 1;
  const parsed = fixedVector(dataType, rowCount);
  for (let row = 0; row < rowCount; row++) {
    if (nulls !== undefined && nulls[row] !== 0) continue;
    if (!parseCell(text, row, parsed)) onBadCell(row, NOT_OF_TYPE[dataType]);
  }
  return { ...parsed, nulls };
}

export function fixFor(dataType: FixedType): string {
  return `The column is ${dataType}: give a value such as ${EXAMPLES[dataType]}.`;
}

/** One cell's value, or a `UserError`. */
export function parseValue(text: string, dataType: DataType, column?: string): Value {
  if (dataType === "STRING") return text;
  const parsed = parseVector(vectorOf("STRING", [text]) as StringVector, dataType, (_, problem) => {
    throw new UserError({
      column,
      value: text,
      problem,
      fix: fixFor(dataType),
    });
  });
  return valueAt(parsed, 0);
}

export const EXAMPLES: Record<FixedType, string> = {
  BOOL: "true",
  INT32: "42",
  INT64: "42",
  FLOAT32: "1.5",
  FLOAT64: "1.5",
  TIMESTAMP: "2026-03-04T12:00:00Z",
};
