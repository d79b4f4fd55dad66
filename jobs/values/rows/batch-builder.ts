import { type StringVector, sparseStrings, type Vector } from "../../../table/batch.ts";
import { takeSpans } from "../../../table/deferred-text.ts";
import type { DataType } from "../../../table/schema.ts";
import { viewOf } from "../../formats/byte-window.ts";

/** What the null mask holds: for an empty cell, for a word like `N/A`, and for an odd cell, whose slot spans its text. */
export const EMPTY = 1;
export const NULL_WORD = 2;
export const ODD = 3;

const MOST_TEXT_BYTES = 1 << 24;
const SIGN_BIT = 1 << 31;
const TWO_TO_32 = 2 ** 32;

// Fresh memory must be zeroed and paged in, and the collector frees it late, so each thread keeps one builder's.
let spareMemory: ArrayBufferLike | undefined;
let spareText: Buffer | undefined;

function takeMemory(bytes: number, isReturned: boolean): ArrayBufferLike {
  if (!isReturned || !spareMemory || spareMemory.byteLength < bytes) return new ArrayBuffer(bytes);
  const memory = spareMemory;
  spareMemory = undefined;
  return memory;
}

// A typed array's own constructor converts several times more slowly than these loops.
function integersOf(values: Float64Array, memory: ArrayBuffer): Int32Array {
  const integers = new Int32Array(memory, 0, values.length);
  for (let row = 0; row < values.length; row++) integers[row] = values[row];
  return integers;
}

function flagsOf(values: Float64Array, memory: ArrayBuffer): Uint8Array {
  const flags = new Uint8Array(memory, 0, values.length);
  for (let row = 0; row < values.length; row++) flags[row] = values[row];
  return flags;
}

function numberIn(bytes: Buffer, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) {
    if ((bytes[at] - 48) >>> 0 > 9) return Number(bytes.toString("latin1", start, end).replace(",", "."));
    value = value * 10 + (bytes[at] - 48);
  }
  return value;
}

/**
 * Gathers rows for a batch. Every cell has one 8-byte slot, at `position * capacity + row`: a number, or the span of
 * its text. One array for all columns keeps the hot loop free of objects, however wide the table is.
 */
export class BatchBuilder {
  readonly capacity: number;
  readonly numbers: Float64Array;
  /** The same memory as `numbers`: where a slot's text starts and ends. */
  readonly spans: Int32Array;
  /** What a slot's double cannot hold: nanoseconds, or the rest of a long integer. */
  readonly rests: Float64Array;
  readonly nulls: Uint8Array;
  readonly hasNulls: Uint8Array;
  /** Set when the batch is examined. */
  readonly hasOddCells: Uint8Array;
  readonly lines: Float64Array;
  text: Buffer = Buffer.allocUnsafe(0);
  /** The same bytes, for copying four at a time. */
  textView: DataView = viewOf(this.text);
  textEnd = 0;
  rowCount = 0;
  /** Its rows have been handed on. */
  isSpent = false;
  /** What `borrow` has lent, of which the first `lentCount` are in use. */
  private readonly lent: ArrayBuffer[] = [];
  private lentCount = 0;
  /** By position: numbers that have been read from the batch's text. */
  private readNumbers: (Float64Array | undefined)[] = [];

  /** `isReturned` promises a call of `release`. */
  constructor(width: number, rows: number, needsRests: boolean, isReturned: boolean) {
    // Columns that lie a power of two apart would evict each other from the processor's cache.
    this.capacity = rows % 64 === 0 ? rows + 8 : rows;
    const slots = width * this.capacity;
    const doubles = slots + (needsRests ? slots : 0) + this.capacity;
    const memory = takeMemory(doubles * 8 + slots, isReturned);
    this.numbers = new Float64Array(memory, 0, slots);
    this.spans = new Int32Array(memory, 0, slots * 2);
    this.rests = new Float64Array(memory, slots * 8, needsRests ? slots : 0);
    this.lines = new Float64Array(memory, (doubles - this.capacity) * 8, this.capacity);
    this.nulls = new Uint8Array(memory, doubles * 8, slots).fill(0);
    this.hasNulls = new Uint8Array(width);
    this.hasOddCells = new Uint8Array(width);
    if (isReturned && spareText) [this.text, this.textView, spareText] = [spareText, viewOf(spareText), undefined];
  }

  /** Leaves its memory to the thread's next builder. None of its batches may be in use. */
  release(): void {
    const { buffer } = this.numbers;
    if (buffer.byteLength > (spareMemory?.byteLength ?? 0)) spareMemory = buffer;
    if (this.text.length <= MOST_TEXT_BYTES) spareText = this.text;
  }

  get isFull(): boolean {
    return this.rowCount >= this.capacity || this.textEnd >= MOST_TEXT_BYTES;
  }

  reserveText(bytes: number): void {
    if (this.textEnd + bytes <= this.text.length) return;
    const larger = Buffer.allocUnsafe(Math.max(this.textEnd + bytes, this.text.length * 2));
    this.text.copy(larger, 0, 0, this.textEnd);
    this.text = larger;
    this.textView = viewOf(larger);
  }

  /** Takes back the nulls of rows that were begun and given up. */
  forgetRows(count = 1): void {
    const { nulls, hasNulls, capacity } = this;
    for (let position = 0, first = this.rowCount; position < hasNulls.length; position++, first += capacity)
      if (hasNulls[position]) for (let slot = first; slot < first + count; slot++) nulls[slot] = 0;
  }

