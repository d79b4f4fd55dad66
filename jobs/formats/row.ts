import { grown } from "./typed-arrays.ts";

/** What a format knows about a cell. */
export const Cell = {
  EMPTY: 0,
  /** Text as a person or an instrument wrote it, which may spell a number, a time or a boolean. */
  TEXT: 1,
  /** A number whose text is in machine spelling: a decimal point and no thousands marks. */
  NUMBER: 2,
  /** A time with no zone, held in `times` as whole milliseconds since 1970. It has no text. */
  TIME: 3,
  /** A string of a typed format, kept as it is, padding and all. It may spell a time, but is no number or boolean. */
  STRING: 4,
  /** Empty because a merged cell to its left covers it. */
  SPANNED: 5,
} as const;

export type CellKind = (typeof Cell)[keyof typeof Cell];

/** The most cells in a row of any format. Steps may narrow such rows to a table. */
export const MAX_CELLS = 100_000;

const NO_BYTES = Buffer.alloc(0);

/** One row of cells, as spans of bytes, so that reading it makes no string or object. */
export class Row {
  /** The line, sheet row or record that it starts on, from 1. */
  line = 0;
  /** Cells at and past this position are empty. */
  count = 0;
  /** Where a run of NULs has torn the line: the text before it. The cells are of the text after it. */
  torn: string | undefined;
  /** What the spans point into. */
  bytes: Buffer = NO_BYTES;
  kinds = new Uint8Array(16);
  starts = new Int32Array(16);
  ends = new Int32Array(16);
  times = new Float64Array(16);

  /** Empties the row, to fill it again. */
  reset(line: number): void {
    this.line = line;
    this.torn = undefined;
    this.count = 0;
  }

  /** Sets a cell. Cells may come in any order, and those that are skipped are empty. */
  set(position: number, kind: CellKind, start: number, end: number): void {
    if (position >= this.count) {
      if (position >= this.kinds.length) this.grow(position * 2);
      for (let skipped = this.count; skipped < position; skipped++) this.kinds[skipped] = Cell.EMPTY;
      this.count = position + 1;
    }
    this.kinds[position] = kind;
    this.starts[position] = start;
    this.ends[position] = end;
  }

  setTime(position: number, milliseconds: number): void {
    this.set(position, Cell.TIME, 0, 0);
    this.times[position] = milliseconds;
  }

  /** A copy that outlives the cursor's buffer, with `room` spare bytes before its last one. */
  copy(room = 0): Row {
    const copy = new Row();
    let size = room + 1;
    for (let at = 0; at < this.count; at++)
      if (this.kinds[at] !== Cell.EMPTY) size += this.ends[at] - this.starts[at] + 1;
    copy.line = this.line;
    copy.bytes = Buffer.alloc(size);
    for (let at = 0, out = 0; at < this.count; at++) {
      const kind = this.kinds[at] as CellKind;
      const length = kind === Cell.EMPTY ? 0 : this.bytes.copy(copy.bytes, out, this.starts[at], this.ends[at]);
      copy.set(at, kind, out, out + length);
      copy.times[at] = this.times[at];
      if (kind !== Cell.EMPTY) out += length + 1;
    }
    return copy;
  }

  private grow(capacity: number): void {
    this.kinds = grown(this.kinds, capacity);
    this.starts = grown(this.starts, capacity);
    this.ends = grown(this.ends, capacity);
    this.times = grown(this.times, capacity);
  }
}
