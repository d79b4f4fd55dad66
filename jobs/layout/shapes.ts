// The tables that some lines may hold: each run of like lines, under each dialect, proposes one.

import { groupBy } from "../../table/group-by.ts";
import type { Dialect } from "../formats/delimited/tokenizer.ts";
import { columnStretches, type Stretch } from "./aligned.ts";
import { hasWord } from "./lexicon.ts";
import { type Cells, COMMENT_MARK, isValue, type Line, Look } from "./line.ts";
import { fitOf, kindOf } from "./sieve.ts";

/** How many lines above its first rows a table's header may begin. */
const FARTHEST_HEADER = 24;
/** How many shapes may begin at a line. The stronger come first. */
const MOST_SHAPES = 12;
const ROWS_JUDGED = 50;
/** How many lines are judged at each end of a run of like lines. */
const JUDGED_LINES = 4;
const MOST_KINDS = 40;

export interface Shape {
  dialect: Dialect | undefined;
  /** What most cells of each column look like, up to the last that any row fills. */
  looks: number[];
  /** How many cells most rows have, empty ones too. */
  count: number;
  first: number;
  /** How many columns hold anything, and how many hold values. */
  used: number;
  valueColumns: number;
  /** From 0 to 1: how many rows of how many values proposed it, and how far the strongest shape nearby is ahead. */
  strength: number;
  lag: number;
  /** No shape nearby has values to speak of. */
  isUnrivalled?: boolean;
  stretches?: Stretch[];
  /** Where lines of several kinds are mixed, the shape of each. */
  kinds?: { byIndent: boolean; shapes: Map<string, Shape> };
}