  clear(): void {
    for (let position = 0; position < this.hasNulls.length; position++) {
      if (this.hasNulls[position]) this.nulls.fill(0, position * this.capacity, (position + 1) * this.capacity);
    }
    this.hasNulls.fill(0);
    this.hasOddCells.fill(0);
    this.rowCount = 0;
    this.textEnd = 0;
    this.isSpent = false;
    this.lentCount = 0;
    this.readNumbers = [];
  }

  /** Memory with any content, until the builder is cleared. New memory for each batch would set off full collections. */
  borrow(bytes: number): ArrayBuffer {
    if ((this.lent[this.lentCount]?.byteLength ?? -1) < bytes) this.lent[this.lentCount] = new ArrayBuffer(bytes);
    return this.lent[this.lentCount++];
  }

  /** Copies a cell's text into the batch. */
  putText(slot: number, bytes: Uint8Array, start: number, end: number): void {
    this.reserveText(end - start);
    const { text } = this;
    let out = this.textEnd;
    this.spans[slot * 2] = out;
    for (let at = start; at < end; at++) text[out++] = bytes[at];
    this.spans[slot * 2 + 1] = out;
    this.textEnd = out;
  }

  maskOf(position: number): Uint8Array {
    return this.nulls.subarray(position * this.capacity, position * this.capacity + this.rowCount);
  }

  spanAt(position: number, row: number): [bytes: Buffer, start: number, end: number] {
    const slot = position * this.capacity + row;
    return [this.text, this.spans[slot * 2], this.spans[slot * 2 + 1]];
  }

  textAt(position: number, row: number): string {
    const [text, start, end] = this.spanAt(position, row);
    return text.toString("utf8", start, end);
  }

  /** A column's numbers in the rows `from` to `to`, with NaN for null. `areText` is for those such as `05`. */
  numbersOf(position: number, areText: boolean, from = 0, to = this.rowCount): Float64Array {
    const first = position * this.capacity + from;
    const slots = this.numbers.subarray(first, position * this.capacity + to);
    if (!areText && !this.hasNulls[position]) return slots;
    const { nulls, spans, text } = this;
    const isWhole = areText && slots.length === this.rowCount;
    if (isWhole && this.readNumbers[position]?.length === slots.length) return this.readNumbers[position];
    const numbers = isWhole
      ? new Float64Array(this.borrow(slots.length * 8), 0, slots.length)
      : new Float64Array(slots.length);
    if (isWhole) this.readNumbers[position] = numbers;
    for (let row = 0, slot = first; row < numbers.length; row++, slot++) {
      if (nulls[slot] !== 0) numbers[row] = Number.NaN;
      else numbers[row] = areText ? numberIn(text, spans[slot * 2], spans[slot * 2 + 1]) : slots[row];
    }
    return numbers;
  }

  /** Whether a column of integers has a `-0`. */
  hasNegativeZero(position: number): boolean {
    // The high word of `-0` is the sign bit alone. The array's own search for it is quicker than a loop.
    const words = this.spans.subarray(position * this.capacity * 2, (position * this.capacity + this.rowCount) * 2);
    let at = words.indexOf(SIGN_BIT);
    while (at >= 0 && at % 2 === 0) at = words.indexOf(SIGN_BIT, at + 1);
    return at >= 0;
  }

  /** Like the vectors below, it may share the builder's memory, and is valid until that is cleared. */
  valuesOf(position: number, dataType: DataType): Vector {
    const from = position * this.capacity;
    const values = this.numbers.subarray(from, from + this.rowCount);
    const nulls = this.nullsOf(position);
    if (dataType === "STRING")
      return takeSpans(this.text, this.spans.subarray(from * 2, (from + this.rowCount) * 2), nulls);
    if (dataType === "BOOL") return { dataType, values: flagsOf(values, this.borrow(values.length)), nulls };
    if (dataType === "INT32") return { dataType, values: integersOf(values, this.borrow(values.length * 4)), nulls };
    if (dataType === "INT64") return { dataType, values: this.longsOf(values, from), nulls };
    return { dataType: dataType === "TIMESTAMP" ? dataType : "FLOAT64", values, nulls };
  }

  restsOf(position: number, dataType: DataType): Vector {
    const rests = this.rests.subarray(position * this.capacity, position * this.capacity + this.rowCount);
    const nulls = this.nullsOf(position);
    return dataType === "INT32"
      ? { dataType, values: integersOf(rests, this.borrow(rests.length * 4)), nulls }
      : { dataType: "FLOAT64", values: rests, nulls };
  }

  oddCellsOf(position: number): StringVector {
    const mask = this.maskOf(position);
    const rows: number[] = [];
    if (this.hasOddCells[position]) for (let row = 0; row < mask.length; row++) if (mask[row] === ODD) rows.push(row);
    return sparseStrings(this.rowCount, rows, (at) => this.spanAt(position, rows[at]));
  }

  private nullsOf(position: number): Uint8Array | undefined {
    if (!this.hasNulls[position]) return undefined;
    const nulls = this.maskOf(position);
    return nulls.includes(EMPTY) || nulls.includes(NULL_WORD) || nulls.includes(ODD) ? nulls : undefined;
  }

  private longsOf(values: Float64Array, from: number): BigInt64Array {
    const halves = new Int32Array(this.borrow(values.length * 8), 0, values.length * 2);
    const { rests } = this;
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      const high = Math.floor(value / TWO_TO_32);
      const low = value - high * TWO_TO_32 + (Number.isSafeInteger(value) ? 0 : rests[from + row]);
      halves[row * 2] = low;
      halves[row * 2 + 1] = high + Math.floor(low / TWO_TO_32);
    }
    return new BigInt64Array(halves.buffer, 0, values.length);
  }
}
