// Finds the tables of a text or a sheet. The model labels a window of lines at a time; between windows, the rows of a
// long table are only sifted.

import { type Finding, UserError } from "../../table/errors.ts";
import type { Dialect } from "../formats/delimited/tokenizer.ts";
import type { GridPart, Position } from "../formats/format.ts";
import { publishedLayout } from "../formats/toa5.ts";
import type { ReadOptions } from "../options.ts";
import { CellReader } from "../values/cell-reader.ts";
import { type Block, BlockCutter } from "./blocks.ts";
import { dialectsOf } from "./dialects.ts";
import { doubtOf } from "./doubt.ts";
import { Given } from "./given.ts";
import type { Layout, Survey } from "./layout.ts";
import { type Line, Look } from "./line.ts";
import { LineSource } from "./line-source.ts";
import { Lattice, STATES, type Step, type Surcharge } from "./path.ts";
import { gridSurcharge } from "./plain-grid.ts";
import { addPrecedent, precedentsFor, stepsBy } from "./precedents.ts";
import { Replay } from "./replay.ts";
import { innerLines, proposeShapes, shapeOf } from "./shapes.ts";
import { isPlainRow, kindOf, lineStyleOf, sift } from "./sieve.ts";
import { Tables } from "./tables.ts";
import { Totals } from "./totals.ts";

/** How many lines a window has at first: for a guess, for a whole survey, and at a line that the sieve has stopped at. */
const FIRST_WINDOW = { guess: 12, whole: 400, further: 48 };
/** A window grows until it ends in this many rows of one table. */
const SETTLING_ROWS = 8;
/** From this size on, a window is cut at an earlier row instead. */
const LARGE_WINDOW = 2_000;
/** So many lines are a table, whatever they look like. */
const LARGEST_WINDOW = 10_000;
/** After the model has labelled this many lines, lines like those are labelled as they were. */
const LINES_BEFORE_REPLAY = 3_000;
/** The last lines of a window wait for the next, which shows what follows them. */
const UNSETTLED_LINES = 50;
/** What a note costs where the lines must hold a table. */
export const FORCE = 20;
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*$/i;

/** Some lines with the tables that they may hold. The first `carried` are rows of a known table of `dialect`. */
export function latticeOf(
  lines: Line[],
  dialect: Dialect | undefined,
  options: ReadOptions,
  isLast: boolean,
  carried?: Block,
): Lattice {
  // A blank line after every line is only a doubled line end, and parts nothing.
  if (lines.length > 3 && lines.every((line, at) => at === 0 || line.afterBlank))
    for (const line of lines) line.afterBlank = false;
  const dialects = dialect ? dialectsOf(lines, dialect, options.delimiter) : [undefined];
  const starting = proposeShapes(lines, dialects, options.headerRow !== undefined || options.roles !== undefined);
  if (carried) starting[0] = new Set([carried.shape]);
  const lattice = new Lattice(lines, starting, innerLines(lines, dialect, new Given(options).bounds), isLast);
  lattice.isCarried = carried !== undefined;
  return lattice;
}

function isHeaderAlone(lines: readonly Line[]): boolean {
  return lines.length === 1 && !/(?:^|[,;\t ])[+-]?\d|[:=]/.test(lines[0].text);
}

class Surveyor {
  private readonly source: LineSource;
  private readonly options: ReadOptions;
  private readonly given: Given;
  private readonly tables: Tables;
  private readonly cutter: BlockCutter;
  private readonly doubts: Finding[] = [];
  /** The lines that have no role yet. */
  private pending: Line[];
  /** The last rows of the table that these lines may continue. */
  private context: Line[] = [];
  private readonly replay: Replay;
  private labelledCount = 0;
  /** The steps that were handed on last. */
  private taken: readonly Step[] = [];

  constructor(source: LineSource, options: ReadOptions, first: Line[]) {
    this.source = source;
    this.options = options;
    this.pending = first;
    this.replay = new Replay(source.dialect);
    this.given = new Given(options);
    this.tables = new Tables(options);
    this.cutter = new BlockCutter((block) => this.tables.add(block));
  }

