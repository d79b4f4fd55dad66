import type { DateOrder, TimeScanner } from "./scan-time.ts";

const LF = 10;
const CR = 13;
/** The head is compared as three doubles, which may overlap, and the tail as four words. */
const LEAST_HEAD_BYTES = 8;
const MOST_HEAD_BYTES = 24;
const TAIL_BYTES = 16;
/** The greatest digit at each place of the tail that may vary. */
const CLOCK_DIGITS = "59:59.999";
/** Learning a time costs about as much as so many hits save. */
const PAYING_HITS = 16;
const WITH_FRACTION = /^\d\d:\d\d[.,]\d{3}/;

/**
 * The fast path for one column of times. Neighbouring rows mostly differ only in `mm:ss.sss`, so it remembers how one
 * time was spelled, in whatever format, and reads only those digits of the next.
 */
export class RecentTime {
  private readonly order: DateOrder;
  /** The time at which those digits would all be 0, and what else the scanner found. */
  private base = 0.5;
  private traits = 0;
  private firstNumber = 0;
  private lastNumber = 0;
  private stop = 0;
  private length = 0;
  /** The head is all that comes before the minutes. The tail is the rest, with the byte that ends the cell. */
  private headLength = LEAST_HEAD_BYTES;
  private readonly head = new Float64Array(3).fill(Number.NaN);
  /** Three rows of four words: the tail with zeros for its digits, the bytes that count, and 127 less their limits. */
  private readonly tail = new Int32Array(12);
  private misses = 0;
  private hitsInARow = 0;

  constructor(order: DateOrder) {
    this.order = order;
  }

  /** Does what `scanner.scan` does, but for its `offset`. `view` shows `bytes`, which go on for 24 past `limit`. */
  scan(scanner: TimeScanner, bytes: Buffer, view: DataView, start: number, limit: number, stop: number): number {
    const sinceBase = stop === this.stop ? this.millisecondsAt(view, start) : -1;
    if (sinceBase < 0) return this.scanAnew(scanner, bytes, view, start, limit, stop);
    scanner.milliseconds = this.base + sinceBase;
    scanner.nanoseconds = 0;
    scanner.traits = this.traits;
    scanner.firstNumber = this.firstNumber;
    scanner.lastNumber = this.lastNumber;
    this.hitsInARow = (this.hitsInARow + 1) | 0;
    if (this.hitsInARow === PAYING_HITS) this.misses = 0;
    return (start + this.length) | 0;
  }

  /** What the digits that may vary add up to, or -1 if the cell differs in anything else. */
  private millisecondsAt(view: DataView, start: number): number {
    const { head, tail, headLength } = this;
    const at = (start + headLength) | 0;
    if (view.getFloat64(start, true) !== head[0]) return -1;
    if (view.getFloat64((start + (headLength >> 1) - 4) | 0, true) !== head[1]) return -1;
    if (view.getFloat64((at - 8) | 0, true) !== head[2]) return -1;
    // This leaves each digit's value, and 0 for any other byte that is as remembered.
    const a = (view.getInt32(at, true) ^ tail[0]) & tail[4];
    const b = (view.getInt32((at + 4) | 0, true) ^ tail[1]) & tail[5];
    const c = (view.getInt32((at + 8) | 0, true) ^ tail[2]) & tail[6];
    const d = (view.getInt32((at + 12) | 0, true) ^ tail[3]) & tail[7];
    if (d !== 0 || ((a | b | c | (a + tail[8]) | (b + tail[9]) | (c + tail[10])) & 0x80808080) !== 0) return -1;
    const seconds = (a & 15) * 600 + ((a >> 8) & 15) * 60 + (a >> 24) * 10 + (b & 15);
    return (seconds * 1000 + ((b >> 16) & 15) * 100 + (b >> 24) * 10 + (c & 15)) | 0;
  }

  private scanAnew(
    scanner: TimeScanner,
    bytes: Buffer,
    view: DataView,
    start: number,
    limit: number,
    stop: number,
  ): number {
    this.hitsInARow = 0;
    const end = scanner.scan(bytes, start, limit, this.order, stop);
    // Learn only when the misses have doubled since it last paid, so that times far apart stay cheap.
    if (end < 0 || (++this.misses & (this.misses - 1)) !== 0 || scanner.nanoseconds !== 0) return end;
    // Behind any other byte, the next cell might go on.
    if (bytes[end] !== stop && bytes[end] !== LF && bytes[end] !== CR) return end;
    const at = scanner.minuteAt >= 0 && scanner.minuteAt < end ? scanner.minuteAt : end;
    if (at - start < LEAST_HEAD_BYTES || at - start > MOST_HEAD_BYTES || end - at >= TAIL_BYTES) return end;
    if (!this.learnTail(bytes.toString("latin1", at, end + 1))) return end;
    this.headLength = at - start;
    this.head.set([start, start + (this.headLength >> 1) - 4, at - 8].map((from) => view.getFloat64(from, true)));
    this.base = scanner.milliseconds - this.millisecondsAt(view, start);
    this.traits = scanner.traits;
    this.firstNumber = scanner.firstNumber;
    this.lastNumber = scanner.lastNumber;
    this.stop = stop;
    this.length = end - start;
    return end;
  }

  private learnTail(text: string): boolean {
    const limits =
      text.length === 1 ? "" : CLOCK_DIGITS.slice(0, WITH_FRACTION.test(text.slice(0, -1)) ? undefined : 5);
    // A full hour may be 24:00, which no minutes can follow, or midnight, which lacks the trait TIME_OF_DAY.
    if (limits !== "" && !/[1-9]/.test(text.slice(0, limits.length))) return false;
    const tail = new Uint8Array(this.tail.buffer).fill(0);
    for (let place = 0; place < text.length; place++) {
      const limit = Number(limits[place]) || 0;
      tail[place] = limit > 0 ? 48 : text.charCodeAt(place);
      tail[TAIL_BYTES + place] = 255;
      tail[2 * TAIL_BYTES + place] = 127 - limit;
    }
    return true;
  }
}
