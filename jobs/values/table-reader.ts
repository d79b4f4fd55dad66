import type { Batch } from "../../table/batch.ts";
import type { Fault } from "../../table/errors.ts";
import type { GridPart, Position, RowCursor, TextLines } from "../formats/format.ts";
import type { Row } from "../formats/row.ts";
import type { Rest } from "../layout/layout.ts";
import type { Cells } from "../layout/line.ts";
import { currentCells } from "../layout/line-source.ts";
import { CellReader } from "./cell-reader.ts";
import type { Evidence } from "./evidence.ts";
import { excessOf, kindOfRow, OddLines, textOf } from "./odd-lines.ts";
import type { Plan } from "./plan.ts";
import { isShort } from "./rows/accept-row.ts";
import { BatchMaker, type LateTexts } from "./rows/batch-maker.ts";
import { takePlainRecords } from "./rows/fast-records.ts";
import { FastRows } from "./rows/fast-rows.ts";
import { RowWriter } from "./rows/row-writer.ts";
import { SpanWalker } from "./span-walker.ts";
import { count } from "./tally.ts";
import { joinCells } from "./times/join-cells.ts";
import { LocalTimes } from "./times/local-times.ts";
import { gainsFractions } from "./types/type-rules.ts";

/** A stretch of a table. It ends with the first row that starts at or past `stop`. */
export interface Range {
  start: Position;
  stop?: Position;
}

/** What reading a range found, besides its rows. */
export interface RangeSummary {
  evidence: Evidence;
  /** Absent if there were too many to keep. */
  lateTexts?: LateTexts;
  /** The positions of the INT32 columns that have had `-0`, which only FLOAT64 tells from 0. */
  negativeZeros: number[];
  stale: boolean;
  /** Where the next range must start. */
  end: Position;
  /** Whether more text would leave the rows before `end` as they are. */
  endsCleanly: boolean;
  /** Where the table ended before its part did, or where a layout that is a guess stopped being sure. */
  rest?: Rest;
}

export interface ReaderOptions {
  /** The most cells in a batch. */
  batchCells: number;
  /** Each batch is used up before the next is asked for, so its memory can be used again. */
  reusesMemory: boolean;
  /** Gathers evidence only. */
  isProbe?: boolean;
  onBadRow(fault: Fault): void;
  /**
   * Takes the numbers of an INT32 column, batch by batch from its first fraction on, since the batches cannot hold
   * them. Without it, that fraction overturns the plan.
   */
  onFractions?(position: number, firstRow: number, values: Float64Array): void;
}

/** Thrown at the end of batches whose plan the evidence has overturned. */
export class PlanChanged extends Error {}

const MOST_BATCH_ROWS = 1 << 16;
const FIRST_GRID_BATCH_ROWS = 4_000;
const PROBE_BATCH_ROWS = 60;
const MOST_SKIPPED_ROWS = 64;

/** The fast path takes a column of the buffer's rows at a time, so even a wide table needs some dozens of them there. */
const bufferBytesFor = ({ columns }: Plan): number => Math.min(1 << 21, Math.max(1 << 18, columns.length * 256));

/** Reads the rows of one range under a plan: plain ones by the fast path, the others one by one. */
export class TableReader {
  /** Reading threw, and cannot go on. */
  hasFailed = false;
  private readonly plan: Plan;
  private readonly source: GridPart;
  private cursor: RowCursor;
  private readonly range: Range;
  private readonly options: ReaderOptions;
  private readonly localTimes: LocalTimes;
  private readonly writer: RowWriter;
  private readonly fastRows: FastRows;
  private readonly oddLines: OddLines;
  private readonly maker: BatchMaker;
  private readonly spans: SpanWalker;
  private readonly mostRows: number;
  private readonly negativeZeros = new Set<number>();
  /** Where the last line that was not blank ends. */
  private nextLine: number;
  private nextOffset: number;
  /** Where the next span starts, if that is past the cursor's buffer. */
  private jump?: Position;
  private rest?: Rest;
  /** How many times running the fast path has taken nothing. After many, the next few rows bypass it. */
  private fastPathMisses = 0;
  private rowsToSkip = 0;
  private isDone = false;
  private isReleased = false;

