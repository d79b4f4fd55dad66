import { type Batch, takeVector, vectorOf } from "../../table/batch.ts";
import type { Position } from "../formats/format.ts";
import { type CellKind, Row } from "../formats/row.ts";
import type { Layout, Span } from "../layout/layout.ts";

/** Follows a reader through the spans of its table, and notes which of a batch's rows came from which. */
export class SpanWalker {
  private readonly spans: readonly Span[];
  private index: number;
  /** For each span that the batch has rows of: the first of them, and the span's block. */
  private starts: [row: number, block: string | undefined][];
  private readonly moved = new Row();

  constructor({ spans }: Layout, from: Position) {
    this.spans = spans;
    // Only text is entered in the middle, and its lines are not counted from the top then.
    this.index = from.offset === 0 ? 0 : spans.findLastIndex(({ start }) => start.offset <= from.offset);
    this.starts = [[0, this.span?.block]];
  }

  /** Undefined past the last. */
  get span(): Span | undefined {
    return this.spans[this.index];
  }

  /** Goes on to the next span, whose first row will be `row` of the batch. */
  advance(row: number): Span | undefined {
    this.index++;
    this.starts.push([row, this.span?.block]);
    return this.span;
  }

  /** The row with its cells in the table's columns, where its span has a header of its own. */
  inColumns(row: Row, leastCount: number): Row {
    const { moved } = this;
    const positions = this.span?.positions;
    if (!positions) return row;
    moved.reset(row.line);
    moved.bytes = row.bytes;
    moved.set(Math.max(0, leastCount - 1), 0, 0, 0);
    for (let at = 0; at < row.count && at < positions.length; at++) {
      moved.set(positions[at], row.kinds[at] as CellKind, row.starts[at], row.ends[at]);
      moved.times[positions[at]] = row.times[at];
    }
    return moved;
  }

  /** Ends a batch, and adds the column `block` to it if the table has one. */
  endBatch(batch?: Batch): Batch | undefined {
    const { starts } = this;
    this.starts = [[0, this.span?.block]];
    if (!batch || this.spans[0].block === undefined) return batch;
    const blocks = new Int32Array(batch.rowCount);
    for (const [at, [row]] of starts.entries()) blocks.fill(at, row, starts[at + 1]?.[0]);
    const labels = vectorOf(
      "STRING",
      starts.map(([, block = ""]) => block),
    );
    return { ...batch, vectors: [...batch.vectors, takeVector(labels, blocks)] };
  }
}
