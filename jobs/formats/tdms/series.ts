import { grown } from "../typed-arrays.ts";
import type { RawType } from "./types.ts";

/** Evenly spaced blocks: `repeats` of them, `step` bytes apart. A block is a channel's `count` values in one chunk. */
export interface Run {
  position: number;
  count: number;
  repeats: number;
  step: number;
  /** Bytes from one value to the next. For strings, the bytes of the whole block. */
  stride: number;
  bigEndian: boolean;
  /** For strings, how many offsets stand before the text. It exceeds `count` only in a block that was cut short. */
  offsets: number;
}

const [POSITION, COUNT, REPEATS, STEP, STRIDE, ENCODING, FIELDS] = [0, 1, 2, 3, 4, 5, 6];

/** Where the values of one channel lie in the file. Evenly spaced blocks take one run, however many they are. */
export class Series {
  readonly type: RawType;
  length = 0;
  runCount = 0;
  private runs = new Float64Array(FIELDS);

  constructor(type: RawType) {
    this.type = type;
  }

  add({ position, count, repeats, step, stride, bigEndian, offsets }: Run): void {
    if (count * repeats === 0) return;
    this.length += count * repeats;
    if (offsets === 0 && step === count * stride) {
      count *= repeats;
      repeats = 1;
    }
    const encoding = offsets * 2 + Number(bigEndian);
    const { runs } = this;
    const last = (this.runCount - 1) * FIELDS;
    const isAlike = last >= 0 && runs[last + COUNT] === count && runs[last + STRIDE] === stride;
    if (isAlike && repeats === 1 && runs[last + ENCODING] === encoding) {
      if (runs[last + REPEATS] === 1) runs[last + STEP] = position - runs[last + POSITION];
      if (position === runs[last + POSITION] + runs[last + REPEATS] * runs[last + STEP]) {
        runs[last + REPEATS]++;
        return;
      }
    }
    if (last + FIELDS === runs.length) this.runs = grown(runs, runs.length * 2);
    this.runs.set([position, count, repeats, step, stride, encoding], this.runCount++ * FIELDS);
  }

  run(index: number): Run {
    const { runs } = this;
    const at = index * FIELDS;
    return {
      position: runs[at + POSITION],
      count: runs[at + COUNT],
      repeats: runs[at + REPEATS],
      step: runs[at + STEP],
      stride: runs[at + STRIDE],
      bigEndian: runs[at + ENCODING] % 2 === 1,
      offsets: Math.floor(runs[at + ENCODING] / 2),
    };
  }
}

/** A place in a series: some value of some block. */
export class SeriesCursor {
  readonly series: Series;
  run: Run;
  /** How many values of the current block have been read. */
  taken = 0;
  /** How many values of the series have not. */
  left: number;
  private runIndex = 0;
  private repeat = 0;

  constructor(series: Series) {
    this.series = series;
    this.run = series.run(0);
    this.left = series.length;
  }

  get blockPosition(): number {
    return this.run.position + this.repeat * this.run.step;
  }

  get leftInBlock(): number {
    return this.run.count - this.taken;
  }

  /** Moves on, by no more than `leftInBlock`. */
  advance(count: number): void {
    this.left -= count;
    this.taken += count;
    if (this.taken < this.run.count || this.left === 0) return;
    this.taken = 0;
    if (++this.repeat < this.run.repeats) return;
    this.repeat = 0;
    this.run = this.series.run(++this.runIndex);
  }

  copy(): SeriesCursor {
    return Object.assign(new SeriesCursor(this.series), this);
  }
}