  /** With `mayGuess`, a part that begins with a single table is taken to hold no more. */
  async run(mayGuess: boolean, plainUntil?: Position): Promise<Survey | undefined> {
    const { source, cutter } = this;
    let guess: Layout["guess"];
    for (let size = mayGuess ? FIRST_WINDOW.guess : FIRST_WINDOW.whole; ; size = FIRST_WINDOW.further) {
      if (this.taken.length === 0) await this.settleFirstWindow(size, mayGuess);
      else if (!(await this.replayed())) await this.settleWindow(size, mayGuess);
      const block = cutter.current;
      const isAlone = this.tables.count === 0 && !block?.shape.kinds && this.nextBound() === Infinity;
      if (mayGuess && (this.pending.length > 0 || !(isAlone || this.isDone))) return undefined;
      if (this.pending.length > 0) continue;
      if (this.isDone) break;
      // With no table open, there are no rows to guess from or to pass over, so the model must see the next lines too.
      if (!block?.isOpen) {
        if (mayGuess) return undefined;
        continue;
      }
      if (mayGuess) {
        guess = {
          labelStyles: [
            ...new Set(block.firstRows.map((row) => row.cells(block.shape.dialect).styles[block.shape.first])),
          ],
        };
        break;
      }
      await this.skim(block, isAlone ? plainUntil : undefined);
      if (this.pending.length === 0) break;
    }
    const reachesEnd =
      cutter.current?.isOpen === true && (guess !== undefined || source.isDone) && this.given.lastLine === Infinity;
    cutter.close();
    const { headerRow } = this.options;
    const survey = this.tables.finish(cutter.outside, reachesEnd, headerRow === "none" ? undefined : headerRow);
    const main = survey.layouts[survey.main];
    // Keys and values are all that a file has while its table is yet to be written.
    const isPreamble = main?.names.length === 0 && main.looks[0] === Look.WORD && main.looks.length < 3 && !guess;
    if (source.isGrowing && isPreamble && survey.layouts.length === 1) return { layouts: [], main: 0, lines: [] };
    if (main) Object.assign(main, { guess, findings: [...this.doubts, ...main.findings] });
    return survey;
  }

  private get isDone(): boolean {
    return this.source.isDone || (this.source.cursor.row.line ?? 0) > this.given.lastLine;
  }

  /** The next line that the options say something new of. */
  private nextBound(): number {
    const line = this.context.at(-1)?.start.line ?? 0;
    return (
      this.given.bounds.find((bound) => bound > line + 1 || (bound > line && this.given.roleOf(bound))) ?? Infinity
    );
  }

  /** Labels the first lines as those of an earlier file that began alike, or else by the model. */
  private async settleFirstWindow(firstSize: number, mayGuess: boolean): Promise<void> {
    const { source, given } = this;
    if (source.isGrowing || given.bounds.length > 0) return this.settleWindow(firstSize, mayGuess);
    const setting = JSON.stringify([mayGuess, source.dialect, this.options]);
    // The window grows as it would for the model, which takes over where no precedent is left.
    for (let size = firstSize; ; size *= 3) {
      if (!this.isDone && this.pending.length < size)
        this.pending = this.pending.concat(await source.read(size - this.pending.length));
      const { pending, isDone } = this;
      let mayGrow = false;
      for (const like of precedentsFor(setting, pending, source.dialect)) {
        if (like.lines.length === pending.length && like.isWhole === isDone)
          return this.take(stepsBy(like, this.pending.splice(0), source.dialect), 0);
        mayGrow ||= !isDone && like.lines.length > pending.length;
      }
      if (mayGrow) continue;
      await this.settleWindow(size, mayGuess);
      if (this.doubts.length === 0 && this.pending.length === 0)
        addPrecedent(setting, this.taken, source.dialect, this.isDone);
      return;
    }
  }

