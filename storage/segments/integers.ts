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

// The two loops below are alike on purpose: one that saw both kinds of array would take twice as long.

function surveyWords(values: Int32Array): IntegerSurvey {
  const deltas = deltaSpace.words(values.length + PADDING);
  let min = values[0];
  let max = min;
  let previous = min;
  for (let row = 1; row < values.length; row++) {
    const value = values[row];
    if (value < min) min = value;
    if (value > max) max = value;
    deltas[row - 1] = value - previous;
    previous = value;
  }
  return max - min <= LARGEST_DELTA ? { min, max, deltas } : surveyDoubles(new Float64Array(values));
}

function surveyDoubles(values: Float64Array): IntegerSurvey {
  const deltas = deltaSpace.words(values.length + PADDING);
  let min = values[0];
  let max = min;
  let longestStep = 0;
  for (let row = 1; row < values.length; row++) {
    const value = values[row];
    const delta = value - values[row - 1];
    min = Math.min(min, value);
    max = Math.max(max, value);
    longestStep = Math.max(longestStep, Math.abs(delta));
    deltas[row - 1] = delta;
  }
  return { min, max, deltas: longestStep <= LARGEST_DELTA ? deltas : undefined };
}

/** Compares the INT64 values whose two halves begin at the words `a` and `b`, which makes no BigInt. */
export function isLongBelow(words: Int32Array, a: number, b: number): boolean {
  return words[a + 1] === words[b + 1] ? words[a] >>> 0 < words[b] >>> 0 : words[a + 1] < words[b + 1];
}

/** Works on the two halves of each value, which makes no BigInt per cell. */
function surveyInt64(values: BigInt64Array): IntegerSurvey {
  const words = wordsOf(values);
  // Nanoseconds since 1970 are too large for a double, but their distances from the first one are not.
  const distances = new Float64Array(wordSpace.words(words.length).buffer, 0, values.length);
  const firstHigh = words[1];
  for (let row = 0; row < distances.length; row++)
    distances[row] = (words[row * 2 + 1] - firstHigh) * WORD + (words[row * 2] >>> 0);
  const { min, max, deltas } = surveyDoubles(distances);
  const base = BigInt(firstHigh) << 32n;
  if (Number.isSafeInteger(min) && Number.isSafeInteger(max))
    return { min: base + BigInt(min), max: base + BigInt(max), deltas };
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
  if (vector.dataType === "INT64") return surveyInt64(vector.values);
  return vector.dataType === "INT32" ? surveyWords(vector.values) : surveyDoubles(vector.values);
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
