import { clip, counted, type Fault } from "../../table/errors.ts";
import type { RowCursor } from "../formats/format.ts";
import type { Row } from "../formats/row.ts";
import type { Layout } from "../layout/layout.ts";
import { type Cells, isValue, Look, styleOf } from "../layout/line.ts";
import { currentCells, isBlank } from "../layout/line-source.ts";
import { fitOf, hasOneOddCell, isRowLabel, kindOf, mayHoldLabels, sift } from "../layout/sieve.ts";
import type { CellReader } from "./cell-reader.ts";
import { LINES_KEPT, NOTES_KEPT } from "./evidence.ts";
import type { RowWriter } from "./rows/row-writer.ts";
import { count } from "./tally.ts";

/** What a line is to its table. `other` is a note, a header, a torn line or another kind of record. */
export type Verdict =
  | { is: "data"; cells: Cells }
  | { is: "blank" | "other" }
  /** A layout that is a guess cannot account for the line. */
  | { is: "end"; needsSums: boolean };

const LABELS_COMPARED = 200;

/** Judges the lines of a range that are not surely rows, and notes in the evidence those that are none. */
export class OddLines {
  private readonly layout: Layout;
  private readonly writer: RowWriter;
  private readonly isGrowing: boolean;

  constructor(writer: RowWriter, isGrowing: boolean) {
    this.layout = writer.layout;
    this.writer = writer;
    this.isGrowing = isGrowing;
  }

  /** Judges the cursor's current line. The last line that was not blank ends before `nextLine`. */
  judge(cursor: RowCursor, nextLine: number): Verdict {
    const { layout, writer } = this;
    const { evidence } = writer;
    const { line, torn } = cursor.row;
    const afterBlank = line > nextLine;
    const text = cursor.lines?.rowText();
    const cells = currentCells(cursor, writer.cells, text);
    if (torn !== undefined && this.setsAside(torn, cells, text ?? "", line)) return { is: "other" };
    if (isBlank(cells, text)) return { is: "blank" };
    if (layout.kind && kindOf(cells, layout.kind.byIndent) !== layout.kind.key) return { is: "other" };
    const role = sift(cells, layout, afterBlank) ?? (!afterBlank && this.isOddRow(cells) ? "row" : undefined);
    // Above a header that comes again, rows that begin with words may be summaries.
    if (layout.guess && (!role || (role === "names" && layout.looks[cells.first] === Look.WORD)))
      return { is: "end", needsSums: fitOf(cells, layout.looks).fits > 0 };
    const { otherLines } = evidence;
    if (afterBlank && otherLines.length < LINES_KEPT) otherLines.push({ from: nextLine, to: line - 1, role: "blank" });
    if (role && role !== "row" && otherLines.length < LINES_KEPT) otherLines.push({ from: line, to: line, role });
    if (role === "names") count(evidence.repeatedHeaders, line);
    else if (role !== "note") return { is: "data", cells };
    else if (evidence.noteCount++ < NOTES_KEPT) evidence.notes.push({ line, text: clip(textOf(cells, text), 200) });
    return { is: "other" };
  }

  /** Where rows begin with words, the fast path takes a summary for a row. So the last row's label is looked at. */
  mayEndInSummary(): boolean {
    const { guess, looks } = this.layout;
    const position = looks.findIndex((look) => look !== Look.EMPTY);
    const isText =
      looks[position] === Look.WORD || this.writer.columns.plans[position]?.conversion.dataType === "STRING";
    if (!guess || !isText || !mayHoldLabels(looks[position])) return false;
    const label = this.writer.builder.rowCount > 0 ? this.labelAbove(position, 0) : "";
    // With no numbers there is nothing to sum up, but the last line may be a fence or a rule.
    if (!looks.includes(Look.NUMBER)) return /^[^\p{L}\d]{3,}$/u.test(label);
    return !isRowLabel(label, guess.labelStyles, () => this.standsAbove(label, position, 1));
  }

  /** Whether a line is a row though its only value is odd, as `SN7,leak,OL` is. That spares the part a survey. */
  private isOddRow(cells: Cells): boolean {
    const { layout } = this;
    const label = cells.texts[cells.first];
    if (!layout.guess || !hasOneOddCell(cells, layout)) return false;
    const recurs = (): boolean => this.standsAbove(label, cells.first, 0);
    // The header of a further block may begin with `Plate2`, above rows that begin with `A1`.
    const isLikeHeader = layout.headerKeys.some((key) => styleOf(key.split(" ", 1)[0]) === styleOf(label));
    return isRowLabel(label, layout.guess.labelStyles, recurs) && (!isLikeHeader || recurs());
  }

  /** The text at `position` of the row that stands `back` rows above the batch's last. */
  private labelAbove(position: number, back: number): string {
    const { rowCount, capacity, nulls, spans, text } = this.writer.builder;
    const slot = position * capacity + rowCount - 1 - back;
    return nulls[slot] ? "" : text.toString("utf8", spans[slot * 2], spans[slot * 2 + 1]);
  }

  private standsAbove(label: string, position: number, skipped: number): boolean {
    const most = Math.min(this.writer.builder.rowCount, LABELS_COMPARED);
    for (let back = skipped; back < most; back++) if (this.labelAbove(position, back) === label) return true;
    return false;
  }

  /**
   * Sets aside what stands before a line's hole. What follows the hole may have lost its beginning too, so it counts
   * only if it shows that it is whole. Returns true if nothing of the line is left to read.
   */
  private setsAside(torn: string, cells: Cells, text: string, line: number): boolean {
    const { layout } = this;
    const isFull = cells.texts.length === layout.usualCount && cells.looks[0] === layout.looks[0];
    const isPadded = torn === "" && !this.isGrowing;
    const isWhole = isFull && (isPadded || (cells.looks[0] === Look.TIME && /\d{4}/.test(cells.texts[0])));
    const isKept = isWhole || sift(cells, layout, false) === "names";
    const lost = isKept ? torn : text.replace(/\0+/g, " ").trim();
    if (lost !== "") this.writer.evidence.tornLines.push({ line, text: lost, keepsRow: isKept });
    return !isKept;
  }
}

/** Which kind of record a line is, with no other cell decoded. Undefined if it is blank. */
export function kindOfRow(row: Row, reader: CellReader, byIndent: boolean): string | undefined {
  const texts: string[] = [];
  for (let first = 0; first < row.count; first++) {
    texts.push(reader.text(row, first).trim());
    if (texts[first] !== "") return kindOf({ texts, first }, byIndent);
  }
  return undefined;
}

/** Words past a last column of values cannot have come of a stray separator. They get a column with no name. */
function isRemark({ looks, extent }: Cells, limit: number, lastColumn: number): boolean {
  return (
    isValue(lastColumn) &&
    isValue(looks[limit - 1]) &&
    !looks.slice(limit, extent).some(isValue) &&
    !looks.slice(1, limit).includes(Look.WORD)
  );
}

export function textOf({ texts, extent }: Cells, text: string | undefined): string {
  return text ?? texts.slice(0, extent).join(", ");
}

/** What is wrong with a row that has cells past the column `limit`, if anything. */
export function excessOf(cells: Cells, limit: number, { looks }: Layout): Fault | undefined {
  const { extent, texts } = cells;
  if (extent <= limit || isRemark(cells, limit, looks[limit - 1])) return undefined;
  return {
    value: texts[extent - 1],
    problem: `has no column: the row has ${counted(extent, "cell")}, and the header has ${limit}`,
    fix: "Put quotes around cells that hold the separator, or name the column.",
  };
}
