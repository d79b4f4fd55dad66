import { isUtf8 } from "node:buffer";
import { type Batch, type Column, type DataType, Precision, TimeUnit, Type } from "@uwdata/flechette";
import {
  concatVectors,
  type FixedVector,
  fixedVector,
  nullVector,
  type StringVector,
  takeVector,
  type Vector,
  vectorLength,
  vectorOf,
} from "../../table/batch.ts";
import { UserError } from "../../table/errors.ts";
import { decimalText } from "../formats/decimal-text.ts";

/** A column of one record batch, decoded with `useBigInt`, `useBigIntTimestamp` and `useDecimalInt`. */
export type ArrowColumn = Batch<unknown>;

const EARLIEST_TIME = Date.parse("0000-01-01T00:00:00Z");
const LATEST_TIME = Date.parse("9999-12-31T23:59:59.999Z");
export const MOST_UNPACKED_BYTES = 512 << 20;

export function batchTooLarge(): UserError {
  const problem = `A record batch unpacks to more than ${MOST_UNPACKED_BYTES >> 20} MiB`;
  return new UserError({ kind: "too-large", problem, fix: "Send smaller batches, as to_batches(65536) makes." });
}

function bytesOfBits(bits: ArrayLike<number>, length: number, flip: 0 | 1): Uint8Array {
  if (bits.length * 8 < length) throw new Error("a bitmap is too short");
  const bytes = new Uint8Array(length);
  for (let row = 0; row < length; row++) bytes[row] = ((bits[row >> 3] >> (row & 7)) & 1) ^ flip;
  return bytes;
}

function valuesOf<Values extends ArrayLike<unknown>>({ values, length }: ArrowColumn, width = 1): Values {
  if (values.length < length * width) throw new Error("a buffer is too short");
  return values as unknown as Values;
}

function copied(dataType: FixedVector["dataType"], column: ArrowColumn): FixedVector {
  valuesOf(column);
  const vector = fixedVector(dataType, column.length);
  for (let row = 0; row < column.length; row++) vector.values[row] = column.value(row) as number;
  return vector;
}

function texts(column: ArrowColumn, width: number, textOf: (value: bigint | number) => string): Vector {
  valuesOf(column, width);
  return vectorOf(
    "STRING",
    Array.from({ length: column.length }, (_, row) => textOf(column.value(row) as bigint)),
  );
}

function unsigned(column: ArrowColumn): Vector {
  const { buffer, byteOffset } = valuesOf<BigUint64Array>(column);
  const values = new BigInt64Array(buffer, byteOffset, column.length);
  return values.some((value) => value < 0n) ? texts(column, 1, String) : { dataType: "INT64", values };
}

/** Keys and views repeat text without repeating its bytes, so a small batch may stand for a huge one. */
function checkTextBytes(count: number): void {
  if (count > MOST_UNPACKED_BYTES) throw batchTooLarge();
}

/** Rounds down, and not towards zero, so that a time before 1970 also just loses its digits below the millisecond. */
function times(column: ArrowColumn, unit: number): FixedVector {
  const { buffer, byteOffset } = valuesOf<BigInt64Array>(column);
  const words = new Int32Array(buffer, byteOffset, column.length * 2);
  const values = new Float64Array(column.length);
  const perMs = unit === TimeUnit.NANOSECOND ? 1_000_000 : unit === TimeUnit.MICROSECOND ? 1_000 : 1;
  const scale = unit === TimeUnit.SECOND ? 1000 : 1;
  for (let row = 0; row < values.length; row++) {
    // Long division by halves stays exact in doubles, and makes no BigInt for each row.
    const high = Math.floor(words[row * 2 + 1] / perMs);
    const rest = (words[row * 2 + 1] - high * perMs) * 2 ** 32 + (words[row * 2] >>> 0);
    values[row] = (high * 2 ** 32 + Math.floor(rest / perMs)) * scale;
  }
  return { dataType: "TIMESTAMP", values };
}

function checkYears(times: Float64Array, nulls: Uint8Array | undefined, column: string): void {
  for (let row = 0; row < times.length; row++) {
    if ((times[row] >= EARLIEST_TIME && times[row] <= LATEST_TIME) || nulls?.[row]) continue;
    throw new UserError({
      column,
      problem: "A time is not in the years 0 to 9999",
      fix: "Check its Arrow type's unit.",
    });
  }
}

