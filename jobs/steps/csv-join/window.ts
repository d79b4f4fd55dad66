import { type Batch, type StringVector, takeBatch } from "../../../table/batch.ts";
import { checkRowCount } from "../../../table/schema.ts";
import { BATCH_BYTES } from "../blocks.ts";
import { compareText } from "../compare.ts";
import { Spool } from "../spool.ts";
import type { StepContext } from "../step.ts";

/** Rows for a window, one or more: their text, and a clock that never goes back (their time, or their number). */
export interface Arrivals extends Batch {
  vectors: [text: StringVector, clock: { dataType: "FLOAT64"; values: Float64Array }];
}

const MOST_ROWS = 1 << 16;

/** The oldest row in the window. It only moves forward, and never past the arriving row. */
class Tail {
  readonly #spool: Spool;
  batchNumber = 0;
  row = 0;
  /** How many rows have left the window. */
  passed = 0;
  text: StringVector;
  clock: Float64Array;

  constructor(spool: Spool) {
    this.#spool = spool;
    [this.text, { values: this.clock }] = (spool.get(0) as Arrivals).vectors;
  }

  advance(): void {
    this.passed++;
    if (++this.row < this.clock.length) return;
    this.row = 0;
    [this.text, { values: this.clock }] = (this.#spool.get(++this.batchNumber) as Arrivals).vectors;
  }

  advanceTo(oldest: number): void {
    while (this.clock[this.row] < oldest) this.advance();
  }
}

/** Gathers runs of rows into batches of bounded size. */
class Output {
  #bytes = new Uint8Array(BATCH_BYTES);
  #offsets = new Int32Array(MOST_ROWS + 1);
  #lines = new Float64Array(MOST_ROWS);
  #hasLines = true;
  #rowCount = 0;

  /** Copies as many of the rows as fit, and returns the first that did not. */
  copy({ vectors: [text], lines }: Arrivals, start: number, end: number): number {
    const from = text.offsets;
    const offsets = this.#offsets;
    const used = offsets[this.#rowCount];
    const firstBytes = from[start + 1] - from[start];
    if (this.#rowCount === 0 && firstBytes > this.#bytes.length) this.#bytes = new Uint8Array(firstBytes);
    const shift = used - from[start];
    let row = start;
    for (; row < end && this.#rowCount < MOST_ROWS && from[row + 1] + shift <= this.#bytes.length; row++) {
      if (lines) this.#lines[this.#rowCount] = lines[row];
      offsets[++this.#rowCount] = from[row + 1] + shift;
    }
    if (!lines) this.#hasLines = false;
    this.#bytes.set(text.bytes.subarray(from[start], from[row]), used);
    return row;
  }

  take(): Batch {
    const rowCount = this.#rowCount;
    const offsets = this.#offsets.slice(0, rowCount + 1);
    const text: StringVector = { dataType: "STRING", bytes: this.#bytes.slice(0, offsets[rowCount]), offsets };
    this.#rowCount = 0;
    return { rowCount, vectors: [text], lines: this.#hasLines ? this.#lines.slice(0, rowCount) : undefined };
  }
}

/** ISTREAM. A window gains only the arriving row, and not even that if an equal row leaves it at the same time. */
export async function* gains(input: AsyncIterable<Arrivals>, span: number, context: StepContext): AsyncIterable<Batch> {
  using spool = new Spool(context);
  let tail: Tail | undefined;
  for await (const batch of input) {
    spool.add({ ...batch, lines: undefined });
    tail ??= new Tail(spool);
    const gained = gainedRows(batch, tail, span);
    spool.release(tail.batchNumber);
    const rows = { ...batch, vectors: [batch.vectors[0]] };
    yield gained.length === batch.rowCount ? rows : takeBatch(rows, gained);
  }
}

function gainedRows({ vectors: [text, { values: clock }] }: Arrivals, tail: Tail, span: number): Int32Array {
  const gained = new Int32Array(clock.length);
  let count = 0;
  for (let row = 0; row < clock.length; row++) {
    let isGain = true;
    for (; tail.clock[tail.row] < clock[row] - span; tail.advance()) {
      isGain &&= compareText(tail.text, tail.row, text, row) !== 0;
    }
    if (isGain) gained[count++] = row;
  }
  return gained.subarray(0, count);
}

function* emitWindows(spool: Spool, span: number): Iterable<Batch> {
  const tail = new Tail(spool);
  const output = new Output();
  for (let head = 0; head < spool.length; head++) {
    const arrivals = spool.get(head) as Arrivals;
    const clock = arrivals.vectors[1].values;
    for (let row = 0; row < clock.length; row++) {
      tail.advanceTo(clock[row] - span);
      for (let number = tail.batchNumber; number <= head; number++) {
        const batch = number === head ? arrivals : (spool.get(number) as Arrivals);
        const end = number === head ? row + 1 : batch.rowCount;
        let next = output.copy(batch, number === tail.batchNumber ? tail.row : 0, end);
        for (; next < end; next = output.copy(batch, next, end)) yield output.take();
      }
    }
    spool.release(tail.batchNumber);
  }
  yield output.take();
}

/** RSTREAM. The output can be the square of the input, so it is counted, and perhaps refused, before any is made. */
export async function* wholeWindows(
  input: AsyncIterable<Arrivals>,
  span: number,
  context: StepContext,
): AsyncIterable<Batch> {
  using spool = new Spool(context);
  let tail: Tail | undefined;
  let arrived = 0;
  let rowCount = 0;
  for await (const batch of input) {
    spool.add(batch);
    tail ??= new Tail(spool);
    for (const now of batch.vectors[1].values) {
      tail.advanceTo(now - span);
      rowCount += ++arrived - tail.passed;
    }
    checkRowCount(rowCount);
  }
  if (tail) yield* emitWindows(spool, span);
}
