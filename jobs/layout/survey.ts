// Finds the tables of a text or a sheet. The model labels a window of lines at a time; between windows, the rows of a
// long table are only sifted.

import { type Finding, UserError } from "../../table/errors.ts";
import type { GridPart, Position } from "../formats/format.ts";
import { publishedLayout } from "../formats/toa5.ts";
import type { ReadOptions } from "../options.ts";
import { type Block, LAST_ROWS } from "./blocks.ts";
import { doubtOf } from "./doubt.ts";
import { Given } from "./given.ts";
import type { Survey } from "./layout.ts";
import { type Line, Look } from "./line.ts";
import { LineSource } from "./line-source.ts";
import { Lattice, STATES, type Step, type Surcharge } from "./path.ts";
import { gridSurcharge } from "./plain-grid.ts";
import { addPrecedent, Replay, stepsByPrecedent, upToLastRow } from "./precedents.ts";
import { shapeOf } from "./shapes.ts";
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

function isHeaderAlone(lines: readonly Line[]): boolean {
  return lines.length === 1 && !/(?:^|[,;\t ])[+-]?\d|[:=]/.test(lines[0].text);
}

class Surveyor {
  private readonly source: LineSource;
  private readonly given: Given;
  /** A part that begins with a single table is taken to hold no more. */
  private readonly mayGuess: boolean;
  private readonly tables: Tables;
  private readonly replay: Replay;
  private readonly doubts: Finding[] = [];
  /** The lines that have no role yet. */
  private pending: Line[];
  private lastStep?: Step;

  constructor(source: LineSource, options: ReadOptions, mayGuess: boolean, first: Line[]) {
    this.source = source;
    this.given = new Given(options);
    this.mayGuess = mayGuess;
    this.tables = new Tables(options);
    this.replay = new Replay(source.dialect);
    this.pending = first;
  }