  private constructor(
    source: GridPart,
    cursor: RowCursor,
    plan: Plan,
    range: Range,
    localTimes: LocalTimes,
    options: ReaderOptions,
  ) {
    this.plan = plan;
    this.source = source;
    this.cursor = cursor;
    this.range = range;
    this.options = options;
    this.localTimes = localTimes;
    this.nextLine = range.start.line;
    this.nextOffset = range.start.offset;

    const width = Math.max(1, plan.columns.length);
    this.mostRows = options.isProbe
      ? PROBE_BATCH_ROWS
      : Math.max(1, Math.min(MOST_BATCH_ROWS, Math.floor(options.batchCells / width)));
    // Memory is taken for no more rows than the range can hold, if a cell takes four bytes or more.
    const end = Math.min(range.stop?.offset ?? Infinity, plan.layout.spans.at(-1)?.end?.offset ?? Infinity);
    const bytes = source.file && Math.min(source.file.size, end) - range.start.offset;
    const rows = bytes === undefined ? FIRST_GRID_BATCH_ROWS : Math.ceil(Math.max(0, bytes) / width / 4) + 64;
    this.writer = new RowWriter(
      plan,
      new CellReader(plan.rules.read),
      localTimes,
      Math.min(this.mostRows, rows),
      options.reusesMemory,
      cursor.lines?.codePage,
    );
    this.fastRows = new FastRows(this.writer);
    this.oddLines = new OddLines(this.writer, source.file?.growing ?? false);
    // Rows are counted only where the table is one range, so a later start is that of a file which has grown.
    const rowsBefore = range.start.line > plan.layout.start.line ? plan.evidence.rowCount : 0;
    this.maker = new BatchMaker(plan, localTimes, rowsBefore);
    this.writer.stale = options.isProbe ?? false;
    this.writer.keepsFractions = options.onFractions !== undefined;
    this.spans = new SpanWalker(plan.layout, range.start);
  }

  static async open(source: GridPart, plan: Plan, range: Range, options: ReaderOptions): Promise<TableReader> {
    const localTimes = await LocalTimes.load(plan);
    const { dialect, names } = plan.layout;
    const cursor = await (source.openLines && !options.isProbe
      ? source.openLines(
          range.start,
          range.stop?.offset,
          range.start.offset > plan.layout.start.offset || range.stop ? (plan.evidence.names ?? names) : [],
        )
      : source.open(range.start, dialect, bufferBytesFor(plan)));

    return new TableReader(source, cursor, plan, range, localTimes, options);
  }

  async *batches(): AsyncGenerator<Batch> {
    const { writer } = this;
    while (!this.isDone) {
      await this.fillBatch();
      const { builder } = writer;
      writer.endBatch();
      if (writer.stale || builder.rowCount === 0) {
        builder.clear();
        this.spans.endBatch();
        continue;
      }
      this.setFractionsAside();
      const batch = this.maker.batchOf(builder);
      const isKept = this.options.reusesMemory && (builder.capacity >= this.mostRows || this.isDone);
      if (isKept) builder.isSpent = true;
      else writer.builder = writer.newBuilder(this.isDone ? 1 : this.mostRows);
      yield this.spans.endBatch(batch) as Batch;
    }
    this.releaseMemory();
    if (writer.stale || this.cursor.stale) throw new PlanChanged();
  }

  /** Examines any rows that the steps left unread, since the types must fit those too. */
  async finish(): Promise<RangeSummary> {
    const { writer, cursor } = this;
    while (!this.isDone) {
      await this.fillBatch();
      writer.endBatch();
      writer.builder.clear();
    }
    // Derived times are computed only for the batches that are handed on, and a repeated hour needs all its rows.
    const hasAllBatches = this.maker.rowCount === writer.evidence.rowCount;
    const folds = this.localTimes.runs.filter(({ position }) => position >= 0 || hasAllBatches);
    return {
      evidence: { ...writer.evidence, names: cursor.names && [...cursor.names], folds },
      lateTexts: this.maker.lateTexts,
      negativeZeros: [...this.negativeZeros],
      stale: writer.stale || cursor.stale === true,
      end: cursor.position ?? { line: this.nextLine, offset: 0 },
      endsCleanly: cursor.lines?.endsCleanly ?? true,
      rest: this.rest,
    };
  }

