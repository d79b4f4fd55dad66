import { ByteWindow } from "../byte-window.ts";
import type { RowCursor } from "../format.ts";
import { type CellKind, Row } from "../row.ts";
import type { JsonCursor } from "./cursor.ts";

/** Joins arrays of one length, each read by a cursor of its own, into rows. */
export class ColumnsCursor implements RowCursor {
  readonly row = new Row();
  readonly names: readonly string[];
  private readonly cursors: JsonCursor[];
  private readonly text = new ByteWindow();
  /** How many cursors have their value of the coming row. */
  private ready = 0;

  constructor(names: readonly string[], cursors: JsonCursor[]) {
    this.names = names;
    this.cursors = cursors;
  }

  next(): boolean {
    const { cursors, row, text } = this;
    for (; this.ready < cursors.length; this.ready++) if (!cursors[this.ready].next()) return false;
    this.ready = 0;
    text.clearScratch();
    row.reset(cursors[0].row.line);
    for (let column = 0; column < cursors.length; column++) {
      const { count, bytes, kinds, starts, ends } = cursors[column].row;
      if (count === 0) continue;
      const start = text.out;
      text.write(bytes, starts[0], ends[0]);
      row.set(column, kinds[0] as CellKind, start, text.out);
      // The number scanner needs a byte after the digits.
      text.writeCharacter(0);
    }
    row.bytes = text.bytes;
    return true;
  }

  fill(): Promise<boolean> {
    return this.cursors[this.ready].fill();
  }

  async close(): Promise<void> {
    await Promise.all(this.cursors.map((cursor) => cursor.close()));
  }
}
