import type { Batch, StringVector, Vector } from "../../../table/batch.ts";
import { gatherText } from "../../../table/gather-text.ts";
import type { ColumnPlan } from "../plan.ts";
import { count, type Tally } from "../tally.ts";

/** What the null mask holds for an empty cell, and for a word like `N/A`. */
export const EMPTY = 1;
export const NULL_WORD = 2;

const MOST_TEXT_BYTES = 1 << 24;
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
function integersOf(values: Float64Array): Int32Array {
  const integers = new Int32Array(values.length);
  for (let row = 0; row < values.length; row++) integers[row] = values[row];
  return integers;
}

function flagsOf(values: Float64Array): Uint8Array {
  const flags = new Uint8Array(values.length);
  for (let row = 0; row < values.length; row++) flags[row] = values[row];
  return flags;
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
  readonly lines: Float64Array;
  text: Buffer = Buffer.allocUnsafe(0);
  textEnd = 0;
  rowCount = 0;
  /** Its rows have been handed on. */
  isSpent = false;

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
    if (isReturned && spareText) [this.text, spareText] = [spareText, undefined];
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
  }

  /** Takes back the nulls of a row that was begun and given up. */
  forgetRow(): void {
    for (let slot = this.rowCount; slot < this.nulls.length; slot += this.capacity) this.nulls[slot] = 0;
  }

  clear(): void {
    for (let position = 0; position < this.hasNulls.length; position++) {
      if (this.hasNulls[position]) this.nulls.fill(0, position * this.capacity, (position + 1) * this.capacity);
    }
    this.hasNulls.fill(0);
    this.rowCount = 0;
    this.textEnd = 0;
    this.isSpent = false;
  }

  /** The rows so far. The batch shares the builder's memory, and is valid until that is cleared. */
  toBatch(columns: readonly ColumnPlan[], nullWords: Record<number, Tally>): Batch {
    const vectors: Vector[] = [];
    for (const [position, { conversion, isDropped }] of columns.entries()) {
      if (isDropped) continue;
      const from = position * this.capacity;
      const values = this.numbers.subarray(from, from + this.rowCount);
      const nulls = this.nullsOf(position, nullWords);
      const { dataType, companion } = conversion;
      if (dataType === "STRING") vectors.push(this.stringsOf(from, nulls));
      else if (dataType === "BOOL") vectors.push({ dataType, values: flagsOf(values), nulls });
      else if (dataType === "INT32") vectors.push({ dataType, values: integersOf(values), nulls });
      else if (dataType === "INT64") vectors.push({ dataType, values: this.longsOf(values, from), nulls });
      else vectors.push({ dataType: dataType === "TIMESTAMP" ? dataType : "FLOAT64", values, nulls });
      if (!companion) continue;
      const rests = this.rests.subarray(from, from + this.rowCount);
      vectors.push(
        companion === "INT32"
          ? { dataType: companion, values: integersOf(rests), nulls }
          : { dataType: companion, values: rests, nulls },
      );
    }
    return { rowCount: this.rowCount, vectors, lines: this.lines.subarray(0, this.rowCount) };
  }

  private nullsOf(position: number, nullWords: Record<number, Tally>): Uint8Array | undefined {
    if (!this.hasNulls[position]) return undefined;
    const nulls = this.nulls.subarray(position * this.capacity, position * this.capacity + this.rowCount);
    const first = nulls.indexOf(NULL_WORD);
    if (first < 0) return nulls.includes(EMPTY) ? nulls : undefined;
    let words = 0;
    for (let row = first; row < nulls.length; row++) words += nulls[row] >> 1;
    nullWords[position] ??= { count: 0 };
    count(nullWords[position], this.lines[first], words);
    return nulls;
  }

  private stringsOf(from: number, nulls: Uint8Array | undefined): StringVector {
    const { spans, text, rowCount } = this;
    const offsets = new Int32Array(rowCount + 1);
    const starts = new Int32Array(rowCount);
    for (let row = 0, span = from * 2, end = 0; row < rowCount; row++, span += 2) {
      starts[row] = spans[span];
      if (nulls === undefined || nulls[row] === 0) end += spans[span + 1] - spans[span];
      offsets[row + 1] = end;
    }
    // A table's only text column lies in one piece already.
    const bytes =
      offsets[rowCount] === this.textEnd
        ? new Uint8Array(text.subarray(0, this.textEnd))
        : gatherText(text, starts, offsets);
    return { dataType: "STRING", bytes, offsets, nulls };
  }

  private longsOf(values: Float64Array, from: number): BigInt64Array {
    const halves = new Int32Array(values.length * 2);
    const { rests } = this;
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      const high = Math.floor(value / TWO_TO_32);
      const low = value - high * TWO_TO_32 + (Number.isSafeInteger(value) ? 0 : rests[from + row]);
      halves[row * 2] = low;
      halves[row * 2 + 1] = high + Math.floor(low / TWO_TO_32);
    }
    return new BigInt64Array(halves.buffer);
  }
}
