import type { Position } from "../formats/format.ts";
import type { GivenRole } from "../options.ts";
import type { Layout, RowPattern } from "./layout.ts";
import { wordsOf } from "./lexicon.ts";
import { type Cells, type Glance, isValue, type Line, Look, styleOf } from "./line.ts";
import type { Step } from "./path.ts";
import { type Shape, shapeOf, valueCountOf } from "./shapes.ts";
import { isPlainRow, isRowLabel, keyOf, kindOf, lineStyleOf, mayHoldLabels, sift } from "./sieve.ts";
import { Totals } from "./totals.ts";

const FIRST_ROWS = 100;
/** So many rows show the model which table the lines below them may continue. */
export const LAST_ROWS = 8;
const HEADING_LINES = 4;
/** How many rows before a table's end the model sees where rows begin with words, since the last may be summaries. */
const HELD_ROWS = 12;

/** Tells the further lines of a block without the model. */
export interface Sieve {
  /** This is asked first, and needs no strings. */
  isPlain(glance: Glance, afterBlank: boolean): boolean;
  /** Undefined if it takes the model to tell. */
  roleOf(line: Line): GivenRole | undefined;
  heldCount: number;
}

/** A header with its rows, and the lines above it that belong to no table. */
export class Block {
  readonly shape: Shape;
  readonly preamble: Line[];
  readonly header: Step[] = [];
  /** The first rows. Where kinds are mixed, the first of each. */
  readonly rows = new Map<string, Line[]>();
  readonly lastRows: Line[] = [];
  /** Of all rows but the last, to know a total when it comes. */
  readonly totals = new Totals();
  readonly spans: { start: Position; end: Position }[] = [];
  /** The lines among and below the rows that are none. */
  readonly others: Step[] = [];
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

  get rowCount(): number {
    return this.totals.rowCount + this.lastRows.length;
  }

  /** Whether anything stands between it and the block before, if only a blank line above its header. */
  get isApart(): boolean {
    return this.preamble.length > 0 || this.header[0]?.line.afterBlank === true;
  }

  add(step: Step): void {
    if (step.role === "row") this.addRow(step.line);
    else (this.spans.length === 0 ? this.header : this.others).push(step);
    this.isOpen = step.role === "row";
  }

  /** Whether a line among the rows is like one just above the block, as `Sweep 2` is like `Sweep 1`. */
  isLikeHeading({ text }: Line): boolean {
    const isLike = (other: Line): boolean =>
      styleOf(other.text) === styleOf(text) && wordsOf(other.text).join() === wordsOf(text).join();
    return /\p{L}/u.test(text) && this.preamble.slice(-HEADING_LINES).some(isLike);
  }

  patternOf(rows: readonly Line[]): RowPattern {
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
    const notes = this.others.flatMap(({ line, role }) => (role === "note" ? [line.cells(dialect)] : []));
    const wordy = notes.filter((cells) => cells.looks[cells.first] === Look.WORD && !isPlainRow(cells, pattern, false));
    pattern.noteStyles = [...new Set(wordy.map(lineStyleOf))].filter((style) => !this.oddRowStyles.has(style));
    return pattern;
  }

  /** What the reader needs to check that the rows go on to the end, unless it could not. */
  get guess(): Layout["guess"] {
    const { header, firstRows, shape } = this;
    const { first, used, valueColumns } = shapeOf(firstRows, shape.dialect);
    const rows = firstRows.map((line) => line.cells(shape.dialect));
    const labelStyles = [...new Set(rows.map(({ styles }) => styles[first]))];
    // Any line fits columns of words, so the reader would not see where a long preamble ends. Words may be one if they
    // have no header that stands out, or are keys with mixed values.
    const hasNoHeader =
      !header[0] || isRowLabel(header[0].line.cells(shape.dialect).texts[first] ?? "", labelStyles, () => false);
    const arePairs = used === 2 && rows.some(({ values }) => values > 0);
    return valueColumns === 0 && (hasNoHeader || arePairs) ? undefined : { labelStyles };
  }

  get sieve(): Sieve {
    const { dialect, first } = this.shape;
    const patterns = new Map([...this.rows].map(([kind, rows]) => [kind, this.patternOf(rows)]));
    const pattern = patterns.get("");
    const heldCount = pattern && !mayHoldLabels(pattern.looks[first]) ? 0 : HELD_ROWS;
    // Among rows that begin with words, only its text tells a header that looks like them.
    const needsTexts =
      !pattern?.looks.some(isValue) || this.header.some(({ line }) => isPlainRow(line.cells(dialect), pattern, false));
    const roleOf = (line: Line): GivenRole | undefined => {
      const cells = line.cells(dialect);
      const own = patterns.get(this.kindOf(cells));
      // Any line fits columns of words, also the rows of a table that has other separators.
      const mayFit = own && (own.looks.some(isValue) || valueCountOf(line, 0.5) === 0);
      const role = mayFit ? sift(cells, own, line.afterBlank) : undefined;
      // Where rows begin with words, the lines above a header that comes again may be summaries.
      if (role === "names" && heldCount > 0) return undefined;
      return role ?? (!line.afterBlank && this.oddRowStyles.has(lineStyleOf(cells)) ? "row" : undefined);
    };
    const isPlain: Sieve["isPlain"] = (glance, afterBlank) =>
      pattern !== undefined && !(heldCount > 0 && needsTexts) && isPlainRow(glance, pattern, afterBlank);
    return { isPlain, roleOf, heldCount };
  }

  kindOf(cells: Cells): string {
    return this.shape.kinds ? kindOf(cells, this.shape.kinds.byIndent) : "";
  }

  private addRow(line: Line): void {
    const { dialect, count } = this.shape;
    const cells = line.cells(dialect);
    if (this.isOpen) this.spans[this.spans.length - 1].end = line.end;
    else this.spans.push({ start: line.start, end: line.end });
    const rows = this.rows.get(this.kindOf(cells)) ?? [];
    if (rows.length < FIRST_ROWS) this.rows.set(this.kindOf(cells), [...rows, line]);
    this.lastRows.push(line);
    for (const earlier of this.lastRows.splice(0, this.lastRows.length - LAST_ROWS))
      this.totals.add(earlier.cells(dialect));
    if (cells.values < cells.filled || cells.texts.length !== count) this.oddRowStyles.add(lineStyleOf(cells));
  }
}
