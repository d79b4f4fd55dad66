import { clip } from "../../table/errors.ts";
import type { Position } from "../formats/format.ts";
import type { Row } from "../formats/row.ts";
import type { Layout } from "../layout/layout.ts";
import { isValue, Look, patternOf, type SampleRow } from "../layout/sample.ts";
import { isStatisticLabel } from "../layout/vocabulary.ts";
import { type Evidence, NOTES_KEPT } from "./evidence.ts";
import { judge, namesAnew, type Verdict } from "./judge.ts";
import { count } from "./tally.ts";

/** A row kept until it is known whether it is data. */
export interface HeldRow {
  row: Row;
  sample: SampleRow;
  verdict: Verdict;
}

const MOST_HELD = 1_000;

export function textOf({ text, cells, extent }: SampleRow): string {
  return text ?? cells.slice(0, extent).join(", ");
}

function isLikelyData({ verdict }: HeldRow): boolean {
  return verdict === "statistic" || verdict === "maybe-sums" || verdict === "lone";
}

/** Holds odd rows until what follows them shows whether they are rows, notes, a footer or another table. */
export class OddRows {
  /** Rows that turned out to be data, in file order. */
  ready: HeldRow[] = [];
  /** Where the lines begin that are not the table's. */
  rest?: Position;
  private held: HeldRow[] = [];
  private repeatLine = -1;
  private readonly labelsOfData = new Set<string>();
  private readonly layout: Layout;
  private readonly evidence: Evidence;

  constructor(layout: Layout, evidence: Evidence) {
    this.layout = layout;
    this.evidence = evidence;
  }

  get isHolding(): boolean {
    return this.held.length > 0;
  }

  add(row: Row, sample: SampleRow): void {
    const afterGap =
      (sample.afterBlank && !this.layout.isDoubleSpaced) ||
      (sample.line === this.repeatLine + 1 && !sample.looks.some(isValue) && this.layout.looks.some(isValue)) ||
      !this.held.every(isLikelyData);
    let verdict = judge(sample, this.layout, afterGap);
    if (verdict === "data" && this.continuesStatistics(sample)) verdict = "statistic";
    if (verdict === "repeat") {
      this.repeatLine = sample.line;
      count(this.evidence.repeatedHeaders, sample.line);
      // What stands above a repeated header is the last section's footer, or the next one's preamble.
      this.release(isLikelyData);
      return;
    }
    // Rows that go on as before, under a line too short to name them, are the same table's.
    const goesOn = sample.extent === this.layout.usualExtent;
    const isNewTable = ({ verdict, sample: names }: HeldRow): boolean =>
      verdict === "header" && names.filled >= sample.filled * 0.6 && !(goesOn && names.extent < sample.extent);
    const above = this.held.at(-1);
    const isRenamed = above?.verdict === "note" && namesAnew(above.sample, sample, this.layout);
    if (verdict === "data" && (isRenamed || this.held.some(isNewTable))) {
      this.endAt(this.held[0]);
      return;
    }
    this.held.push({ row: verdict === "note" || verdict === "data" ? row : row.copy(), sample, verdict });
    if (verdict === "data") this.release((held) => this.isDataWithin(held));
    else if (this.held.length >= MOST_HELD) {
      const isRowLike = (held: HeldRow): boolean =>
        held.verdict !== "note" && held.sample.filled * 2 > this.layout.usualExtent;
      const isTableStill = !this.held.some(isNewTable) && this.held.filter(isRowLike).length * 2 > MOST_HELD;
      if (isTableStill) this.release((held) => this.isDataWithin(held));
      else this.endAt(this.held[0]);
    }
  }

  /** At the end of the part. `isSum` says whether a row holds the sums of the columns above it. */
  finish(rowsAbove: number, isSum: (sample: SampleRow) => boolean): void {
    const { held } = this;
    const statistics = held.filter(({ verdict }) => verdict === "statistic" || verdict === "total").length;
    const isData = ({ verdict, sample }: HeldRow, at: number): boolean => {
      if (verdict === "lone")
        return held
          .slice(at + 1, at + 2)
          .every((next) => next.sample.afterBlank || isLikelyData(next) || next.verdict === "total");
      if (verdict === "maybe-sums") return at > 0 || !isSum(sample);
      // Where most rows are labelled so, it is a table of statistics.
      if (verdict === "statistic" && statistics > rowsAbove) return true;
      const label = sample.cells[sample.first].toLowerCase();
      // `Max` by itself is as likely a name; a mean is no name.
      if (verdict === "statistic" && statistics === 1 && !/^(?:mean|av|mittel)/.test(label)) return true;
      return (verdict === "statistic" || verdict === "total") && this.labelsOfData.has(label);
    };
    const footerAt = held.findIndex((row, at) => !isData(row, at));
    const footer = held[footerAt];
    this.held = footerAt < 0 ? held : held.slice(0, footerAt);
    this.release(() => true);
    if (footer) this.endAt(footer);
  }

  /** Statistics have more names than any list holds. After two known ones, as many more may follow, unlike the rows. */
  private continuesStatistics({ cells, looks, first }: SampleRow): boolean {
    if (!this.isHolding || looks[first] !== Look.WORD || this.labelsOfData.size > 0) return false;
    if (patternOf(cells[first]) === this.layout.labelPatterns[0]) return false;
    const known = this.held.filter(({ sample }) => isStatisticLabel(sample.cells[sample.first])).length;
    return known > 1 && this.held.length < known * 2;
  }

  private isDataWithin({ verdict, sample }: HeldRow): boolean {
    // A subtotal's label in a column of values would turn that column into text.
    if (verdict === "total")
      return !(isValue(this.layout.looks[sample.first]) && sample.looks[sample.first] === Look.WORD);
    return verdict !== "note" && verdict !== "header";
  }

  private release(isData: (held: HeldRow) => boolean): void {
    for (const held of this.held) {
      const { sample, verdict } = held;
      if (!isData(held)) {
        if (this.evidence.noteCount++ < NOTES_KEPT)
          this.evidence.notes.push({ line: sample.line, text: clip(textOf(sample), 200) });
        continue;
      }
      this.ready.push(held);
      if (verdict === "total" || verdict === "statistic")
        this.labelsOfData.add(sample.cells[sample.first].toLowerCase());
    }
    this.held = [];
  }

  private endAt({ sample }: HeldRow): void {
    this.rest = { line: sample.line, offset: sample.offset };
    this.held = [];
  }
}