  async run(plainUntil?: Position): Promise<Survey | undefined> {
    const { source, tables, mayGuess } = this;
    await this.settleWindow(mayGuess ? FIRST_WINDOW.guess : FIRST_WINDOW.whole);
    const guess = mayGuess && !source.isDone ? this.loneBlock?.guess : undefined;
    if (mayGuess && !guess && !this.isDone) return undefined;
    while (!guess && !this.isDone) {
      // With no table open, there are no rows to pass over, so the model must see the next lines too.
      if (this.pending.length === 0 && tables.open) await this.skim(tables.open, this.loneBlock && plainUntil);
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

  /** The open block, if it is the first and may go on to the end as it is. */
  private get loneBlock(): Block | undefined {
    const { open, count } = this.tables;
    const isAlone = count === 0 && this.pending.length === 0 && !open?.shape.kinds && this.nextBound === Infinity;
    return isAlone ? open : undefined;
  }

  private get nextBound(): number {
    return this.given.nextBound(this.lastStep?.line.start.line ?? 0);
  }

  /** Labels a window, which grows until it ends within a table, and hands on the steps that are sure. */
  private async settleWindow(firstSize: number): Promise<void> {
    const { source, given, mayGuess, lastStep, tables } = this;
    const context = tables.open?.lastRows ?? [];
    const isFree = given.bounds.length === 0;
    const setting =
      isFree && !lastStep && !source.isGrowing && JSON.stringify([mayGuess, source.dialect, given.options]);
    for (let size = firstSize; ; size *= 3) {
      this.pending = this.pending.concat(await source.read(size - this.pending.length));
      const { isDone } = source;
      const known = setting
        ? stepsByPrecedent(setting, this.pending, isDone)
        : isFree && lastStep && this.replay.after(lastStep, this.pending, isDone);
      if (known === "longer" && size < LARGE_WINDOW) continue;
      if (Array.isArray(known)) return this.take(known);

      const lines = [...context, ...this.pending];
      if (lines.length === 0) return;
      const lattice = new Lattice(lines, source.dialect, given, isDone, tables.open);
      let [steps, surcharge] = this.label(lattice, false);
      let end = isDone ? steps.length : this.sureEnd(steps, size);
      // In a file that is still being written, the table may be yet to come.
      const hasNoTable = tables.count === 0 && !source.isGrowing && steps.every(({ shape }) => !shape);
      if (isDone ? hasNoTable : end <= context.length && size >= LARGEST_WINDOW) {
        [steps, surcharge] = this.label(lattice, true);
        if (!isDone) end = Math.max(context.length + 1, steps.length - UNSETTLED_LINES);
      }
      if (mayGuess && end === 0 && size * 3 >= LARGE_WINDOW) return;
      if (end <= context.length && !isDone) continue;

      const sure = steps.slice(0, end);
      const doubt = this.doubts.length < 3 && doubtOf(lattice, surcharge, sure);
      if (doubt) this.doubts.push(doubt);
      else if (setting && end === lines.length) addPrecedent(setting, sure, isDone);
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
    if (isSettled) return steps.length;
    return size < LARGE_WINDOW ? 0 : upToLastRow(steps.slice(0, -UNSETTLED_LINES)).length;
  }

  /** Hands on the steps of the first pending lines. */
  private take(steps: readonly Step[]): void {
    for (const step of steps) this.tables.take(step);
    this.lastStep = steps.at(-1) ?? this.lastStep;
    this.pending = this.pending.slice(steps.length);
  }

  /** With `isForced`, the lines must hold a table, if only of keys and values. */
  private label(lattice: Lattice, isForced: boolean): [Step[], Surcharge] {
    const { source, given } = this;
    const { lines } = lattice;
    const { open } = this.tables;
    const mayHaveHeader = given.options.headerRow !== "none";
    const isNames = mayHaveHeader && isHeaderAlone(lines);
    const isWhole = source.isDone && !source.isGrowing;
    const isEnough = isWhole || lines.length >= FIRST_WINDOW.whole;
    const isTop = mayHaveHeader && !this.lastStep && given.bounds.length === 0;
    const ofGrid = isTop ? gridSurcharge(lines, source.dialect, isEnough) : undefined;
    const surcharge: Surcharge = (index, state, shape) => {
      const { role } = STATES[state];
      if (open && index < open.lastRows.length)
        return state === (open.header.length ? "row" : "bareRow") ? 0 : Infinity;
      if (!given.allows(lines[index].start.line, role, state)) return Infinity;
      // Settings have rows below them, so a last line is rather the only row.
      const isLoneSetting = role === "setting" && index === lines.length - 1 && (isWhole || ofGrid !== undefined);
      // Beside one column of words, nothing else tells a Markdown fence from a cell.
      if (lines[index].text.startsWith("```")) return role === "note" ? 0 : 2 * FORCE;
      const isAgainstForce = isNames ? state !== "names" : isLoneSetting || (isForced && role === "note");
      return (isAgainstForce ? FORCE : 0) + (ofGrid?.(index, state, shape) ?? 0);
    };
    const steps = lattice.cheapest(surcharge);
    if (steps) return [steps, surcharge];
    throw new UserError({
      line: given.bounds[0],
      problem: "No table fits the lines that the read options give",
      fix: "Check read.headerRow, read.unitsRow, read.lines and read.roles. Units and settings need names beside them, and a summary needs rows above it.",
    });
  }

  /** Passes over the rows of a block, up to the next line that needs the model. */
  private async skim({ sieve, spans, totals, shape }: Block, plainUntil?: Position): Promise<void> {
    const { dialect, looks, first } = shape;
    const span = spans[spans.length - 1];
    // Rows that the reader has found plain need no second look, but those that begin with words may be summaries.
    const isAhead = plainUntil && plainUntil.offset > span.end.offset;
    const from = isAhead && looks[first] !== Look.WORD ? plainUntil : span.end;
    if (dialect && (dialect !== this.source.dialect || from !== span.end)) await this.source.moveTo(from, dialect);
    totals.rowCount += from.line - span.end.line;
    [this.pending, span.end] = await this.source.skim(sieve, this.nextBound - 1, totals);
  }
}

/** Records have their names with them, and every one is a row. */
function surveyOfRecords(lines: readonly Line[], names: readonly string[]): Survey {
  const start = { line: 1, offset: 0 };
  const { looks } = shapeOf(lines, undefined);
  const pattern = { looks, usualCount: 0, keyPosition: -1, headerKeys: [], noteStyles: [] };
  const surroundings = { columnProperties: [], pairs: [], footer: [], findings: [], headerLabels: [] };
  const layout = { start, spans: [{ start }], names: [...names], isRecords: true, ...pattern, ...surroundings };
  return { layouts: lines.length + names.length > 0 ? [layout] : [], main: 0, lines: [] };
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
    if (source.cursor.names) return surveyOfRecords(first, source.cursor.names);
    const delimiter = SEPARATOR_LINE.exec(first[0]?.text ?? "")?.[1];
    if (delimiter) first.shift();
    const options = { delimiter, ...(first[0] && publishedLayout(first[0].text, first[0].start.line)), ...given };
    const survey = await new Surveyor(source, options, mayGuess, first).run(plainUntil);
    const [main, line] = [survey?.layouts[survey.main], given.headerRow];
    if (typeof line !== "number" || !main || main.headerLine === line || source.isGrowing) return survey;
    const fix = "Count lines from 1, blank ones too, or leave read.headerRow out.";
    throw new UserError({ line, problem: "The line that read.headerRow names is blank, or past the end", fix });
  } finally {
    await source.cursor.close();
  }
}
