// Finds the tables of a text or a sheet. The model labels a window of lines at a time; between windows, the rows of a
// long table are only sifted.

import { type Finding, UserError } from "../../table/errors.ts";
import type { Dialect } from "../formats/delimited/tokenizer.ts";
import type { GridPart, Position } from "../formats/format.ts";
import { publishedLayout } from "../formats/toa5.ts";
import type { ReadOptions } from "../options.ts";
import { type Block, LAST_ROWS } from "./blocks.ts";
import { dialectsOf } from "./dialects.ts";
import { doubtOf } from "./doubt.ts";
import { Given } from "./given.ts";
import type { Layout, Survey } from "./layout.ts";
import { type Line, Look } from "./line.ts";
import { LineSource } from "./line-source.ts";
import { Lattice, STATES, type Step, type Surcharge } from "./path.ts";
import { gridSurcharge } from "./plain-grid.ts";
import { addPrecedent, stepsByPrecedent } from "./precedents.ts";
import { Replay } from "./replay.ts";
import { innerLines, proposeShapes, shapeOf } from "./shapes.ts";
import { isRowLabel } from "./sieve.ts";
import { Tables } from "./tables.ts";

/** How many lines a window has at first: for a guess, for a whole survey, and at a line that the sieve has stopped at. */
const FIRST_WINDOW = { guess: 12, whole: 400, further: 48 };
/** A window grows until it ends in the rows of one table. From this size on, it is cut at an earlier row instead. */
const LARGE_WINDOW = 2_000;
/** So many lines are a table, whatever they look like. */
const LARGEST_WINDOW = 10_000;
/** The last lines of a window wait for the next, which shows what follows them. */
const UNSETTLED_LINES = 50;
/** What a note costs where the lines must hold a table. */
export const FORCE = 20;
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*$/i;

/** Some lines with the tables that they may hold. They begin with the last rows of `carried`. */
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
  return new Lattice(lines, starting, innerLines(lines, dialect, new Given(options).bounds), isLast, carried?.totals);
}

function isHeaderAlone(lines: readonly Line[]): boolean {
  return lines.length === 1 && !/(?:^|[,;\t ])[+-]?\d|[:=]/.test(lines[0].text);
}

class Surveyor {
  private readonly source: LineSource;
  private readonly options: ReadOptions;
  /** A part that begins with a single table is taken to hold no more. */
  private readonly mayGuess: boolean;
  private readonly given: Given;
  private readonly tables: Tables;
  private readonly replay: Replay;
  private readonly doubts: Finding[] = [];
  /** The lines that have no role yet. */
  private pending: Line[];
  private lastStep?: Step;

  constructor(source: LineSource, options: ReadOptions, mayGuess: boolean, first: Line[]) {
    this.source = source;
    this.options = options;
    this.mayGuess = mayGuess;
    this.pending = first;
    this.replay = new Replay(source.dialect);
    this.given = new Given(options);
    this.tables = new Tables(options);
  }

  async run(plainUntil?: Position): Promise<Survey | undefined> {
    const { source, tables, mayGuess } = this;
    await this.settleWindow(mayGuess ? FIRST_WINDOW.guess : FIRST_WINDOW.whole);
    const guess = mayGuess && !source.isDone ? this.guess() : undefined;
    if (mayGuess && !guess && !this.isDone) return undefined;
    while (!guess && !this.isDone) {
      // With no table open, there are no rows to pass over, so the model must see the next lines too.
      if (this.pending.length === 0 && tables.open) await this.skim(tables.open, this.isAlone ? plainUntil : undefined);
      if (!this.isDone) await this.settleWindow(FIRST_WINDOW.further);
    }
    const survey = tables.finish(this.given.lastLine === Infinity);
    const main = survey.layouts[survey.main];
    // Keys and values are all that a file has while its table is yet to be written.
    const isPreamble = main?.names.length === 0 && main.looks[0] === Look.WORD && main.looks.length < 3 && !guess;
    if (source.isGrowing && isPreamble && survey.layouts.length === 1) return { layouts: [], main: 0, lines: [] };
    if (main) Object.assign(main, { guess, findings: [...this.doubts, ...main.findings] });
    return survey;
  }