  /** Labels a window, which grows until it ends within a table, and hands on the steps that are sure. */
  private async settleWindow(firstSize: number, mayGuess: boolean): Promise<void> {
    const { context, cutter, given } = this;
    for (let size = firstSize; ; size *= 3) {
      if (!this.isDone && this.pending.length < size)
        this.pending = this.pending.concat(await this.source.read(size - this.pending.length));
      const lines = [...context, ...this.pending.filter(({ start }) => start.line <= given.lastLine)];
      if (lines.length === 0) return void this.pending.splice(0);
      const lattice = latticeOf(lines, this.source.dialect, this.options, this.isDone, cutter.current);
      let surcharge = this.surchargeOf(lines, false);
      let steps = this.label(lattice, surcharge);
      const isRow = ({ state }: Step): boolean => STATES[state].role === "row";
      const tail = steps.slice(-SETTLING_ROWS);
      // Keys and values are as often a long preamble, which only what follows it shows.
      const isList = ({ shape }: Step): boolean =>
        !mayGuess && shape?.looks[shape.first] === Look.WORD && shape.used < 4;
      const isSettled = tail.every(
        (step, at) => isRow(step) && (at === 0 || !step.isStart) && (size >= LARGE_WINDOW || !isList(step)),
      );
      let end =
        this.isDone || isSettled
          ? steps.length
          : size < LARGE_WINDOW
            ? 0
            : steps.slice(0, -UNSETTLED_LINES).findLastIndex(isRow) + 1;
      // In a file that is still being written, the table may be yet to come.
      const mayWait = this.source.isGrowing && !isHeaderAlone(lines);
      const hasNoTable = this.tables.count === 0 && !mayWait && steps.every(({ shape }) => !shape);
      if (this.isDone ? hasNoTable : end <= context.length && size >= LARGEST_WINDOW) {
        surcharge = this.surchargeOf(lines, true);
        [steps, end] = [this.label(lattice, surcharge), steps.length];
      }
      if (mayGuess && end === 0 && size * 3 >= LARGE_WINDOW) return;
      if (end <= context.length && !this.isDone) continue;

      const doubt = this.doubts.length < 3 && doubtOf(lattice, surcharge, steps.slice(0, end));
      if (doubt) this.doubts.push(doubt);
      this.replay.learn(steps.slice(0, end));
      this.labelledCount += end;
      this.take(steps.slice(0, end), context.length);
      this.pending = lines.slice(end);
      return;
    }
  }

  private async replayed(): Promise<boolean> {
    const { context } = this;
    const lastStep = this.taken.at(-1);
    if (this.labelledCount < LINES_BEFORE_REPLAY || !lastStep || this.given.bounds.length > 0) return false;
    if (!this.isDone)
      this.pending = this.pending.concat(await this.source.read(FIRST_WINDOW.whole - this.pending.length));
    // The model sees the part's last lines, which may be summaries.
    const steps = this.replay.after(lastStep, this.pending.slice(0, -SETTLING_ROWS));
    if (steps.length === 0) return false;
    this.take([...context.map((line) => ({ ...lastStep, line, isStart: false })), ...steps], context.length);
    this.pending = this.pending.slice(steps.length);
    return true;
  }

  /** Hands on the steps after the first `known`. */
  private take(steps: readonly Step[], known: number): void {
    const { cutter } = this;
    for (const step of steps.slice(known)) cutter.add(step);
    this.taken = steps;
    this.context = cutter.current?.isOpen ? this.lastRows(cutter.current, steps) : [];
  }

  /** The rows that end these steps. The sums of all are needed, to know a total when it comes. */
  private lastRows({ shape }: Block, steps: readonly Step[]): Line[] {
    const start = Math.max(
      0,
      steps.findLastIndex((step) => step.isStart),
    );
    const rows = steps
      .slice(start)
      .filter(({ state }) => STATES[state].role === "row")
      .map(({ line }) => line);
    const [earlier, last] = [rows.slice(0, -SETTLING_ROWS), rows.slice(-SETTLING_ROWS)];
    const totals = new Totals();
    for (const row of earlier) totals.addRow(row.cells(shape.dialect));
    for (const row of [...earlier, ...last.slice(0, 2)]) if (row.passed) totals.addAll(row.passed);
    last[0].passed = undefined;
    if (last[1]) last[1].passed = totals;
    return last;
  }

  /** With `isForced`, the lines must hold a table: of keys and values, say, or a header alone. */
  private surchargeOf(lines: readonly Line[], isForced: boolean): Surcharge {
    const { given, context } = this;
    const isNames = isHeaderAlone(lines) && this.options.headerRow !== "none";
    const carried = this.cutter.current?.header.length ? "row" : "bareRow";
    const isEnough = (this.isDone && !this.source.isGrowing) || lines.length >= FIRST_WINDOW.whole;
    const isFirstWindow = this.taken.length === 0 && given.bounds.length === 0 && this.options.headerRow !== "none";
    const ofGrid = isFirstWindow ? gridSurcharge(lines, this.source.dialect, isEnough) : undefined;
    return (index, state, shape) => {
      if (index < context.length) return state === carried ? 0 : Infinity;
      if (!given.allows(lines[index].start.line, state)) return Infinity;
      const isAgainstForce = isForced && (isNames ? state !== "names" : STATES[state].role === "note");
      return (isAgainstForce ? FORCE : 0) + (ofGrid?.(index, state, shape) ?? 0);
    };
  }

