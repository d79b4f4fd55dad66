import { type FixedVector, isNull, type StringVector, type Vector } from "../../table/batch.ts";

/** Orders two cells by their UTF-8 bytes: negative, zero or positive. */
export function compareText(a: StringVector, rowOfA: number, b: StringVector, rowOfB: number): number {
  const startOfA = a.offsets[rowOfA];
  const startOfB = b.offsets[rowOfB];
  const lengthOfA = a.offsets[rowOfA + 1] - startOfA;
  const lengthOfB = b.offsets[rowOfB + 1] - startOfB;
  const { bytes: left } = a;
  const { bytes: right } = b;
  for (let at = 0, end = Math.min(lengthOfA, lengthOfB); at < end; at++) {
    const difference = left[startOfA + at] - right[startOfB + at];
    if (difference !== 0) return difference;
  }
  return lengthOfA - lengthOfB;
}

/** Orders two cells of one type with NaN after every number, and null last. */
export function compareCells(a: Vector, rowOfA: number, b: Vector, rowOfB: number): number {
  if (isNull(a, rowOfA) || isNull(b, rowOfB)) return Number(isNull(a, rowOfA)) - Number(isNull(b, rowOfB));
  if (a.dataType === "STRING") return compareText(a, rowOfA, b as StringVector, rowOfB);
  const left = a.values[rowOfA];
  const right = (b as FixedVector).values[rowOfB];
  if (left === right) return 0;
  return left < right ? -1 : left > right ? 1 : Number(Number.isNaN(left)) - Number(Number.isNaN(right));
}
