import type { ByteWindow } from "../byte-window.ts";
import { Cell, type CellKind, MAX_CELLS, type Row } from "../row.ts";
import { columnOf } from "./row-scanner.ts";

/** Merged cells: lines from 1, columns from 0, ends included. */
export interface Merge {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

interface Anchor extends Merge {
  kind: CellKind;
  text: Buffer;
  time: number;
}

/** The merge that a range like `A1:C2` names, if it has more than one cell. */
export function parseMerge(range: string): Merge | undefined {
  const match = /^([A-Z]{1,3})(\d+):([A-Z]{1,3})(\d+)$/i.exec(range.replaceAll("$", ""));
  if (!match) return undefined;
  const [left, right] = [match[1], match[3]].map((letters) => columnOf(Buffer.from(letters), 0, letters.length));
  const [top, bottom] = [Number(match[2]), Number(match[4])];
  return right < MAX_CELLS && (right > left || bottom > top) ? { top, bottom, left, right } : undefined;
}

function isEmpty(row: Row, column: number): boolean {
  return column >= row.count || row.kinds[column] === Cell.EMPTY;
}

/** Fills in the cells that merges cover, row by row. A covered cell that has a value of its own keeps it. */
export class MergeFiller {
  private readonly merges: readonly Merge[];
  private next = 0;
  /** The merges that reach below the last row, by their left column. */
  private readonly tall = new Map<number, Anchor>();

  /** `merges` are in the order of their top lines. */
  constructor(merges: readonly Merge[]) {
    this.merges = merges;
  }

  apply(row: Row, window: ByteWindow): void {
    if (this.tall.size > 0) this.repeatAnchors(row, window);
    for (; this.next < this.merges.length && this.merges[this.next].top <= row.line; this.next++) {
      const merge = this.merges[this.next];
      const { left } = merge;
      if (merge.top < row.line || isEmpty(row, left)) continue;
      span(row, merge);
      if (merge.bottom <= row.line) continue;
      const text = Buffer.from(row.bytes.subarray(row.starts[left], row.ends[left]));
      this.tall.set(left, { ...merge, kind: row.kinds[left] as CellKind, text, time: row.times[left] });
    }
  }

  private repeatAnchors(row: Row, window: ByteWindow): void {
    for (const anchor of this.tall.values()) {
      if (anchor.bottom < row.line) this.tall.delete(anchor.left);
      else if (isEmpty(row, anchor.left)) {
        const start = window.out;
        window.write(anchor.text, 0, anchor.text.length);
        row.set(anchor.left, anchor.kind, start, window.out);
        row.times[anchor.left] = anchor.time;
        span(row, anchor);
      }
    }
    row.bytes = window.bytes;
  }
}

function span(row: Row, { left, right }: Merge): void {
  for (let column = left + 1; column <= right && isEmpty(row, column); column++) row.set(column, Cell.SPANNED, 0, 0);
}