  private label(lattice: Lattice, surcharge: Surcharge): Step[] {
    const steps = lattice.cheapest(surcharge);
    if (steps) return steps;
    throw new UserError({
      line: this.given.bounds[0],
      problem: "No table fits the lines that the read options give",
      fix: "Check read.headerRow, read.unitsRow, read.lines and read.roles. Units and settings need names beside them, and a summary needs rows above it.",
    });
  }

  /** Passes over the rows of a block, up to the next line that needs the model. */
  private async skim(block: Block, plainUntil: Position | undefined): Promise<void> {
    const { source } = this;
    const { dialect, kinds } = block.shape;
    const { end } = this.context[this.context.length - 1];
    const patterns = new Map([...block.rows].map(([kind, rows]) => [kind, block.patternOf(rows)]));
    const pattern = patterns.get("");
    const roleOf = (line: Line): string | undefined => {
      const cells = line.cells(dialect);
      const own = kinds ? patterns.get(kindOf(cells, kinds.byIndent)) : pattern;
      const role = own && sift(cells, own, line.afterBlank);
      // Where rows begin with words, the lines above a header that comes again may be summaries.
      if (role === "names" && !isPlain) return undefined;
      return role ?? (!line.afterBlank && block.oddRowStyles.has(lineStyleOf(cells)) ? "row" : undefined);
    };
    const isPlain =
      pattern && pattern.looks[block.shape.first] !== Look.WORD
        ? (cells: Parameters<typeof isPlainRow>[0], afterBlank: boolean): boolean =>
            isPlainRow(cells, pattern, afterBlank)
        : undefined;
    const from = isPlain && plainUntil && plainUntil.offset > end.offset ? plainUntil : end;
    if (dialect && (dialect !== source.dialect || from !== end)) await source.moveTo(from, dialect);
    const { lines, passed, end: rowsEnd } = await source.skim(isPlain, roleOf, this.nextBound() - 1);
    block.extend(passed.rowCount + from.line - end.line, rowsEnd);
    if (lines[0]) lines[0].passed = passed;
    this.pending = lines;
  }
}

function recordsLayout(lines: readonly Line[], names: readonly string[]): Layout {
  const start = { line: 1, offset: 0 };
  const nothing = {
    columnProperties: [],
    pairs: [],
    footer: [],
    findings: [],
    headerKeys: [],
    headerLabels: [],
    noteStyles: [],
  };
  const { looks } = shapeOf(lines, undefined);
  return {
    start,
    spans: [{ start }],
    names: [...names],
    looks,
    isRecords: true,
    usualCount: 0,
    keyPosition: -1,
    ...nothing,
  };
}

/**
 * Finds the tables of a part. With `mayGuess` only its first lines are read, and the result is one layout that is a
 * guess, or undefined if they show that it takes more. `plainUntil` is how far such a guess has been found to hold.
 */
export async function surveyPart(
  grid: GridPart,
  given: ReadOptions,
  mayGuess: boolean,
  plainUntil?: Position,
): Promise<Survey | undefined> {
  const source = await LineSource.open(grid, new CellReader(given), given.delimiter);
  try {
    const first = await source.read(FIRST_WINDOW.guess);
    const { names } = source.cursor;
    if (names)
      return { layouts: first.length + names.length > 0 ? [recordsLayout(first, names)] : [], main: 0, lines: [] };
    const announced = SEPARATOR_LINE.exec(first[0]?.text ?? "")?.[1];
    if (announced) first.shift();
    const options = {
      delimiter: announced,
      ...(first[0] && publishedLayout(first[0].text, first[0].start.line)),
      ...given,
    };
    const survey = await new Surveyor(source, options, first).run(mayGuess, plainUntil);
    const { headerRow } = given;
    if (
      typeof headerRow === "number" &&
      survey?.layouts.length &&
      survey.layouts[survey.main].headerLine !== headerRow &&
      !grid.file?.growing
    ) {
      const fix = "Count lines from 1, blank ones too, or leave read.headerRow out.";
      throw new UserError({
        line: headerRow,
        problem: "The line that read.headerRow names is blank, or past the end",
        fix,
      });
    }
    return survey;
  } finally {
    await source.cursor.close();
  }
}
