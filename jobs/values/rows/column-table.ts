import { RecentTime } from "../../../table/recent-time.ts";
import type { DateOrder } from "../../../table/scan-time.ts";
import { NO_SUFFIX, type Suffix, suffixOf } from "../../../table/suffix.ts";
import { Trait } from "../../../table/traits.ts";
import type { Zone } from "../../../table/zone.ts";
import type { CodePage } from "../../formats/delimited/code-page.ts";
import type { Layout } from "../../layout/layout.ts";
import { Look } from "../../layout/line.ts";
import type { ColumnPlan } from "../plan.ts";
import { keepsOddCells } from "../types/column-type.ts";
import { NUMERIC, traitsOfValues } from "../types/type-rules.ts";

/** How the cells of a column are taken. */
export const Take = {
  NUMBER: 0,
  TIME: 1,
  BOOL: 2,
  /** As text, unexamined: nothing in it can change the row's standing. */
  TEXT: 3,
  /** As text, but its traits still count. */
  EXAMINED_TEXT: 4,
} as const;

/** The plan of each column, in the flat arrays that the hot loops read. */
export class ColumnTable {
  readonly width: number;
  /** Each column's plan, with what the rows so far have changed of it. */
  readonly plans: ColumnPlan[] = [];
  readonly takes: Uint8Array;
  readonly marks: Uint8Array;
  readonly orders: DateOrder[] = [];
  /** For each column of times. */
  readonly recentTimes: (RecentTime | undefined)[] = [];
  readonly zones: (Zone | undefined)[] = [];
  /** The traits that teach nothing new about a column, and raise no doubt about their row. */
  readonly plainTraits: Int32Array;
  /** 1 where a filled cell shows that its row is data. */
  readonly holdsValues: Uint8Array;

  /** 1 where a column is text for good. Its cells need examining only until another cell shows that the row is data. */
  readonly staysText: Uint8Array;
  hasValueColumns = false;
  /** 1 where an odd cell does not make its row bad. */
  readonly keepsOdd: Uint8Array;
  /** The one of the `USUAL_CODES` that a column has had, or 0. */
  readonly suspects: Int32Array;
  /** For how many more blocks of rows a column's numbers are taken to be too long for the quickest loop. */
  readonly longBlocks: Uint8Array;
  /** For each column of quantities, what may follow its numbers in the file. Absent if there is no such column. */
  suffixes: (Suffix[] | undefined)[] | undefined;
  private readonly layout: Layout;
  private readonly codePage: CodePage | undefined;
  private readonly headerLabels: Buffer[];

  constructor(layout: Layout, width: number, codePage: CodePage | undefined) {
    this.codePage = codePage;
    this.layout = layout;
    this.width = width;
    this.takes = new Uint8Array(width);
    this.marks = new Uint8Array(width);
    this.keepsOdd = new Uint8Array(width);
    this.longBlocks = new Uint8Array(width);
    this.suspects = new Int32Array(width);
    this.staysText = new Uint8Array(width);
    this.plainTraits = new Int32Array(width);
    this.holdsValues = new Uint8Array(width);
    for (let at = 0; at < width; at++)
      this.holdsValues[at] = Number(layout.looks[at] >= Look.NUMBER && layout.looks[at] <= Look.BOOL);

    this.headerLabels = layout.headerLabels.map((label) => Buffer.from(label));
  }

  /** `met` are the units that its cells have had. */
  set(position: number, column: ColumnPlan, traits: number, met: readonly Suffix[] = []): void {
    const { declared, conversion, kind } = column;
    const { dataType } = conversion;
    this.plans[position] = column;
    this.keepsOdd[position] = Number(keepsOddCells(column));
    const look = this.layout.looks[position];
    // In a column that was asked for as text, a word is nothing odd.
    if (declared && dataType === "STRING") this.holdsValues[position] = 0;
    this.hasValueColumns ||= this.holdsValues[position] === 1;
    const isJudged = this.holdsValues[position] === 1 && !this.layout.isRecords;
    const isSettledText = kind === "text";
    let plain = isSettledText ? -1 : traits & (traitsOfValues(-1, kind) | Trait.NULL_WORD);
    // As in `fitOf`, a time does not fit among other values, nor they among times.
    if (isJudged && (dataType === "STRING" || !declared))
      plain &= ~Trait.TEXT & ~(look === Look.TIME ? NUMERIC | Trait.BOOL : Trait.TIME);
    // Whether these fit a declared type depends on the value.
    if (declared && dataType === "INT32") plain &= ~(Trait.WIDE | Trait.LONE_POINT | Trait.LONE_COMMA | Trait.FRACTION);
    if (declared && dataType === "INT64") plain &= ~(Trait.LONE_POINT | Trait.LONE_COMMA | Trait.FRACTION);
    if (declared && dataType === "FLOAT64") plain &= ~Trait.UNSAFE;
    this.plainTraits[position] = plain;
    this.staysText[position] = Number(isSettledText);
    this.marks[position] = conversion.decimal.charCodeAt(0);
    this.orders[position] = conversion.dateOrder;
    if (dataType === "STRING") this.takes[position] = isSettledText && !isJudged ? Take.TEXT : Take.EXAMINED_TEXT;
    else this.takes[position] = dataType === "TIMESTAMP" ? Take.TIME : dataType === "BOOL" ? Take.BOOL : Take.NUMBER;
    this.recentTimes[position] = dataType === "TIMESTAMP" ? new RecentTime(conversion.dateOrder) : undefined;
    if (this.suffixes) this.suffixes[position] = undefined;
    if (this.takes[position] !== Take.NUMBER || !(column.needsUnit || column.hasUnitsInCells)) return;
    // Only between quotes can a unit hold the delimiter, and the general reader knows where those stand.
    const delimiter = this.layout.dialect?.delimiter.charCodeAt(0) ?? -1;
    const plainUnits = met.filter(({ bytes }) => !bytes.includes(delimiter)).map((suffix) => this.asInFile(suffix));
    this.suffixes ??= Array.from({ length: this.width });
    this.suffixes[position] = column.needsUnit ? plainUnits : [...plainUnits, NO_SUFFIX];
  }

  private asInFile(suffix: Suffix): Suffix {
    const bytes = this.codePage?.encode(Buffer.from(suffix.bytes).toString());
    return bytes ? suffixOf(new Uint8Array(bytes), suffix.unit, suffix.shift) : suffix;
  }

  /** Whether the first filled cell of a row may begin a comment, or the header again. */
  mayBeLabel(bytes: Uint8Array, start: number, end: number): boolean {
    for (const label of this.headerLabels)
      if (label.length === end - start && (label[0] === bytes[start] || label[0] > 127)) return true;
    return bytes[start] === 35;
  }
}
