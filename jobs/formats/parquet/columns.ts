// How each Parquet field becomes one column, or two where one could not hold it exactly.
import { isAscii, isUtf8 } from "node:buffer";
import type { SchemaTree } from "hyparquet";
import {
  type FixedVector,
  fixedVector,
  nullVector,
  type StringVector,
  takeVector,
  type Value,
  type Vector,
  vectorLength,
  vectorOf,
} from "../../../table/batch.ts";
import { type DataType, type Field, GENERATED } from "../../../table/schema.ts";
import { isInCalendar, nanosecondField, timeVectors } from "../calendar.ts";
import { isDecoded } from "./reader.ts";
import { halfOf, hexOf, jsonOf, type Meaning, meaningOf, splitTime, textOf, unscaledOf } from "./types.ts";

/** A field's physical values in one page. Null and undefined both mean none. */
export type Values = ArrayLike<unknown>;

/** Reads the field ahead, for a type that depends on its values, until `test` holds for a page. */
export type SomePage = (test: (values: Values) => boolean) => Promise<boolean>;

export interface Columns {
  fields: Field[];
  vectors(values: Values): Vector[];
}

type FixedType = FixedVector["dataType"];

const PLAIN_TYPES: Record<string, FixedType> = {
  BOOLEAN: "BOOL",
  INT32: "INT32",
  INT64: "INT64",
  FLOAT: "FLOAT32",
  DOUBLE: "FLOAT64",
};
/** A float holds any decimal of so many digits, and a 64-bit integer any whole number of so many. */
const [FLOAT_DIGITS, INT64_DIGITS] = [15, 18];

function isMissing(value: unknown): value is null | undefined {
  return value === null || value === undefined;
}

function some(values: Values, test: (value: unknown) => boolean): boolean {
  for (let row = 0; row < values.length; row++) if (!isMissing(values[row]) && test(values[row])) return true;
  return false;
}

function nullsOf(values: Values): Uint8Array | undefined {
  if (!Array.isArray(values)) return undefined;
  let nulls: Uint8Array | undefined;
  for (let row = 0; row < values.length; row++) {
    if (!isMissing(values[row])) continue;
    nulls ??= new Uint8Array(values.length);
    nulls[row] = 1;
  }
  return nulls;
}

function plainVector(dataType: FixedType, values: Values): FixedVector {
  const vector = fixedVector(dataType, values.length);
  const nulls = nullsOf(values);
  if (!nulls) vector.values.set(values as never);
  else for (let row = 0; row < values.length; row++) if (!nulls[row]) vector.values[row] = values[row] as never;
  return { nulls, ...vector };
}

/** The rows of a page whose values stand in a dictionary. */
export function lookedUp(dictionary: readonly Vector[], codes: Values): Vector[] {
  const size = vectorLength(dictionary[0]);
  const rows = new Int32Array(codes.length);
  for (let row = 0; row < rows.length; row++) {
    const code = codes[row] as number | null;
    if (code !== null && !(code >= 0 && code < size)) throw new Error("a value is not in its dictionary");
    rows[row] = code ?? 0;
  }
  const nulls = nullsOf(codes);
  return dictionary.map((vector) =>
    size === 0 ? nullVector(vector.dataType, rows.length) : { ...takeVector(vector, rows), nulls },
  );
}

function mapped(dataType: DataType, values: Values, convert: (value: unknown) => Value): Vector {
  return vectorOf(
    dataType,
    Array.from(values, (value) => (isMissing(value) ? null : convert(value))),
  );
}

function joinedBytes(values: Values): StringVector {
  const cells = values as ArrayLike<Uint8Array | null | undefined>;
  const offsets = new Int32Array(cells.length + 1);
  let length = 0;
  for (let row = 0; row < cells.length; row++) offsets[row + 1] = length += cells[row]?.length ?? 0;
  if (length !== offsets[cells.length]) throw new Error("one page has more than 2 GB of its text");
  const bytes = new Uint8Array(length);
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row];
    if (cell) for (let at = 0, out = offsets[row]; at < cell.length; at++) bytes[out + at] = cell[at];
  }
  return { dataType: "STRING", bytes, offsets, nulls: nullsOf(values) };
}

function isText({ bytes, offsets }: StringVector): boolean {
  return isAscii(bytes) || (isUtf8(bytes) && offsets.every((offset) => (bytes[offset] & 0xc0) !== 0x80));
}

function one(name: string, dataType: DataType, vector: (values: Values) => Vector): Columns {
  return { fields: [{ name, dataType, properties: {} }], vectors: (values) => [vector(values)] };
}

function converted(name: string, dataType: DataType, convert: (value: unknown) => Value): Columns {
  return one(name, dataType, (values) => mapped(dataType, values, convert));
}

function asText(name: string, meaning: Meaning): Columns {
  return converted(name, "STRING", (value) => textOf(meaning, value));
}

async function bytesColumns(name: string, isStatedText: boolean, somePage: SomePage): Promise<Columns> {
  if (!isStatedText && (await somePage((values) => !isText(joinedBytes(values)))))
    return {
      ...converted(name, "STRING", hexOf),
      fields: [{ name, dataType: "STRING", properties: { encoding: "hex" } }],
    };
  return one(name, "STRING", (values) => {
    const vector = joinedBytes(values);
    if (!isText(vector)) throw new Error("its text is not UTF-8");
    return vector;
  });
}