  private get isDone(): boolean {
    return this.source.isDone && this.pending.length === 0;
  }

  /** Whether the open table is the first, and may go on to the end as it is. */
  private get isAlone(): boolean {
    return this.tables.count === 0 && !this.tables.open?.shape.kinds && this.nextBound() === Infinity;
  }

  private guess(): Layout["guess"] {
    if (!this.tables.open || !this.isAlone || this.pending.length > 0) return undefined;
    const {
      header,
      firstRows,
      shape: { dialect },
    } = this.tables.open;
    const { first, used, valueColumns } = shapeOf(firstRows, dialect);
    const [head, ...rows] = [header[0]?.line ?? firstRows[0], ...firstRows].map((line) => line.cells(dialect));
    const labelStyles = [...new Set(rows.map(({ styles }) => styles[first]))];
    // Any line fits columns of words, so the reader would not see where a long preamble ends. Words may be one if they
    // have no header that stands out, or are keys with mixed values.
    const hasNoHeader = header.length === 0 || isRowLabel(head.texts[first] ?? "", labelStyles, () => false);
    const arePairs = used === 2 && rows.some(({ values }) => values > 0);
    return valueColumns === 0 && (hasNoHeader || arePairs) ? undefined : { labelStyles };
  }

  /** The next line that the options say something new of. */
  private nextBound(): number {
    const line = this.lastStep?.line.start.line ?? 0;
    return (
      this.given.bounds.find((bound) => bound > line + 1 || (bound > line && this.given.roleOf(bound))) ?? Infinity
    );
  }

  /** Labels a window, which grows until it ends within a table, and hands on the steps that are sure. */
  private async settleWindow(firstSize: number): Promise<void> {
    const { source, given, mayGuess } = this;
    const { open } = this.tables;
    const context = [...(open?.lastRows ?? [])];
    const hasPrecedents = !this.lastStep && !source.isGrowing && given.bounds.length === 0;
    const setting = hasPrecedents ? JSON.stringify([mayGuess, source.dialect, this.options]) : undefined;
    for (let size = firstSize; ; size *= 3) {
      this.pending = this.pending.concat(await source.read(size - this.pending.length));
      const known = setting ? stepsByPrecedent(setting, this.pending, source.isDone) : this.replayed(size);
      if (known === "longer") continue;
      if (known) return this.take(known);

      const lines = [...context, ...this.pending];
      if (lines.length === 0) return;
      const lattice = latticeOf(lines, source.dialect, this.options, this.source.isDone, open);
      let [steps, surcharge] = this.label(lattice, false);
      let end = this.sureEnd(steps, size);
      // In a file that is still being written, the table may be yet to come.
      const hasNoTable = this.tables.count === 0 && !source.isGrowing && steps.every(({ shape }) => !shape);
      if (this.source.isDone ? hasNoTable : end <= context.length && size >= LARGEST_WINDOW) {
        [steps, surcharge] = this.label(lattice, true);
        end = this.source.isDone ? steps.length : Math.max(context.length + 1, steps.length - UNSETTLED_LINES);
      }
      if (mayGuess && end === 0 && size * 3 >= LARGE_WINDOW) return;
      if (end <= context.length && !this.source.isDone) continue;

      const sure = steps.slice(0, end);
      const doubt = this.doubts.length < 3 && doubtOf(lattice, surcharge, sure);
      if (doubt) this.doubts.push(doubt);
      else if (setting && end === lines.length) addPrecedent(setting, sure, this.source.isDone);
      this.replay.learn(sure);
      return this.take(sure.slice(context.length));
    }
  }

