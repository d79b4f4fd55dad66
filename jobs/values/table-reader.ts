import type { Batch } from "../../table/batch.ts";
import { counted, type Fault } from "../../table/errors.ts";
import type { GridPart, Position, RowCursor } from "../formats/format.ts";
import type { Row } from "../formats/row.ts";
import type { SampleRow } from "../layout/sample.ts";
import { currentRow } from "../layout/take-sample.ts";
import { CellReader } from "./cell-reader.ts";
import type { Evidence } from "./evidence.ts";
import { OddRows, textOf } from "./odd-rows.ts";
import type { Plan } from "./plan.ts";
import { BatchMaker, type LateTexts } from "./rows/batch-maker.ts";
import { takePlainRecords } from "./rows/fast-records.ts";
import { takePlainRows } from "./rows/fast-rows.ts";
import { RowWriter } from "./rows/row-writer.ts";
import { summarizes } from "./sums.ts";
import { count } from "./tally.ts";
import { joinCells } from "./times/join-cells.ts";
import { LocalTimes } from "./times/local-times.ts";

/** A stretch of a table. It ends with the first row that starts at or past `stop`, once no odd row is in doubt. */
export interface Range {
  start: Position;
  stop?: Position;
}

/** What reading a range found, besides its rows. */
export interface RangeSummary {
  evidence: Evidence;
  /** Absent if there were too many to keep. */
  lateTexts?: LateTexts;
  stale: boolean;
  /** Where the next range must start. */
  end: Position;
  /** Whether more text would leave the rows before `end` as they are. */
  endsCleanly: boolean;
  /** Where the table ended before its part did. */
  rest?: Position;
}

export interface ReaderOptions {
  /** The most cells in a batch. */
  batchCells: number;
  /** Each batch is used up before the next is asked for, so its memory can be used again. */
  reusesMemory: boolean;
  /** Gathers evidence only. */
  isProbe?: boolean;
  onBadRow(fault: Fault): void;
}

/** Thrown at the end of batches whose plan the evidence has overturned. */
export class PlanChanged extends Error {}

const BUFFER_BYTES = 1 << 18;
const MOST_BATCH_ROWS = 1 << 16;
const FIRST_GRID_BATCH_ROWS = 4_000;
const PROBE_BATCH_ROWS = 60;
const MOST_SKIPPED_ROWS = 64;

/** Reads the rows of one range under a plan: plain ones by the fast path, the others one by one. */
export class TableReader {
  /** Reading threw, and cannot go on. */
  hasFailed = false;
  private readonly plan: Plan;
  private readonly cursor: RowCursor;
  private readonly range: Range;
  private readonly options: ReaderOptions;
  private readonly localTimes: LocalTimes;
  private readonly writer: RowWriter;
  private readonly maker: BatchMaker;
  private readonly odd: OddRows;
  private readonly mostRows: number;
  /** The line after the last row that was not blank. */
  private nextLine: number;
  private batchCount = 0;
  /** How many times running the fast path has taken nothing. After many, the next few rows bypass it. */
  private fastPathMisses = 0;
  private rowsToSkip = 0;
  private ended = false;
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
    this.cursor = cursor;
    this.range = range;
    this.options = options;
    this.localTimes = localTimes;
    this.nextLine = range.start.line;

