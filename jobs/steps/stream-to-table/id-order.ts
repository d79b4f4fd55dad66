import { isNull, type StringVector, type Vector, vectorLength } from "../../../table/batch.ts";
import { compareCells, compareText } from "../compare.ts";

const MOST_ROWS_BY_INSERTION = 16;
const KEY_BYTES = 8;

/** Text whose bytes order as `compareCells` orders the values. */
function keysOf(ids: Vector): StringVector {
  if (ids.dataType === "STRING") return ids;
  const { values } = ids;
  const bytes = new Uint8Array(values.length * KEY_BYTES);
  const view = new DataView(bytes.buffer);
  const offsets = new Int32Array(values.length + 1);
  for (let row = 0, at = 0; row < values.length; row++, at += KEY_BYTES) {
    const value = values[row];
    offsets[row + 1] = at + KEY_BYTES;
    if (typeof value === "bigint") view.setBigInt64(at, value);
    else if (Number.isNaN(value)) view.setInt32(at, 0x7fffffff);
    // Adding 0 makes -0 the same as 0.
    else view.setFloat64(at, value + 0);
    // A negative float's bits rise as it falls.
    if (typeof value === "number" && value < 0) for (let byte = at; byte < at + KEY_BYTES; byte++) bytes[byte] ^= 0xff;
    else bytes[at] ^= 0x80;
  }
  return { dataType: "STRING", bytes, offsets };
}

function sortByInsertion(keys: StringVector, order: Int32Array, start: number, end: number): void {
  for (let next = start + 1; next < end; next++) {
    const row = order[next];
    let at = next;
    for (; at > start && compareText(keys, order[at - 1], keys, row) > 0; at--) order[at] = order[at - 1];
    order[at] = row;
  }
}

/** A radix sort, from the first byte on. `Array.sort` with a comparison takes ten times as long. */
function sortByBytes(keys: StringVector, order: Int32Array): void {
  const { bytes, offsets } = keys;
  const before = new Int32Array(order.length);
  // A key's byte plus 1, or 0 past its end.
  const digits = new Uint16Array(order.length);
  const places = new Int32Array(257);
  const stretches = [[0, order.length, 0]];
  for (let stretch = stretches.pop(); stretch; stretch = stretches.pop()) {
    const [start, end, depth] = stretch;
    let lowest = places.length;
    let highest = 0;
    for (let at = start; at < end; at++) {
      const byte = offsets[order[at]] + depth;
      const digit = byte < offsets[order[at] + 1] ? bytes[byte] + 1 : 0;
      digits[at] = digit;
      before[at] = order[at];
      places[digit]++;
      lowest = Math.min(lowest, digit);
      highest = Math.max(highest, digit);
    }
    for (let digit = lowest, place = start; digit <= highest; digit++) {
      place += places[digit];
      places[digit] = place - places[digit];
    }
    for (let at = start; at < end; at++) order[places[digits[at]]++] = before[at];
    for (let digit = lowest, from = start; digit <= highest; digit++) {
      const to = places[digit];
      if (digit > 0 && to - from > MOST_ROWS_BY_INSERTION) stretches.push([from, to, depth + 1]);
      else if (digit > 0) sortByInsertion(keys, order, from, to);
      places[digit] = 0;
      from = to;
    }
  }
}

/** The first row of each run of equal IDs, of which there is one at least. */
export function runStarts(ids: Vector): Int32Array {
  const starts = new Int32Array(vectorLength(ids));
  let count = 1;
  for (let row = 1; row < starts.length; row++) if (compareCells(ids, row - 1, ids, row) !== 0) starts[count++] = row;
  return starts.subarray(0, count);
}

function isSorted(ids: Vector): boolean {
  for (let row = vectorLength(ids) - 1; row > 0; row--) if (compareCells(ids, row - 1, ids, row) > 0) return false;
  return true;
}

/** The rows in the order of `compareCells`, stably. Unless it `sorts`, in the order that they have. */
export function orderOf(ids: Vector, sorts: boolean): Int32Array {
  const order = new Int32Array(vectorLength(ids));
  const moves = sorts && !isSorted(ids);
  let end = 0;
  for (let row = 0; row < order.length; row++) if (!moves || !isNull(ids, row)) order[end++] = row;
  if (moves) sortByBytes(keysOf(ids), order.subarray(0, end));
  for (let row = 0; end < order.length; row++) if (isNull(ids, row)) order[end++] = row;
  return order;
}
