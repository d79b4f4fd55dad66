import { counted, UserError } from "../../../table/errors.ts";
import { MAX_COLUMNS } from "../../../table/schema.ts";
import { ByteSource } from "../byte-source.ts";
import type { InputFile, Position, RowCursor } from "../format.ts";
import { Cell, MAX_CELLS, Row } from "../row.ts";
import { RecordPattern, type ValueSpan } from "./pattern.ts";
import { RecordReader, tooManyCells } from "./records.ts";
import { CLOSE_ARRAY, JsonScanner, OPEN_ARRAY, OPEN_OBJECT } from "./scanner.ts";

export interface Shape {
  /** The rows are arrays, not records. */
  isGrid: boolean;
  /** Each top-level array is a row. Otherwise it holds rows. */
  arraysAreRows?: boolean;
  /** The cursor starts at one array within a larger value, and the rows end with it. */
  isInner?: boolean;
  /** Names that the file gives elsewhere: for a grid all of them, for records those of the first columns. */
  names?: readonly string[];
}

/** Between top-level values, or before an array's first or a later element. */
type Place = "outside" | "first" | "later";

const LEAST_MISSES = 4;
/** Real records take a byte for each cell or more, and those with a new key in each take less and less. */
const MOST_CELLS_PER_BYTE = 20;
const CELLS_AT_ANY_DENSITY = 10_000_000;

/** Reads the top-level values of a file, or the elements of its arrays, as rows. */
export class JsonCursor implements RowCursor {
  readonly row = new Row();
  readonly names?: readonly string[];
  /** It has read the last element of an inner array. */
  ended = false;
  private readonly json: JsonScanner;
  private readonly growing: boolean;
  private readonly shape: Shape;
  private readonly records: RecordReader;
  private place: Place = "outside";
  private lastLine = 0;
  /** How many records in a row the fast path has declined, and where the last of them ended. */
  private misses = 0;
  private missEnd = -1;
  /** The most cells that a row has had, and how many more cells the bytes so far allow. */
  private width = 0;
  private cellsAllowed = CELLS_AT_ANY_DENSITY;
  private learned: { pattern: RecordPattern; place: Place } | undefined;

  constructor(file: InputFile, from: Position, shape: Shape, chunkBytes?: number) {
    this.json = new JsonScanner(new ByteSource(file), from, chunkBytes);
    this.growing = file.growing;
    this.shape = shape;
    this.records = new RecordReader(this.json, this.row, shape.isGrid ? [] : (shape.names ?? []));
    this.names = shape.isGrid ? shape.names : this.records.names;
  }

  get position(): Position {
    return this.json.position;
  }

  get pattern(): RecordPattern | undefined {
    // Rows that are wider than a table must pass `checkDensity`.
    return this.learned?.place === this.place && this.width <= MAX_COLUMNS ? this.learned.pattern : undefined;
  }

  next(): boolean {
    const { json, row, place } = this;
    const { at: from, line: fromLine } = json;
    const spans: ValueSpan[] | undefined = this.wantsPattern() ? [] : undefined;
    try {
      if (!this.toNextRow()) return false;
      // The layout finds a header by its line number, so arrays on one line each get a number of their own.
      row.reset(this.names ? json.line : Math.max(json.line, this.lastLine + 1));
      if (this.shape.isGrid) this.readCells();
      else this.records.read(spans);
    } catch (error) {
      json.rewindAfter(error);
      return false;
    }
    this.checkDensity(json.at - from);
    this.missEnd = json.at;
    if (this.place === "first") this.place = "later";
    // A pattern must end in fixed bytes, or the fast path could take a number that the window's end has cut in two.
    if (spans && this.place === place && spans.at(-1)?.end !== json.at)
      this.learned = { pattern: new RecordPattern(json, from, row.line - fromLine, spans), place };
    this.lastLine = row.line;
    row.bytes = json.bytes;
    return true;
  }

  async fill(): Promise<boolean> {
    const { json } = this;
    if (this.ended) return false;
    if (json.readMore()) return true;
    if (this.growing || (this.place === "outside" && json.at === json.end)) return false;
    json.skipSeparators();
    throw json.cutShort();
  }

  async close(): Promise<void> {
    this.json.source.close();
  }

  /** Every row costs the time of all columns. With no limit, a new key in each record would take quadratic time. */
  private checkDensity(rowBytes: number): void {
    this.width = Math.max(this.width, this.row.count);
    if (this.width <= MAX_COLUMNS) return;
    this.cellsAllowed += rowBytes * MOST_CELLS_PER_BYTE - this.width;
    if (this.cellsAllowed >= 0) return;
    throw new UserError({
      kind: "too-large",
      line: this.row.line,
      problem: `The records have more than ${counted(MAX_COLUMNS, "field")} in all, and each has very few of them`,
      fix: 'Give the records the same keys. Write a name that varies as a value, as in {"name": "k1", "value": 7}.',
    });
  }

  /** Learns a new pattern only when the misses in a row have doubled, so that records which all differ stay cheap. */
  private wantsPattern(): boolean {
    this.misses = this.json.at === this.missEnd ? this.misses + 1 : 0;
    return !this.shape.isGrid && this.misses >= LEAST_MISSES && (this.misses & (this.misses - 1)) === 0;
  }

  /** Sets a mark whenever `place` changes, so that the two still agree after going back to the mark. */
  private toNextRow(): boolean {
    const { json } = this;
    while (!this.ended) {
      json.mark();
      if (this.place === "outside") {
        const first = json.peekTopLevel();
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