    const width = Math.max(1, plan.columns.length);
    this.mostRows = options.isProbe
      ? PROBE_BATCH_ROWS
      : Math.max(1, Math.min(MOST_BATCH_ROWS, Math.floor(options.batchCells / width)));
    // Memory is taken for no more rows than the range can hold, if a cell takes four bytes or more.
    const bytes = source.file && Math.min(source.file.size, range.stop?.offset ?? Infinity) - range.start.offset;
    const rows = bytes === undefined ? FIRST_GRID_BATCH_ROWS : Math.ceil(Math.max(0, bytes) / width / 4) + 64;
    this.writer = new RowWriter(
      plan,
      new CellReader(plan.rules.read),
      localTimes,
      Math.min(this.mostRows, rows),
      options.reusesMemory,
    );
    // Rows are counted only where the table is one range, so a later start is that of a file which has grown.
    const rowsBefore = range.start.line > plan.layout.start.line ? plan.evidence.rowCount : 0;
    this.maker = new BatchMaker(plan, localTimes, rowsBefore);
    this.writer.stale = options.isProbe ?? false;
    this.odd = new OddRows(plan.layout, this.writer.evidence);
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
      : source.open(range.start, dialect, BUFFER_BYTES));

    return new TableReader(source, cursor, plan, range, localTimes, options);
  }

  async *batches(): AsyncGenerator<Batch> {
    const { writer } = this;
    while (!this.isDone) {
      await this.fillBatch();
      const { builder } = writer;
      writer.endBatch();
      this.batchCount++;
      if (writer.stale || builder.rowCount === 0) {
        builder.clear();
        continue;
      }
      const batch = this.maker.batchOf(builder);
      const isKept = this.options.reusesMemory && (builder.capacity >= this.mostRows || this.isDone);
      if (isKept) builder.isSpent = true;
      else writer.builder = writer.newBuilder(this.isDone ? 1 : this.mostRows);
      yield batch;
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
      stale: writer.stale || cursor.stale === true,
      end: cursor.position ?? { line: this.nextLine, offset: 0 },
      endsCleanly: cursor.lines?.endsCleanly ?? true,
      rest: this.odd.rest,
    };
  }

  close(): Promise<void> {
    this.releaseMemory();
    return this.cursor.close();
  }

  private releaseMemory(): void {
    if (this.options.reusesMemory && !this.isReleased) this.writer.builder.release();
    this.isReleased = true;
  }

  private get isDone(): boolean {
    return this.ended && this.odd.ready.length === 0;
  }

  private async fillBatch(): Promise<void> {
    if (this.writer.builder.isSpent) this.writer.builder.clear();
    this.hasFailed = true;
    while (this.readBuffered()) {
      if (await this.cursor.fill()) continue;
      this.odd.finish(
        this.batchCount > 0 || this.range.start.offset > this.plan.layout.start.offset
          ? Infinity
          : this.writer.builder.rowCount,
        (sample) => this.batchCount === 0 && summarizes(sample, this.writer),
      );
      this.ended = true;
    }
    this.hasFailed = false;
  }

  /** Reads until the batch is full or the range ends. Returns true if it needs more of the file first. */
  private readBuffered(): boolean {
    const { cursor, writer, odd, localTimes } = this;
    const text = cursor.lines;
    const { line: stopLine = Infinity, offset: stopOffset = Infinity } = this.range.stop ?? {};
    while (!writer.builder.isFull) {
      const held = odd.ready.shift();
      if (held) {
        this.writeData(held.row, held.sample);
        continue;
      }
      const isPastStop = text ? text.offset >= stopOffset : this.nextLine >= stopLine;
      this.ended ||= odd.rest !== undefined || (isPastStop && (!odd.isHolding || this.options.isProbe === true));
      if (this.ended) return false;
      const isCalm = !odd.isHolding && !localTimes.awaitsNext;
      if (isCalm && this.tookPlainRows(stopOffset)) continue;
      if (!cursor.next()) return true;
      if (cursor.row.line >= this.range.start.line) this.readRow(isCalm);
    }
    return false;
  }

  /** Lets the fast path take what it can. Returns whether that has filled the batch, or reached `stopOffset`. */
  private tookPlainRows(stopOffset: number): boolean {
    const { cursor, writer, plan } = this;
    if (plan.joined || this.rowsToSkip-- > 0) return false;
    const { rowCount } = writer.builder;
    const { lines } = cursor;
    if (lines) {
      const delimiter = plan.layout.dialect?.delimiter ?? "  ";
      if (delimiter.length > 1 || lines.line !== this.nextLine || lines.at >= lines.limit) return false;
      const stop = Math.min(lines.limit, lines.at + stopOffset - lines.offset);
      takePlainRows(lines, stop, delimiter === "" ? -1 : delimiter.charCodeAt(0), writer);
      this.nextLine = lines.line;
    } else if (cursor.pattern && !this.options.isProbe) takePlainRecords(cursor.pattern, writer);
    else return false;
    // Where no row is plain, trying each would add a third to the general reader's time.
    this.fastPathMisses = writer.builder.rowCount > rowCount ? 0 : this.fastPathMisses + 1;
    this.rowsToSkip = Math.min(MOST_SKIPPED_ROWS, this.fastPathMisses >> 2);
    return writer.builder.isFull || (lines !== undefined && lines.offset >= stopOffset);
  }

  private readRow(isCalm: boolean): void {
    const { cursor, writer, plan } = this;
    const { row } = cursor;
    const { layout } = plan;
    const afterBlank = row.line > this.nextLine && !layout.isRecords;
    const nextLine = cursor.lines?.line ?? row.line + 1;
    if (isCalm && !afterBlank && writer.tryWrite(this.joined(row))) {
      this.nextLine = nextLine;
      return;
    }
    if (layout.isRecords) {
      this.nextLine = nextLine;
      this.writeData(row, undefined);
      return;
    }
    const sample = currentRow(cursor, writer.cells, layout.dialect, afterBlank);
    if (!sample) return;
    this.nextLine = nextLine;
    this.odd.add(row, sample);
  }

  private joined(row: Row): Row {
    return this.plan.joined ? joinCells(row, this.plan.joined, this.writer.cells) : row;
  }

  private writeData(row: Row, sample: SampleRow | undefined): void {
    const { writer } = this;
    const { cellLimit = Infinity, dialect } = this.plan.layout;
    const fault =
      sample && sample.extent > cellLimit ? tooManyCells(sample, cellLimit) : writer.write(this.joined(row));
    if (fault) {
      const shown = sample ?? currentRow(this.cursor, writer.cells, dialect, false);
      this.options.onBadRow({ ...fault, line: row.line, text: shown && textOf(shown) });
    } else if (writer.isShort(row.count)) count(writer.evidence.shortRows, row.line);
  }
}

function tooManyCells({ extent, cells }: SampleRow, limit: number): Fault {
  return {
    value: cells[extent - 1],
    problem: `has no column: the row has ${counted(extent, "cell")}, and the header has ${limit}`,
    fix: "Put quotes around cells that hold the separator, or name the column.",
  };
}
