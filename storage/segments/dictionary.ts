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
/** By a string's length: which bits of its first and second word belong to it. */
const LOW_MASKS = Int32Array.of(0, 0xff, 0xffff, 0xffffff, -1, -1, -1, -1, -1);
const HIGH_MASKS = Int32Array.of(0, 0, 0, 0, 0, 0xff, 0xffff, 0xffffff, -1);

const slotSpace = new Scratch();
const codeSpace = new Scratch();
const rows = new Int32Array(MOST_ENTRIES);
const lowWords = new Int32Array(MOST_ENTRIES);
const highWords = new Int32Array(MOST_ENTRIES);
const lengths = new Int32Array(MOST_ENTRIES);

function entryLimit(count: number): number {
  return Math.min(MOST_ENTRIES, count >> 1);
}

/** The shift that turns a hash into a slot of a table at most half full. */
function shiftFor(limit: number): number {
  return Math.clz32(limit * 2 - 1);
}

function emptySlots(shift: number): Int32Array {
  const count = 1 << (32 - shift);
  return slotSpace.words(count).fill(-1, 0, count);
}

// The two loops below are alike on purpose: sharing one would cost a call for each value. They shift with `>>`,
// because V8 would keep the result of `>>>` in a double.

/** Values of `stride` words (1 or 2), compared bit for bit. Undefined when too many differ. */
export function dictionaryOfWords(words: Int32Array, stride: number): Dictionary | undefined {
  const count = words.length / stride;
  const limit = entryLimit(count);
  if (limit === 0) return undefined;
  const shift = shiftFor(limit);
  const mask = (-1 >>> shift) | 0;
  const slots = emptySlots(shift);
  const codes = codeSpace.words(count + PADDING);
  let size = 0;
  for (let row = 0, at = 0; row < count; row++, at += stride) {
    const low = words[at];
    const high = words[at + stride - 1];
    let slot = (Math.imul(low ^ (low >>> 15) ^ Math.imul(high, 0x85ebca6b), GOLDEN) >> shift) & mask;
    let code = slots[slot];
    while (code >= 0 && (lowWords[code] !== low || highWords[code] !== high)) {
      slot = (slot + 1) & mask;
      code = slots[slot];
    }
    if (code < 0) {
      if (size === limit || (size === MOST_TRIAL_ENTRIES && row < TRIAL_ROWS)) return undefined;
      code = size++;
      slots[slot] = code;
      rows[code] = row;
      lowWords[code] = low;
      highWords[code] = high;
    }
    codes[row] = code;
  }
  return { size, rows, codes };
}

function sameBytes(bytes: Uint8Array, a: number, b: number, count: number): boolean {
  for (let at = 0; at < count; at++) if (bytes[a + at] !== bytes[b + at]) return false;
  return true;
}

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
  const slots = emptySlots(shift);
  const codes = codeSpace.words(count + PADDING);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const lastWhole = bytes.length - 8;
  let size = 0;
  for (let row = 0; row < count; row++) {
    const start = bounds[row * stride];
    const length = bounds[row * stride + 1] - start;
    const head = Math.min(length, 8);
    const low = (start <= lastWhole ? view.getInt32(start, true) : wordNearEnd(bytes, start)) & LOW_MASKS[head];
    const high =
      (start <= lastWhole ? view.getInt32(start + 4, true) : wordNearEnd(bytes, start + 4)) & HIGH_MASKS[head];
    let hash = low ^ (low >>> 15) ^ Math.imul(high, 0x85ebca6b);
    for (let at = 8; at < length; at++) hash = (Math.imul(hash, 31) + bytes[start + at]) | 0;
    let slot = (Math.imul(hash + length, GOLDEN) >> shift) & mask;
    let code = slots[slot];
    while (code >= 0) {
      const isAlike = lowWords[code] === low && highWords[code] === high && lengths[code] === length;
      if (isAlike && (length <= 8 || sameBytes(bytes, bounds[rows[code] * stride] + 8, start + 8, length - 8))) break;
      slot = (slot + 1) & mask;
      code = slots[slot];
    }
    if (code < 0) {
      if (size === limit || (size === MOST_TRIAL_ENTRIES && row < TRIAL_ROWS)) return undefined;
      code = size++;
      slots[slot] = code;
      rows[code] = row;
      lowWords[code] = low;
      highWords[code] = high;
      lengths[code] = length;
    }
    codes[row] = code;
  }
  return { size, rows, codes };
}
