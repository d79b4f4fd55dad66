import type { Position, RowCursor } from "../format.ts";
import { Cell, MAX_CELLS, Row } from "../row.ts";
import { RecordReader, tooManyCells } from "./records.ts";
import { CLOSE_ARRAY, OPEN_ARRAY, OPEN_OBJECT } from "./scanner.ts";
import type { JsonSource } from "./source.ts";

export interface Shape {
  /** The rows are arrays, not records. */
  isGrid: boolean;
  /** Each top-level array is a row. Otherwise it holds rows. */
  arraysAreRows?: boolean;
  /** The source starts at one array within a larger value, and the rows end with it. */
  isInner?: boolean;
  /** Names that the file gives elsewhere: for a grid all of them, for records those of the first columns. */
  names?: readonly string[];
}

/** Reads the top-level values of a file, or the elements of its arrays, as rows. */
export class JsonCursor implements RowCursor {
  readonly row = new Row();
  readonly names?: readonly string[];
  /** It has read the last element of an inner array. */
  ended = false;
  private readonly json: JsonSource;
  private readonly shape: Shape;
  private readonly records: RecordReader;
  private place: "outside" | "first" | "later" = "outside";
  private lastLine = 0;

  constructor(json: JsonSource, shape: Shape) {
    this.json = json;
    this.shape = shape;
    this.records = new RecordReader(json, this.row, shape.isGrid ? [] : (shape.names ?? []));
    this.names = shape.isGrid ? shape.names : this.records.names;
  }

  get position(): Position {
    return this.json.place;
  }

  next(): boolean {
    const { json, row } = this;
    try {
      if (!this.toNextRow()) return false;
      // A header is told from data by its line, so rows with no names may not share one.
      row.reset(this.names ? json.line : Math.max(json.line, this.lastLine + 1));
      if (this.shape.isGrid) this.readCells();
      else this.records.read();
    } catch (error) {
      json.rewindAfter(error);
      return false;
    }
    if (this.place === "first") this.place = "later";
    this.lastLine = row.line;
    row.bytes = json.bytes;
    return true;
  }

  async fill(): Promise<boolean> {
    const { json } = this;
    if (this.ended) return false;
    if (await json.fill()) return true;
    if (json.file.growing || (this.place === "outside" && json.at === json.end)) return false;
    json.peekTopLevel();
    throw json.cutShort();
  }

  close(): Promise<void> {
    return this.json.close();
  }

  /** Marks the source wherever `place` holds for it, so that going back to the mark is always right. */
  private toNextRow(): boolean {
    const { json } = this;
    while (!this.ended) {
      json.mark();
      if (this.place === "outside") {
        const first = json.peekTopLevel();
        json.mark();
        if (first === OPEN_OBJECT || (first === OPEN_ARRAY && this.shape.arraysAreRows)) return true;
        if (first !== OPEN_ARRAY) json.fail("a record");
        json.at++;
        this.place = "first";
        continue;
      }
      if (this.place === "first" && json.peek() !== CLOSE_ARRAY) return true;
      if (json.hasNext(CLOSE_ARRAY)) return true;
      this.place = "outside";
      this.ended = this.shape.isInner === true;
    }
    return false;
  }

  private readCells(): void {
    const { json } = this;
    if (json.peek() !== OPEN_ARRAY) {
      this.readCell(0);
      return;
    }
    for (let more = json.hasFirst(CLOSE_ARRAY, 1), column = 0; more; more = json.hasNext(CLOSE_ARRAY)) {
      if (column === MAX_CELLS) throw tooManyCells(json.line);
      this.readCell(column++);
    }
  }

  private readCell(column: number): void {
    const { json } = this;
    json.cell(2);
    if (json.kind !== Cell.EMPTY) this.row.set(column, json.kind, json.valueStart, json.valueEnd);
  }
}
