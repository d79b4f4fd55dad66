// Questions about two sequences of numbers, each answered in about linear time.

/** For each place in `text`, how many values from there on equal the first ones of `pattern` (the Z algorithm). */
export function matchLengths(pattern: ArrayLike<number>, text: ArrayLike<number>): Int32Array {
  const own = new Int32Array(pattern.length);
  const fill = (lengths: Int32Array, values: ArrayLike<number>, from: number): Int32Array => {
    // `values` from `start` to `end` is the furthest stretch so far that equals the pattern's beginning.
    for (let at = from, start = 0, end = 0; at < values.length; at++) {
      let length = at < end ? Math.min(own[at - start], end - at) : 0;
      while (at + length < values.length && length < pattern.length && values[at + length] === pattern[length])
        length++;
      lengths[at] = length;
      if (at + length > end) [start, end] = [at, at + length];
    }
    return lengths;
  };
  fill(own, pattern, 1);
  return fill(new Int32Array(text.length), text, 0);
}

/** Whether `all` has the values of `some` in their order, with any others between. */
export function isSubsequence(some: Float64Array, all: Float64Array): boolean {
  let found = 0;
  for (let at = 0; at < all.length && found < some.length; at++) if (all[at] === some[found]) found++;
  return found === some.length;
}

/** How many values of `one` are in `other`, in any order. A value counts as often as both have it. */
export function sharedCount(one: Float64Array, other: Float64Array): number {
  const [a, b] = [one.toSorted(), other.toSorted()];
  let count = 0;
  for (let inA = 0, inB = 0; inA < a.length && inB < b.length; ) {
    if (a[inA] < b[inB]) inA++;
    else if (a[inA] === b[inB++]) [count, inA] = [count + 1, inA + 1];
  }
  return count;
}

export function distinctCount(values: Float64Array): number {
  return values.toSorted().reduce((count, value, at, sorted) => count + Number(at === 0 || value > sorted[at - 1]), 0);
}

/** Whether the values only rise, or only fall. */
export function isMonotonic(values: Float64Array): boolean {
  const direction = Math.sign(values[1] - values[0]);
  return direction !== 0 && values.every((value, at) => at === 0 || Math.sign(value - values[at - 1]) === direction);
}
