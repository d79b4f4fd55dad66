import type { FixedVector } from "../../table/batch.ts";
import { LARGEST_DELTA, PADDING } from "./packing.ts";
import { bytesOf, Scratch, wordsOf } from "./sink.ts";

export type IntegerVector = FixedVector & { dataType: "INT32" | "INT64" | "TIMESTAMP" };

export interface IntegerSurvey {
  min: number | bigint;
  max: number | bigint;
  /** The step from each value to the next, unless one is too large. Good until the next survey. */
  deltas?: Int32Array;
}

const WORD = 2 ** 32;
const deltaSpace = new Scratch();
const wordSpace = new Scratch();

function surveyNumbers(values: Int32Array | Float64Array): IntegerSurvey {
  const deltas = deltaSpace.words(values.length + PADDING);
  let min = values[0];
  let max = min;
  let previous = min;
  let small = true;
  for (let row = 1; row < values.length; row++) {
    const value = values[row];
    if (value < min) min = value;
    if (value > max) max = value;
    const delta = value - previous;
    if (delta > LARGEST_DELTA || delta < -LARGEST_DELTA) small = false;
    deltas[row - 1] = delta;
    previous = value;
  }
  return { min, max, deltas: small && Math.abs(values[0]) < 2 ** 51 ? deltas : undefined };
}

/** Compares the INT64 values whose two halves begin at the words `a` and `b`, which makes no BigInt. */
export function isLongBelow(words: Int32Array, a: number, b: number): boolean {
  return words[a + 1] === words[b + 1] ? words[a] >>> 0 < words[b] >>> 0 : words[a + 1] < words[b + 1];
}

/** Works on the two halves of each value, which makes no BigInt per cell. */
function surveyInt64(values: BigInt64Array): IntegerSurvey {
  const words = wordsOf(values);
  const numbers = new Float64Array(wordSpace.words(words.length).buffer, 0, values.length);
  let exact = true;
  for (let row = 0; row < values.length; row++) {
    const high = words[row * 2 + 1];
    if (high >= 2 ** 20 || high < -(2 ** 20)) exact = false;
    numbers[row] = high * WORD + (words[row * 2] >>> 0);
  }
  if (exact) return surveyNumbers(numbers);
  let least = 0;
  let most = 0;
  for (let at = 2; at < words.length; at += 2) {
    if (isLongBelow(words, at, least)) least = at;
    if (isLongBelow(words, most, at)) most = at;
  }
  return { min: values[least / 2], max: values[most / 2] };
}

/** The bounds and steps of one value or more, none of them null. */
export function surveyIntegers(vector: IntegerVector): IntegerSurvey {
  return vector.dataType === "INT64" ? surveyInt64(vector.values) : surveyNumbers(vector.values);
}

/** The values as Parquet stores them plainly. Good until the next survey. */
export function plainIntegers({ dataType, values }: IntegerVector): Uint8Array {
  if (dataType !== "TIMESTAMP") return bytesOf(values);
  const words = wordSpace.words(values.length * 2);
  for (let row = 0; row < values.length; row++) {
    const high = Math.floor(values[row] / WORD);
    words[row * 2] = values[row] - high * WORD;
    words[row * 2 + 1] = high;
  }
  return new Uint8Array(words.buffer, 0, values.length * 8);
}