/** Of numbers that are as common, the largest. */
function mostCommon(numbers: readonly number[]): number {
  const counts = new Map<number, number>();
  for (const number of numbers) counts.set(number, (counts.get(number) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 0;
}

export function shapeOf(lines: readonly Line[], dialect: Dialect | undefined): Shape {
  const rows = lines.map((line) => line.cells(dialect));
  const looks: number[] = [];
  for (let at = 0, width = Math.max(0, ...rows.map(({ extent }) => extent)); at < width; at++) {
    const counts = [0, 0, 0, 0, 0, 0, 0];
    for (const row of rows) counts[row.looks[at] ?? Look.EMPTY]++;
    const values = counts.slice(Look.NUMBER, Look.NULL_WORD);
    const most = Math.max(...values);
    if (most > 0 && values.reduce((sum, count) => sum + count) >= counts[Look.WORD])
      looks.push(Look.NUMBER + values.indexOf(most));
    else looks.push(counts[Look.WORD] > 0 ? Look.WORD : counts[Look.NULL_WORD] > 0 ? Look.NULL_WORD : Look.EMPTY);
  }
  const used = looks.filter((look) => look !== Look.EMPTY).length;
  const valueColumns = looks.filter(isValue).length;
  const first = looks.length === 0 ? 0 : looks.findIndex((look) => look !== Look.EMPTY);
  const count = dialect ? mostCommon(rows.map(({ texts }) => texts.length)) : looks.length;
  const strength =
    Math.min(1, rows.length / 8) * Math.min(1, valueColumns / 2) * Math.min(1, valueColumns / Math.min(used || 1, 5));
  const stretches = dialect?.delimiter.startsWith(" ") ? columnStretches(lines, dialect, looks.length) : undefined;
  return { dialect, looks, count, first, used, valueColumns, strength, lag: 0, stretches };
}

/** Whether two lines may be rows of one table: as wide, and with values and words in the same places. */
function areAlike(a: Cells, b: Cells, isText: boolean): boolean {
  if (isText && a.texts.length !== b.texts.length) return false;
  let [shared, conflicts] = [0, 0];
  for (let at = 0; at < a.extent && at < b.extent; at++) {
    if (a.looks[at] === Look.EMPTY || b.looks[at] === Look.EMPTY) continue;
    shared++;
    if (isValue(a.looks[at]) ? b.looks[at] === Look.WORD : a.looks[at] === Look.WORD && isValue(b.looks[at]))
      conflicts++;
  }
  const isUnder = a.values === 0 && b.values > 0;
  return !isUnder && conflicts * 4 <= shared && shared * (isText ? 4 : 2) > Math.max(a.filled, b.filled);
}

/** How many values a line begins with, whatever parts them, or 0 if they are less than the share `least` of its words. */
export function valueCountOf({ text }: Line, least = 1): number {
  const words =
    text
      .slice(0, 200)
      .match(/[^\s,;|]+/g)
      ?.slice(0, 12) ?? [];
  const count = words.filter((word) => /^"?[+-]?\.?\d[\d.:/eE+-]*"?$/.test(word)).length;
  return count >= words.length * least ? count : 0;
}

/** Which lines are of values only, three or more in a row, or mostly of values and deep within a run. */
export function valueRuns(lines: readonly Line[], areInner: readonly boolean[]): boolean[] {
  const counts = lines.map((line) => valueCountOf(line));
  const goesOn = (at: number): boolean => counts[at] > 1 && counts[at] === counts[at - 1] && !lines[at].afterBlank;
  return lines.map(
    (line, at) =>
      [at, at + 1, at + 2].some((last) => goesOn(last) && goesOn(last - 1)) ||
      (areInner[at] && valueCountOf(line, 2 / 3) > 2 && !COMMENT_MARK.test(line.text)),
  );
}

/**
 * Which lines lie deep within a run of like lines. Only the ends of a run are judged, so its length changes nothing.
 * The first dialect may be the wrong one, so the lines' shares of digits must agree too, unless some dialect gives
 * both the very same looks. A run also ends at each of `bounds`.
 */
export function innerLines(lines: readonly Line[], dialects: (Dialect | undefined)[], bounds: number[]): boolean[] {
  const digits = lines.map(({ text }) => {
    const head = text.slice(0, 200).replace(/[\s,;"]+/g, "");
    return head.replace(/\D+/g, "").length / head.length;
  });
  const goesOn = lines.map((line, at) => {
    if (at === 0 || line.afterBlank || bounds.includes(line.start.line)) return false;
    const cuts = dialects.map((dialect) => [lines[at - 1].cells(dialect), line.cells(dialect)]);
    const [above, cells] = cuts[0];
    // Statistics may look like the rows above them for more lines than are judged.
    if (cells.values > 0 && hasWord("summary", cells.texts[cells.first])) return false;
    if (cuts.some(([a, b]) => b.values > 0 && b.filled > 1 && a.looks.join() === b.looks.join())) return true;
    return (
      Math.abs(digits[at] - digits[at - 1]) < 0.3 * Math.max(digits[at], digits[at - 1]) &&
      areAlike(above, cells, dialects[0] !== undefined) &&
      (cells.values > 0 || valueCountOf(line, 0.5) === valueCountOf(lines[at - 1], 0.5))
    );
  });
  const isWithin = (at: number): boolean => at >= JUDGED_LINES && at + JUDGED_LINES < lines.length;
  return lines.map(
    (_, at) => isWithin(at) && !goesOn.slice(at - JUDGED_LINES + 1, at + JUDGED_LINES + 1).includes(false),
  );
}

/** Whether a line has all the cells of a table's rows, and values wherever they have. */
export function continuesRows(cells: Cells, { looks, count, first, dialect }: Shape): boolean {
  const { fits, misfits } = fitOf(cells, looks);
  const isAsWide = dialect ? cells.texts.length === count : cells.extent <= count;
  return (
    isAsWide &&
    fits > 0 &&
    misfits === 0 &&
    cells.first === first &&
    (cells.looks[first] === Look.WORD) === (looks[first] === Look.WORD) &&
    !COMMENT_MARK.test(cells.texts[first])
  );
}

/** The shape of lines whose first cell tells their kind, if kinds of different widths take turns. */
function mixedShape(lines: readonly Line[], dialect: Dialect | undefined, byIndent: boolean): Shape | undefined {
  const rows = lines.filter((line) => line.cells(dialect).values > 0 && line.cells(dialect).filled > 1);
  const byKind = groupBy(rows, (line) => kindOf(line.cells(dialect), byIndent));
  const widthOf = (line: Line): number =>
    byIndent || !dialect ? line.cells(dialect).extent : line.cells(dialect).texts.length;
  const shapes = new Map<string, Shape>();
  for (const [kind, own] of byKind) {
    const isEven = own.length > 1 && kind.length < 16 && own.every((line) => widthOf(line) === widthOf(own[0]));
    if (isEven && !/\d[.,:]\d/.test(kind)) shapes.set(kind, shapeOf(own.slice(0, ROWS_JUDGED), dialect));
  }
  const known = rows.filter((line) => shapes.has(kindOf(line.cells(dialect), byIndent)));
  const turns = known.filter(
    (line, at) => at > 0 && widthOf(line) !== widthOf(known[at - 1]) && line.start.line === known[at - 1].end.line,
  );
  if (turns.length < 4 || shapes.size > MOST_KINDS || known.length < shapes.size * 3) return undefined;
  return { kinds: { byIndent, shapes }, ...shapeOf(known.slice(0, ROWS_JUDGED), dialect) };
}

/** Cuts the lines into runs, wherever one does not go on from the line above. */
function runsOf(lines: readonly Line[], goesOn: (at: number) => boolean): [from: number, to: number][] {
  const starts = [...lines.keys()].filter((at) => at === 0 || !goesOn(at));
  return starts.map((from, at) => [from, starts[at + 1] ?? lines.length]);
}

/** For each line, the shapes of the tables that may begin there. With `isGiven`, the options may put a header anywhere. */
export function proposeShapes(
  lines: readonly Line[],
  dialects: readonly (Dialect | undefined)[],
  isGiven: boolean,
): Set<Shape>[] {
  const starting = lines.map(() => new Set<Shape>());
  const proposals: [shape: Shape, from: number, to: number][] = [];
  for (const dialect of dialects) {
    const rows = lines.map((line) => line.cells(dialect));
    const runs = runsOf(lines, (at) => areAlike(rows[at - 1], rows[at], dialect !== undefined)).filter(([from, to]) => {
      const { values, filled, texts } = rows[from];
      const isCut = texts.length > 1 || !dialect?.delimiter || dialects.length === 1;
      const isUnderWords = values > 0 && from > 0 && rows[from - 1].values < values && rows[from - 1].filled >= filled;
      const standsAlone = values * 2 > filled || isUnderWords || (isGiven && values === 0) || to === lines.length;
      return isCut && (to - from > 1 || standsAlone);
    });
    // In a list of parts or samples few rows are alike, but all have the same separators.
    const isAsWide = (at: number): boolean => !dialect || rows[at].texts.length === rows[at - 1].texts.length;
    for (const [from, to] of runsOf(lines, (at) => !lines[at].afterBlank && isAsWide(at))) {
      const isWhole = runs.some((run) => run[0] <= from + 1 && run[1] >= to);
      if (to - from > 2 && !isWhole && rows[from].filled > 1) runs.push([from + 1, to]);
    }
    // Of the runs that look the same, the longest shows best where the columns stand.
    const known = new Map<string, Shape>();
    for (const [from, to] of runs.sort((a, b) => b[1] - b[0] - (a[1] - a[0]))) {
      const shape = shapeOf(lines.slice(from, Math.min(to, from + ROWS_JUDGED)), dialect);
      const key = `${shape.count} ${shape.looks.join("")}`;
      if (!known.has(key)) known.set(key, shape);
      proposals.push([known.get(key) as Shape, from, to]);
    }
    const mixed = runs.length > 4 && (mixedShape(lines, dialect, false) ?? mixedShape(lines, dialect, true));
    if (mixed) proposals.push([mixed, 0, lines.length]);
  }
  proposals.sort((a, b) => b[0].strength - a[0].strength || b[2] - b[1] - (a[2] - a[1]));
  for (const [shape, from, to] of proposals)
    for (let at = Math.max(0, from - FARTHEST_HEADER * (isGiven ? 10 : 1)); at < to; at++)
      if (starting[at].size < (at < from - 6 && !isGiven ? MOST_SHAPES / 3 : MOST_SHAPES)) starting[at].add(shape);
  const shapes = new Set(starting.flatMap((own) => [...own]));
  const strongest = [...shapes].reduce((most, { strength }) => Math.max(most, strength), 0);
  for (const shape of shapes)
    Object.assign(shape, { lag: strongest > 0 ? 1 - shape.strength / strongest : 0, isUnrivalled: strongest < 0.1 });
  return starting;
}