  /** How many of a window's steps the lines below it could not change. */
  private sureEnd(steps: readonly Step[], size: number): number {
    // Keys and values are as often a long preamble, which only what follows it shows.
    const isList = ({ shape }: Step): boolean =>
      !this.mayGuess && size < LARGE_WINDOW && shape?.looks[shape.first] === Look.WORD && shape.used < 4;
    const isSettled = steps
      .slice(-LAST_ROWS)
      .every((step, at) => step.role === "row" && (at === 0 || !step.isStart) && !isList(step));
    if (this.source.isDone || isSettled) return steps.length;
    return size < LARGE_WINDOW ? 0 : steps.slice(0, -UNSETTLED_LINES).findLastIndex(({ role }) => role === "row") + 1;
  }

  private replayed(size: number): Step[] | "longer" | undefined {
    if (!this.lastStep || this.given.bounds.length > 0) return undefined;
    // The model sees the part's last lines, which may be summaries.
    const lines = this.source.isDone ? this.pending.slice(0, -LAST_ROWS) : this.pending;
    return this.replay.after(this.lastStep, lines, !this.source.isDone && size < LARGE_WINDOW);
  }

  /** Hands on the steps of the first pending lines. */
  private take(steps: readonly Step[]): void {
    for (const step of steps) this.tables.take(step);
    this.lastStep = steps.at(-1) ?? this.lastStep;
    this.pending = this.pending.slice(steps.length);
  }

  /** With `isForced`, the lines must hold a table, if only of keys and values. */
  private label(lattice: Lattice, isForced: boolean): [Step[], Surcharge] {
    const { lines } = lattice;
    const { open } = this.tables;
    const mayHaveHeader = this.options.headerRow !== "none";
    const isNames = mayHaveHeader && isHeaderAlone(lines);
    const isEnough = (this.source.isDone && !this.source.isGrowing) || lines.length >= FIRST_WINDOW.whole;
    const isTop = mayHaveHeader && !this.lastStep && this.given.bounds.length === 0;
    const ofGrid = isTop ? gridSurcharge(lines, this.source.dialect, isEnough) : undefined;
    const surcharge: Surcharge = (index, state, shape) => {
      if (open && index < open.lastRows.length)
        return state === (open.header.length ? "row" : "bareRow") ? 0 : Infinity;
      if (!this.given.allows(lines[index].start.line, state)) return Infinity;
      const isAgainstForce = isNames ? state !== "names" : isForced && STATES[state].role === "note";
      return (isAgainstForce ? FORCE : 0) + (ofGrid?.(index, state, shape) ?? 0);
    };
    const steps = lattice.cheapest(surcharge);
    if (steps) return [steps, surcharge];
    throw new UserError({
      line: this.given.bounds[0],
      problem: "No table fits the lines that the read options give",
      fix: "Check read.headerRow, read.unitsRow, read.lines and read.roles. Units and settings need names beside them, and a summary needs rows above it.",
    });
  }

  /** Passes over the rows of a block, up to the next line that needs the model. */
  private async skim(block: Block, plainUntil: Position | undefined): Promise<void> {
    const { source } = this;
    const { sieve, spans, totals, shape } = block;
    const span = spans[spans.length - 1];
    const from = sieve.heldCount === 0 && plainUntil && plainUntil.offset > span.end.offset ? plainUntil : span.end;
    if (shape.dialect && (shape.dialect !== source.dialect || from !== span.end))
      await source.moveTo(from, shape.dialect);
    totals.rowCount += from.line - span.end.line;
    [this.pending, span.end] = await source.skim(sieve, this.nextBound() - 1, totals);
  }
}

function recordsLayout(lines: readonly Line[], names: readonly string[]): Layout {
  const start = { line: 1, offset: 0 };
  const { looks } = shapeOf(lines, undefined);
  const pattern = { looks, usualCount: 0, keyPosition: -1, headerKeys: [], noteStyles: [] };
  const surroundings = { columnProperties: [], pairs: [], footer: [], findings: [], headerLabels: [] };
  return { start, spans: [{ start }], names: [...names], isRecords: true, ...pattern, ...surroundings };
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
  const source = await LineSource.open(grid, given);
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
    const survey = await new Surveyor(source, options, mayGuess, first).run(plainUntil);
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
