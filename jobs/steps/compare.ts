import type { StringVector } from "../../table/batch.ts";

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
