import * as digitWords from "./digit-words.ts";
import type { NumberRun } from "./scan-number.ts";

// V8 folds a module's own constants into the code, but looks imports up at each use.
const { digitCount, valueOfFour } = digitWords;
const SCALES = Int32Array.of(1, 10, 100, 1000, 10_000);

/**
 * The fast path for neighbouring columns of integers. Their lengths vary, so a loop over their digits would be
 * mispredicted, and `scanNumbers` takes twice as long. It takes the cells before the column `end` that have up to eight
 * digits, end at the delimiter and show no trait but NUMBER. The run then stands at the first that it left.
 */
export function scanIntegers(
  view: DataView,
  from: number,
  end: number,
  into: Float64Array,
  firstSlot: number,
  run: NumberRun,
): void {
  const { delimiter, stride } = run;
  let { position } = run;
  let start = from;
  for (let slot = firstSlot; position < end; slot = (slot + stride) | 0, position++) {
    const isNegative = +(view.getUint8(start) === 45);
    const word = view.getInt32((start + isNegative) | 0, true) ^ 0x30303030;
    const count = digitCount(word);
    let value = valueOfFour(word << (32 - 8 * count));
    let at = (start + isNegative + count) | 0;
    if (view.getUint8(at) !== delimiter) {
      const next = view.getInt32(at, true) ^ 0x30303030;
      const more = digitCount(next);
      at = (at + more) | 0;
      if (view.getUint8(at) !== delimiter) break;
      value = (Math.imul(value, SCALES[more]) + valueOfFour(next << (32 - 8 * more))) | 0;
    }
    // `007`, `-0`, and the usual codes for no reading need a second look.
    const isPadded = +((word & 255) === 0) & +(at - start > 1);
    if (count === 0 || isPadded !== 0 || ((value === 999 || value === 9999) && isNegative)) break;
    into[slot] = ((value ^ -isNegative) + isNegative) | 0;
    start = (at + 1) | 0;
  }
  run.position = position;
  run.start = start;
}
