import type { Batch, Vector } from "../../../table/batch.ts";
import type { Field } from "../../../table/schema.ts";
import { field, measurementFields } from "../reports/tables.ts";
import { grown, unsignedAsInt64 } from "../typed-arrays.ts";
import { TextPool } from "./text-pool.ts";

export const STDF_MEASUREMENT_FIELDS: Field[] = [
  ...measurementFields("FLOAT32"),
  field("test_number", "INT64"),
  field("pin", "STRING"),
];

/** The words of a row. Floats are held as their bits, and texts as codes of a `TextPool`. */
export const Word = { NUMBER: 0, TEST: 1, VALUE: 2, LOW: 3, HIGH: 4, UNIT: 5, PIN: 6, FLAGS: 7 } as const;
const ROW_WORDS = 8;

/** The bits of the word FLAGS. */
export const Flag = { NO_VALUE: 1, NO_LOW: 2, NO_HIGH: 4, NO_VERDICT: 8, PASSED: 16 } as const;

/** Rows of results, each a few words in one growing array. */
export class ResultRows {
  words = new Int32Array(64 * ROW_WORDS);
  count = 0;

  /** Makes room for a row, and gives the position of its first word. */
  add(): number {
    const start = this.count++ * ROW_WORDS;
    if (start === this.words.length) this.words = grown(this.words, start * 2);
    return start;
  }
}

/** Gathers the results of whole parts, column by column. */
export class ResultBatch {
  count = 0;
  private readonly columns: Int32Array[];
  private readonly serials: Int32Array;
  private readonly partIndexes: Int32Array;
  private readonly capacity: number;
  private serialTexts = new TextPool();

  constructor(capacity: number) {
    this.capacity = capacity;
    this.columns = Array.from({ length: ROW_WORDS }, () => new Int32Array(capacity));
    this.serials = new Int32Array(capacity);
    this.partIndexes = new Int32Array(capacity);
  }

  get isFull(): boolean {
    return this.count === this.capacity;
  }

  /** Adds as many of a part's rows as fit, from the row `from` on, and gives their number. An index of -1 is null. */
  add({ words, count: all }: ResultRows, from: number, serial: string, partIndex: number): number {
    const start = this.count;
    const end = Math.min(this.capacity, start + all - from);
    for (let word = 0; word < ROW_WORDS; word++) {
      const column = this.columns[word];
      for (let row = start, at = from * ROW_WORDS + word; row < end; row++, at += ROW_WORDS) column[row] = words[at];
    }
    this.serials.fill(this.serialTexts.codeOf(serial), start, end);
    this.partIndexes.fill(partIndex, start, end);
    this.count = end;
    return end - start;
  }

  /** The rows so far, with the columns of `STDF_MEASUREMENT_FIELDS`. */
  take(texts: TextPool): Batch {
    const { count } = this;
    const floats = (word: number, absent: number): Vector => ({
      dataType: "FLOAT32",
      values: new Float32Array(this.columns[word].slice(0, count).buffer),
      nulls: this.nullsBy(absent),
    });
    const text = (word: number): Vector => texts.vectorOf(this.columns[word].slice(0, count));
    const partIndexes = this.partIndexes.slice(0, count);
    const withoutPart = partIndexes.includes(-1) ? Uint8Array.from(partIndexes, (index) => index >>> 31) : undefined;
    const vectors: Vector[] = [
      this.serialTexts.vectorOf(this.serials.slice(0, count)),
      text(Word.TEST),
      floats(Word.VALUE, Flag.NO_VALUE),
      floats(Word.LOW, Flag.NO_LOW),
      floats(Word.HIGH, Flag.NO_HIGH),
      text(Word.UNIT),
      { dataType: "BOOL", values: this.bitOf(Flag.PASSED), nulls: this.nullsBy(Flag.NO_VERDICT) },
      { dataType: "INT32", values: partIndexes, nulls: withoutPart },
      // Some testers use all 32 bits of a test's number.
      { dataType: "INT64", values: unsignedAsInt64(this.columns[Word.NUMBER].subarray(0, count)) },
      text(Word.PIN),
    ];
    this.count = 0;
    this.serialTexts = new TextPool();
    return { rowCount: count, vectors };
  }

  private bitOf(flag: number): Uint8Array {
    const flags = this.columns[Word.FLAGS];
    const bits = new Uint8Array(this.count);
    const shift = 31 - Math.clz32(flag);
    for (let row = 0; row < bits.length; row++) bits[row] = (flags[row] >> shift) & 1;
    return bits;
  }

  private nullsBy(flag: number): Uint8Array | undefined {
    const nulls = this.bitOf(flag);
    return Buffer.from(nulls.buffer).includes(1) ? nulls : undefined;
  }
}