  close(): Promise<void> {
    this.releaseMemory();
    return this.cursor.close();
  }

  private setFractionsAside(): void {
    const { onFractions } = this.options;
    if (!onFractions) return;
    const { builder, columns } = this.writer;
    for (const [position, { conversion }] of this.plan.columns.entries()) {
      if (gainsFractions(conversion, columns.plans[position].conversion))
        onFractions(position, this.maker.rowCount, builder.numbersOf(position, false));
      else if (conversion.dataType === "INT32" && builder.hasNegativeZero(position)) this.negativeZeros.add(position);
    }
  }

  private releaseMemory(): void {
    if (this.options.reusesMemory && !this.isReleased) this.writer.builder.release();
    this.isReleased = true;
  }

  private async fillBatch(): Promise<void> {
    if (this.writer.builder.isSpent) this.writer.builder.clear();
    this.hasFailed = true;
    while (this.readBuffered()) {
      if (this.jump) {
        const old = this.cursor;
        this.cursor = await this.source.open(this.jump, this.plan.layout.dialect, bufferBytesFor(this.plan));
        this.jump = undefined;
        await old.close();
      }
      if (await this.cursor.fill()) continue;
      const { line = 0 } = this.cursor.lines ?? {};
      if (line > this.nextLine)
        this.writer.evidence.otherLines.push({ from: this.nextLine, to: line - 1, role: "blank" });
      if (!this.options.isProbe && this.oddLines.mayEndInSummary()) this.stop(true, true);
      this.isDone = true;
    }
    this.hasFailed = false;
  }

  /** Reads until the batch is full or the range ends. Returns true if it needs more of the file first. */
  private readBuffered(): boolean {
    const { cursor, writer, spans, localTimes } = this;
    const text = cursor.lines;
    const { line: stopLine = Infinity, offset: stopOffset = Infinity } = this.range.stop ?? {};
    while (!writer.builder.isFull && !this.isDone) {
      const endOffset = spans.span?.end?.offset ?? Infinity;
      if (text && text.offset >= endOffset) {
        if (this.movesPastBuffer(text)) return true;
      } else if (text ? text.offset >= stopOffset : this.nextLine >= stopLine) this.isDone = true;
      else if (localTimes.awaitsNext || !this.tookPlainRows(Math.min(stopOffset, endOffset))) {
        if (!cursor.next()) return true;
        if (text || this.isWithinSpan(cursor.row.line)) this.readRow();
      }
    }
    return false;
  }

  /** In text, goes to the start of the next span. Returns true if that takes another cursor. */
  private movesPastBuffer(text: TextLines): boolean {
    const { spans } = this;
    const end = spans.span?.end as Position;
    const start = spans.advance(this.writer.builder.rowCount)?.start;
    if (!start) this.stop(false);
    if (!start) return false;
    // A range may count its lines from another number than the spans do.
    this.nextLine = text.line + start.line - end.line;
    const distance = Math.max(0, start.offset - text.offset);
    if (distance > text.limit - text.at) this.jump = { line: this.nextLine, offset: start.offset };
    else [text.at, text.line] = [text.at + distance, this.nextLine];
    return this.jump !== undefined;
  }

  /** In a sheet, goes on to the span that a line may belong to. */
  private isWithinSpan(line: number): boolean {
    const { spans } = this;
    while (line >= (spans.span?.end?.line ?? Infinity)) {
      const start = spans.advance(this.writer.builder.rowCount)?.start;
      if (start) this.nextLine = start.line;
      else this.stop(false);
    }
    return (
      spans.span !== undefined &&
      line >= (spans.span === this.plan.layout.spans[0] ? this.range.start : spans.span.start).line
    );
  }

