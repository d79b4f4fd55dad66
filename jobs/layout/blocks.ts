// Cuts a path into blocks: each is a header with its rows, and the lines above it that belong to no table.

import type { Position } from "../formats/format.ts";
import type { Role, RowPattern, Span } from "./layout.ts";
import { wordsOf } from "./lexicon.ts";
import { type Line, Look, styleOf } from "./line.ts";
import { STATES, type Step } from "./path.ts";
import { type Shape, shapeOf } from "./shapes.ts";
import { isPlainRow, keyOf, kindOf, lineStyleOf } from "./sieve.ts";

const ROWS_KEPT = 100;
const HEADING_LINES = 4;

export class Block {
  readonly shape: Shape;
  readonly preamble: Line[];
  readonly header: Step[] = [];
  /** The first rows. Where kinds are mixed, the first of each. */
  readonly rows = new Map<string, Line[]>();
  rowCount = 0;
  readonly spans: Required<Pick<Span, "start" | "end">>[] = [];
  /** The lines among and below the rows that are none. */
  readonly others: [Line, Role][] = [];
  /** The styles of lines that the model took for rows, and the sieve would not. */
  readonly oddRowStyles = new Set<number>();
  /** Its last row is the last line so far. */
  isOpen = false;

  constructor(shape: Shape, preamble: Line[]) {
    this.shape = shape;
    this.preamble = preamble;
  }

  get firstRows(): Line[] {
    return [...this.rows.values()].flat();
  }

  add(step: Step): void {
    const { role } = STATES[step.state];
    if (role === "row") this.addRow(step.line);
    else if (this.spans.length === 0) this.header.push(step);
    else this.others.push([step.line, role]);
    this.isOpen = role === "row";
  }

  /** Takes in rows that were passed over, which end at `end`. */
  extend(rowCount: number, end: Position): void {
    this.rowCount += rowCount;
    this.spans[this.spans.length - 1].end = end;
  }

  keep(line: Line): void {
    const { dialect, kinds } = this.shape;
    const kind = kinds ? kindOf(line.cells(dialect), kinds.byIndent) : "";
    const rows = this.rows.get(kind) ?? [];
    if (rows.length < ROWS_KEPT) this.rows.set(kind, [...rows, line]);
  }

  /** Whether a line among the rows is like one just above the block, as `Sweep 2` is like `Sweep 1`. */
  isLikeHeading({ text }: Line): boolean {
    const isLike = (other: Line): boolean =>
      styleOf(other.text) === styleOf(text) && wordsOf(other.text).join() === wordsOf(text).join();
    return /\p{L}/u.test(text) && this.preamble.slice(-HEADING_LINES).some(isLike);
  }

  patternOf(rows = this.firstRows): RowPattern {
    const { dialect } = this.shape;
    const { looks, count, first } = shapeOf(rows, dialect);
    const pattern: RowPattern = {
      looks,
      usualCount: count,
      keyPosition: rows.length > 0 && rows.every((row) => row.cells(dialect).first === first) ? first : -1,
      headerKeys: this.header.map(({ line }) => keyOf(line.cells(dialect))),
      noteStyles: [],
    };
    // Only a line that begins with a word is passed over by its style, so that no line of values is lost.
    const notes = this.others.flatMap(([line, role]) => (role === "note" ? [line.cells(dialect)] : []));
    const wordy = notes.filter((cells) => cells.looks[cells.first] === Look.WORD && !isPlainRow(cells, pattern, false));
    pattern.noteStyles = [...new Set(wordy.map(lineStyleOf))].filter((style) => !this.oddRowStyles.has(style));
    return pattern;
  }

  private addRow(line: Line): void {
    if (!this.isOpen) this.spans.push({ start: line.start, end: line.end });
    this.extend(1, line.end);
    this.keep(line);
    const cells = line.cells(this.shape.dialect);
    if (cells.values < cells.filled || cells.texts.length !== this.shape.count)
      this.oddRowStyles.add(lineStyleOf(cells));
  }
}

/** Takes the steps of a path one by one, and hands on each block when it is whole. */
export class BlockCutter {
  /** The block that the last step belongs to. */
  current?: Block;
  /** The lines since the last block. */
  outside: Line[] = [];
  private readonly onBlock: (block: Block) => void;

  constructor(onBlock: (block: Block) => void) {
    this.onBlock = onBlock;
  }

  add(step: Step): void {
    const { current } = this;
    const isHeading = current?.isOpen && STATES[step.state].role === "note" && current.isLikeHeading(step.line);
    if (step.isStart || isHeading) this.close();
    if (!step.shape || (!this.current && STATES[step.state].role === "note")) this.outside.push(step.line);
    else {
      this.current ??= new Block(step.shape, this.outside.splice(0));
      this.current.add(step);
    }
  }

  close(): void {
    if (this.current) this.onBlock(this.current);
    this.current = undefined;
  }
}