function checkedText(bytes: Uint8Array, offsets: Int32Array): StringVector {
  const end = offsets[offsets.length - 1];
  let isSound = offsets[0] >= 0 && end <= bytes.length && isUtf8(bytes.subarray(offsets[0], end));
  for (let row = 1; row < offsets.length && isSound; row++) {
    isSound = offsets[row] >= offsets[row - 1] && (offsets[row] === end || bytes[offsets[row]] >> 6 !== 2);
  }
  if (!isSound) throw new Error("a string is not valid UTF-8");
  return { dataType: "STRING", bytes, offsets };
}

function offsetText({ values, offsets: given, length }: ArrowColumn): StringVector {
  if (length > 0 && given.length <= length) throw new Error("a buffer is too short");
  const offsets = new Int32Array(length + 1);
  if (length > 0) for (let row = 0; row <= length; row++) offsets[row] = Number(given[row]);
  return checkedText(values as Uint8Array, offsets);
}

function viewText(column: ArrowColumn): StringVector {
  valuesOf(column, 16);
  const views = column as ArrowColumn & { view(row: number): Uint8Array };
  const offsets = new Int32Array(column.length + 1);
  const viewAt = (row: number): Uint8Array =>
    column.nullCount && !column.isValid(row) ? new Uint8Array(0) : views.view(row);
  for (let row = 0; row < column.length; row++) {
    const end = offsets[row] + viewAt(row).length;
    checkTextBytes(end);
    offsets[row + 1] = end;
  }
  const bytes = new Uint8Array(offsets[column.length]);
  for (let row = 0; row < column.length; row++) bytes.set(viewAt(row), offsets[row]);
  return checkedText(bytes, offsets);
}

function lookedUp(column: ArrowColumn, nulls: Uint8Array | undefined, name: string): Vector {
  const { dictionary } = column as ArrowColumn & { dictionary: Column<unknown> };
  const parts = dictionary.data.map((part) => arrowVector(part, name));
  const entries = concatVectors(nulls ? [...parts, nullVector(parts[0].dataType, 1)] : parts);
  const keys = valuesOf<ArrayLike<number | bigint>>(column);
  const positions = new Int32Array(column.length);
  for (let row = 0; row < positions.length; row++) {
    if (nulls?.[row]) positions[row] = vectorLength(entries) - 1;
    else if (keys[row] >= 0 && keys[row] < dictionary.length) positions[row] = Number(keys[row]);
    else throw new Error("a key is not in its dictionary");
  }
  if (entries.dataType === "STRING") {
    checkTextBytes(positions.reduce((sum, at) => sum + entries.offsets[at + 1] - entries.offsets[at], 0));
  }
  return takeVector(entries, positions);
}

function withoutNulls(column: ArrowColumn, type: DataType, name: string): Vector {
  switch (type.typeId) {
    case Type.Bool:
      return { dataType: "BOOL", values: bytesOfBits(column.values as Uint8Array, column.length, 0) };
    case Type.Int:
      if (type.bitWidth === 64) return type.signed ? { dataType: "INT64", values: valuesOf(column) } : unsigned(column);
      if (type.bitWidth === 32 && type.signed) return { dataType: "INT32", values: valuesOf(column) };
      return copied(type.bitWidth === 32 ? "FLOAT64" : "INT32", column);
    case Type.Float:
      if (type.precision === Precision.HALF) return copied("FLOAT32", column);
      if (type.precision === Precision.SINGLE) return { dataType: "FLOAT32", values: valuesOf(column) };
      return { dataType: "FLOAT64", values: valuesOf(column) };
    case Type.Decimal:
      return texts(column, Math.ceil(type.bitWidth / 64), (value) => decimalText(BigInt(value), type.scale));
    case Type.Date:
      return copied("TIMESTAMP", column);
    case Type.Timestamp:
      return times(column, type.unit);
    case Type.Utf8:
    case Type.LargeUtf8:
      return offsetText(column);
    case Type.Utf8View:
      return viewText(column);
    default: {
      const typeName = Object.entries(Type).find(([, id]) => id === type.typeId)?.[0];
      throw new UserError({
        column: name,
        problem: `The Arrow type ${typeName} cannot be stored`,
        fix: "Cast it to a boolean, a number, a string or a timestamp.",
      });
    }
  }
}

/** The values in the nearest type of ours that loses none. `conform` takes them on to the column's type. */
export function arrowVector(column: ArrowColumn, name: string): Vector {
  const { type, length } = column;
  if (type.typeId === Type.Null) return nullVector("STRING", length);
  const nulls = column.nullCount && column.validity ? bytesOfBits(column.validity, length, 1) : undefined;
  if (type.typeId === Type.Dictionary) return lookedUp(column, nulls, name);
  const vector = withoutNulls(column, type, name);
  if (vector.dataType === "TIMESTAMP") checkYears(vector.values, nulls, name);
  return { ...vector, nulls };
}