  private stop(needsSums: boolean, isAtEnd = false): void {
    this.rest = { line: this.nextLine, offset: this.nextOffset, needsSums, isAtEnd };
    this.isDone = true;
  }

  /** Lets the fast path take what it can. Returns whether that has filled the batch, or reached `stopOffset`. */
  private tookPlainRows(stopOffset: number): boolean {
    const { cursor, writer, plan } = this;
    if (plan.joined || this.isSifted || this.rowsToSkip-- > 0) return false;
    const { rowCount } = writer.builder;
    const { lines } = cursor;
    if (lines) {
      const delimiter = plan.layout.dialect?.delimiter ?? "  ";
      if (delimiter.length > 1 || lines.line !== this.nextLine || lines.at >= lines.limit) return false;
      const stop = Math.min(lines.limit, lines.at + stopOffset - lines.offset);
      this.fastRows.take(lines, stop, delimiter === "" ? -1 : delimiter.charCodeAt(0));
      [this.nextLine, this.nextOffset] = [lines.line, lines.offset];
    } else if (cursor.pattern && !this.options.isProbe) takePlainRecords(cursor.pattern, writer);
    else return false;
    // Where no row is plain, trying each would add a third to the general reader's time.
    this.fastPathMisses = writer.builder.rowCount > rowCount ? 0 : this.fastPathMisses + 1;
    this.rowsToSkip = Math.min(MOST_SKIPPED_ROWS, this.fastPathMisses >> 2);
    return writer.builder.isFull || (lines !== undefined && lines.offset >= stopOffset);
  }

  /** Whether the rows must go through the general reader, because they are not simply cells in the table's order. */
  private get isSifted(): boolean {
    const { kind, dialect } = this.plan.layout;
    return Boolean(kind || dialect?.isLabelled || dialect?.isWrapped || this.spans.span?.positions);
  }

  private readRow(): void {
    const { cursor, writer } = this;
    const { row } = cursor;
    const { layout } = this.plan;
    const afterBlank = row.line > this.nextLine && !layout.isRecords;
    const kind = layout.kind && row.torn === undefined ? kindOfRow(row, writer.cells, layout.kind.byIndent) : undefined;
    const isOwn = kind === layout.kind?.key;
    const isCalm = isOwn && !afterBlank && !this.localTimes.awaitsNext && row.torn === undefined;
    const isForeign = !isOwn && kind !== undefined;
    if (!isForeign && !(isCalm && !this.spans.span?.positions && writer.tryWrite(this.joined(row)))) {
      if (layout.isRecords) this.writeData(undefined);
      else if (!this.readOddLine()) return;
    }
    this.nextLine = cursor.lines?.line ?? row.line + 1;
    this.nextOffset = cursor.lines?.offset ?? 0;
  }

  /** Returns false for a line that is blank, or that a guessed layout cannot account for. */
  private readOddLine(): boolean {
    const verdict = this.oddLines.judge(this.cursor, this.nextLine);
    if (verdict.is === "data") this.writeData(verdict.cells);
    else if (verdict.is === "end") this.stop(verdict.needsSums);
    return verdict.is === "data" || verdict.is === "other";
  }

  private joined(row: Row): Row {
    return this.plan.joined ? joinCells(row, this.plan.joined, this.writer.cells) : row;
  }

  private writeData(cells: Cells | undefined): void {
    const { writer, cursor, spans } = this;
    const { cellLimit = Infinity, usualCount, dialect } = this.plan.layout;
    const limit = (dialect && spans.span?.positions?.length) ?? cellLimit;
    const row = spans.inColumns(cursor.row, usualCount);
    const fault = (cells && excessOf(cells, limit, this.plan.layout)) ?? writer.write(this.joined(row));
    if (fault) {
      const text = textOf(cells ?? currentCells(cursor, writer.cells), cursor.lines?.rowText());
      this.options.onBadRow({ ...fault, line: row.line, text });
    } else if (isShort(writer, row.count)) count(writer.evidence.shortRows, row.line);
  }
}
