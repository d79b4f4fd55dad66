import type { StringVector } from "../../table/batch.ts";
import { codedOf, spansOf } from "../../table/deferred-text.ts";
import { PADDING } from "./packing.ts";
import { Scratch } from "./sink.ts";

/** A column's distinct values. Its arrays are good until the next dictionary is built. */
export interface Dictionary {
  size: number;
  /** For each entry, the first row that holds it. */
  rows: Int32Array;
  /** For each row, its entry. */
  codes: Int32Array;
}

const MOST_ENTRIES = 1 << 15;
// With next to no repeats in this many rows, there are more distinct values than a dictionary holds.
const TRIAL_ROWS = 2048;
const MOST_TRIAL_ENTRIES = 1990;
const GOLDEN = 0x9e3779b1 | 0;

const slotSpace = new Int32Array(2 * MOST_ENTRIES);
const codeSpace = new Scratch();
const firstRows = new Int32Array(MOST_ENTRIES);
/** For each entry, its first two words and the length of its text, side by side so that they share a cache line. */
const entrySpace = new Int32Array(4 * MOST_ENTRIES);

function entryLimit(count: number): number {
  return Math.min(MOST_ENTRIES, count >> 1);
}

/** The shift that turns a hash into a slot of a table at most half full. */
function shiftFor(limit: number): number {
  return Math.clz32(limit * 2 - 1);
}

// The two loops below are alike on purpose: sharing one would cost a call for each value. They shift with `>>`,
// because V8 would keep the result of `>>>` in a double. It treats the arrays above as constants only if they are named
// before the loops.

/** Values of `stride` words (1 or 2), compared bit for bit. Undefined when too many differ. */
export function dictionaryOfWords(words: Int32Array, stride: number): Dictionary | undefined {
  const count = words.length / stride;
  const limit = entryLimit(count);
  if (limit === 0) return undefined;
  const shift = shiftFor(limit);
  const mask = (-1 >>> shift) | 0;
  const slots = slotSpace;
  const entries = entrySpace;
  const rows = firstRows;
  slots.fill(-1, 0, mask + 1);
  const codes = codeSpace.words(count + PADDING);
  let size = 0;
  for (let row = 0, at = 0; row < count; row++, at += stride) {
    const low = words[at];
    const high = words[at + stride - 1];
    let slot = (Math.imul(low ^ (low >>> 15) ^ Math.imul(high, 0x85ebca6b), GOLDEN) >> shift) & mask;
    let code = slots[slot];
    while (code >= 0 && (entries[code << 2] !== low || entries[(code << 2) | 1] !== high)) {
      slot = (slot + 1) & mask;
      code = slots[slot];
    }
    if (code < 0) {
      if (size === limit || (size === MOST_TRIAL_ENTRIES && row < TRIAL_ROWS)) return undefined;
      code = size++;
      slots[slot] = code;
      rows[code] = row;
      entries[code << 2] = low;
      entries[(code << 2) | 1] = high;
    }
    codes[row] = code;
  }
  return { size, rows, codes };
}

function sameBytes(bytes: Uint8Array, a: number, b: number, count: number): boolean {
  for (let at = 0; at < count; at++) if (bytes[a + at] !== bytes[b + at]) return false;
  return true;
}

/** The bits of a word's first `count` bytes, for any count. It has no branch, since lengths vary at random. */
const maskOf = (count: number): number => (((1 << (count << 3)) - 1) | ((3 - count) >> 31)) & ~(count >> 31);

function wordNearEnd(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
}

/** A string's first 8 bytes are handled as two words, with no loop. Undefined when too many values differ. */
export function dictionaryOfStrings(vector: StringVector): Dictionary | undefined {
  const coded = codedOf(vector);
  if (coded) return dictionaryOfWords(coded.codes, 1);
  const { bytes, bounds, stride, length: count } = spansOf(vector);
  const limit = entryLimit(count);
  if (limit === 0) return undefined;
  const shift = shiftFor(limit);
  const mask = (-1 >>> shift) | 0;
  const slots = slotSpace;
  const entries = entrySpace;
  const rows = firstRows;
  slots.fill(-1, 0, mask + 1);
  const codes = codeSpace.words(count + PADDING);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const lastWhole = bytes.length - 8;
  let size = 0;
  for (let row = 0; row < count; row++) {
    const at = Math.imul(row, stride);
    const start = bounds[at];
    const length = (bounds[(at + 1) | 0] - start) | 0;
    const isWhole = start <= lastWhole;
    const low = (isWhole ? view.getInt32(start, true) : wordNearEnd(bytes, start)) & maskOf(length);
    const high = (isWhole ? view.getInt32((start + 4) | 0, true) : wordNearEnd(bytes, start + 4)) & maskOf(length - 4);
    let hash = low ^ (low >>> 15) ^ Math.imul(high, 0x85ebca6b);
    for (let byte = 8; byte < length; byte++) hash = (Math.imul(hash, 31) + bytes[start + byte]) | 0;
    let slot = (Math.imul(hash + length, GOLDEN) >> shift) & mask;
    let code = slots[slot];
    while (code >= 0) {
      const isAlike =
        entries[code << 2] === low && entries[(code << 2) | 1] === high && entries[(code << 2) | 2] === length;
      if (isAlike && (length <= 8 || sameBytes(bytes, bounds[rows[code] * stride] + 8, start + 8, length - 8))) break;
      slot = (slot + 1) & mask;
      code = slots[slot];
    }
    if (code < 0) {
      if (size === limit || (size === MOST_TRIAL_ENTRIES && row < TRIAL_ROWS)) return undefined;
      code = size++;
      slots[slot] = code;
      rows[code] = row;
      entries[code << 2] = low;
      entries[(code << 2) | 1] = high;
      entries[(code << 2) | 2] = length;
    }
    codes[row] = code;
  }
  return { size, rows, codes };
}