function splitTimes(values: Values, tick: bigint): [times: Float64Array, nanoseconds: Int32Array] {
  const [times, nanoseconds] = [new Float64Array(values.length), new Int32Array(values.length)];
  const nanosecondsPerTick = Number(tick);
  if (values instanceof BigInt64Array && nanosecondsPerTick <= 1e6) {
    // The two halves are divided apart, which is exact and makes no BigInt.
    const halves = new Int32Array(values.buffer, values.byteOffset, values.length * 2);
    const ticksPerMs = 1e6 / nanosecondsPerTick;
    const [wholeOfHalf, restOfHalf] = [Math.floor(2 ** 32 / ticksPerMs), 2 ** 32 % ticksPerMs];
    for (let row = 0; row < times.length; row++) {
      const rest = halves[row * 2 + 1] * restOfHalf + (halves[row * 2] >>> 0);
      const whole = Math.floor(rest / ticksPerMs);
      times[row] = halves[row * 2 + 1] * wholeOfHalf + whole;
      nanoseconds[row] = (rest - whole * ticksPerMs) * nanosecondsPerTick;
    }
    return [times, nanoseconds];
  }
  for (let row = 0; row < times.length; row++)
    if (!isMissing(values[row])) [times[row], nanoseconds[row]] = splitTime(BigInt(values[row] as bigint) * tick);
  return [times, nanoseconds];
}

async function timeColumns(
  name: string,
  meaning: Meaning & { tick: bigint },
  isInt64: boolean,
  somePage: SomePage,
): Promise<Columns> {
  const split = (values: Values): [Float64Array, Int32Array] =>
    splitTimes(isInt64 && Array.isArray(values) ? plainVector("INT64", values).values : values, meaning.tick);
  let hasNanoseconds = false;
  const leavesCalendar = await somePage((values) => {
    const [times, nanoseconds] = split(values);
    let finer = 0;
    for (let row = 0; row < times.length; row++) {
      if (!isInCalendar(times[row])) return true;
      finer |= nanoseconds[row];
    }
    hasNanoseconds ||= finer !== 0;
    return false;
  });
  if (leavesCalendar) return asText(name, meaning);
  const time: Field = { name, dataType: "TIMESTAMP", properties: {} };
  return {
    fields: hasNanoseconds ? [time, nanosecondField(name)] : [time],
    vectors(values) {
      const nulls = nullsOf(values);
      return timeVectors(...split(values), hasNanoseconds).map((vector) => ({ nulls, ...vector }));
    },
  };
}

/** Whether the nearest float, in its shortest spelling, has the same digits. */
function floatHolds(text: string): boolean {
  const significant = (spelled: string): string => spelled.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "");
  return significant(String(Number(text))) === significant(text);
}

async function decimalColumns(
  name: string,
  meaning: Meaning & { scale: number },
  precision: number,
  somePage: SomePage,
): Promise<Columns> {
  if (meaning.scale === 0) {
    const isTooLarge = (value: unknown): boolean => BigInt.asIntN(64, unscaledOf(value)) !== unscaledOf(value);
    const needsText = precision > INT64_DIGITS && (await somePage((values) => some(values, isTooLarge)));
    return needsText ? asText(name, meaning) : converted(name, "INT64", unscaledOf);
  }
  const floats = converted(name, "FLOAT64", (value) => Number(textOf(meaning, value)));
  const isRounded = (value: unknown): boolean => !floatHolds(textOf(meaning, value));
  if (precision <= FLOAT_DIGITS || !(await somePage((values) => some(values, isRounded)))) return floats;
  return {
    fields: [...floats.fields, { name: `${name} (exact)`, dataType: "STRING", properties: { ...GENERATED } }],
    vectors: (values) => [...floats.vectors(values), ...asText(name, meaning).vectors(values)],
  };
}

export async function columnsOf(node: SchemaTree, name: string, somePage: SomePage): Promise<Columns> {
  const { type = "", repetition_type, converted_type, logical_type, precision = Infinity } = node.element;
  if (node.children.length > 0 || repetition_type === "REPEATED")
    return converted(name, "STRING", (value) => jsonOf(node, value));
  const meaning = meaningOf(node.element);
  if (isDecoded(node.element)) return asText(name, meaning);
  switch (meaning.kind) {
    case "plain":
      if (!PLAIN_TYPES[type]) throw new Error("it has no type");
      return one(name, PLAIN_TYPES[type], (values) => plainVector(PLAIN_TYPES[type], values));
    case "bytes":
      return bytesColumns(name, converted_type === "UTF8" || logical_type?.type === "STRING", somePage);
    case "time":
      return timeColumns(name, meaning, type === "INT64", somePage);
    case "decimal":
      return decimalColumns(name, meaning, precision, somePage);
    case "half":
      return converted(name, "FLOAT32", (value) => halfOf(value as Uint8Array));
    case "unsigned":
      if (type === "INT32") return converted(name, "INT64", (value) => BigInt((value as number) >>> 0));
      if (await somePage((values) => some(values, (value) => (value as bigint) < 0n))) return asText(name, meaning);
      return one(name, "INT64", (values) => plainVector("INT64", values));
    default:
      return asText(name, meaning);
  }
}
