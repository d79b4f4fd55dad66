import { Trait } from "../../table/traits.ts";
import type { LineRun } from "../layout/layout.ts";
import { count, type Tally } from "./tally.ts";
import type { FoldRun } from "./times/folds.ts";
import { type ClockSteps, joinSteps } from "./times/steady-clock.ts";
import type { Census, Sort } from "./types/census.ts";
import { conflicts } from "./types/type-rules.ts";

/** The first cell in which a column showed a trait. */
export interface Example {
  position: number;
  traits: number;
  line: number;
  text: string;
}

type ByPosition<Entry> = Record<number, Entry>;

/** What reading some rows has shown. Plain JSON. */
export interface Evidence {
  // These hold from one pass to the next.
  /** For each column, the union of its cells' traits. */
  traits: number[];
  examples: Example[];
  /** Which first and last numbers dates like `26/07/17` had, as bits. */
  outerNumbers: ByPosition<readonly [first: number, last: number]>;
  /** The units that cells have, as written. */
  units: ByPosition<string[]>;
  /** The names of records' columns. */
  names?: string[];

  // These are counted anew in each pass.
  rowCount: number;
  /** How many cells of each sort each column has. Those that are kept as text are estimated from a sample. */
  census: Partial<Record<Sort, ByPosition<number>>>;
  oddCells: ByPosition<Tally>;
  nullWords: ByPosition<Tally>;
  /** The cells that hold one of the `USUAL_CODES` for a missing reading, though nothing declares it. */
  suspects: ByPosition<Tally>;
  /** The least and the greatest number other than zero and suspects, in the few columns where that matters. */
  ranges: ByPosition<readonly [low: number, high: number]>;
  clockSteps: ByPosition<ClockSteps>;
  folds: FoldRun[];
  shortRows: Tally;
  repeatedHeaders: Tally;
  /** Lines within the table that are no rows: all counted, the first few kept. */
  noteCount: number;
  notes: { line: number; text: string }[];
  /** The roles of the first lines among the rows that are none. */
  otherLines: LineRun[];
  /** What a hole of NULs has cut off. With `keepsRow`, a whole row follows the hole. */
  tornLines: { line: number; text: string; keepsRow: boolean }[];
}

export const NOTES_KEPT = 20;
export const LINES_KEPT = 1_000;

/** The traits that a finding may have to point to. */
const NOTABLE_TRAITS = [
  Trait.TEXT,
  Trait.CONTRADICTION,
  Trait.PADDED,
  Trait.VERSION,
  Trait.UNHOLDABLE,
  Trait.UNSAFE,
  Trait.OVERLOAD,
  Trait.LONE_COMMA,
  Trait.LONE_POINT,
  Trait.COMMA,
  Trait.EITHER_FIRST,
  Trait.MONTH_FIRST,
  Trait.YEAR_EITHER_END,
  Trait.YEAR_USUALLY_LAST,
  Trait.UNCLEAR_ZONE,
];

/** The evidence that a pass starts from: what is known of the columns, with nothing counted yet. */
export function startingEvidence(known?: Evidence): Evidence {
  return {
    traits: [...(known?.traits ?? [])],
    examples: [],
    outerNumbers: { ...known?.outerNumbers },
    units: { ...known?.units },
    names: known?.names,
    rowCount: 0,
    census: {},
    oddCells: {},
    nullWords: {},
    suspects: {},
    ranges: {},
    clockSteps: {},
    folds: [],
    shortRows: { count: 0 },
    repeatedHeaders: { count: 0 },
    noteCount: 0,
    notes: [],
    otherLines: [],
    tornLines: [],
  };
}

/** Adds a cell's traits to its column's. `text` is asked for only if a finding may need it. */
export function addTraits(
  evidence: Evidence,
  position: number,
  traits: number,
  line: number,
  text: () => string,
): void {
  const fresh = traits & ~evidence.traits[position];
  if (fresh === 0) return;
  evidence.traits[position] |= traits;
  for (const notable of NOTABLE_TRAITS)
    if (fresh & notable) evidence.examples.push({ position, traits: notable, line, text: text() });
}

export function addUnit({ units }: Evidence, position: number, unit: string): void {
  if (!units[position]?.includes(unit)) units[position] = [...(units[position] ?? []), unit];
}

export function addToCensus({ census }: Evidence, position: number, sort: Sort, cellCount: number): void {
  if (cellCount === 0) return;
  census[sort] ??= {};
  census[sort][position] = (census[sort][position] ?? 0) + cellCount;
}

export function addToRange({ ranges }: Evidence, position: number, low: number, high: number): void {
  const known = ranges[position] ?? [low, high];
  ranges[position] = [Math.min(known[0], low), Math.max(known[1], high)];
}

export function censusOf({ census }: Evidence, position: number): Census {
  const own: Census = {};
  for (const sort in census) {
    const cellCount = census[sort as Sort]?.[position];
    if (cellCount) own[sort as Sort] = cellCount;
  }
  return own;
}

function forEach<Entry>(entries: ByPosition<Entry> | undefined, visit: (position: number, entry: Entry) => void): void {
  for (const position in entries) visit(Number(position), entries[Number(position)]);
}

function addTally(total: Tally, more: Tally, lineShift: number): void {
  count(total, more.line === undefined ? undefined : more.line + lineShift, more.count);
  if (more.text !== undefined) total.text ??= more.text;
}

/**
 * Adds the evidence of the next rows, whose lines count from `lineShift`. A declared column keeps the decimal mark and
 * the date order that it showed first, so that the next pass finds the cells with another to be bad.
 */
export function addEvidence(
  total: Evidence,
  more: Evidence,
  lineShift: number,
  isDeclared: (position: number) => boolean,
): void {
  const rivals = Trait.POINT | Trait.COMMA | Trait.DAY_FIRST | Trait.MONTH_FIRST;
  for (const [position, traits = 0] of more.traits.entries()) {
    const known = total.traits[position] ?? 0;
    total.traits[position] = known | (isDeclared(position) && conflicts(known | traits) ? traits & ~rivals : traits);
  }
  for (const example of more.examples) total.examples.push({ ...example, line: example.line + lineShift });
  forEach(more.outerNumbers, (position, [first, last]) => {
    const [knownFirst, knownLast] = total.outerNumbers[position] ?? [0, 0];
    total.outerNumbers[position] = [knownFirst | first, knownLast | last];
  });
  forEach(more.units, (position, units) => {
    for (const unit of units) addUnit(total, position, unit);
  });
  if ((more.names?.length ?? -1) >= (total.names?.length ?? -1)) total.names = more.names;

  total.rowCount += more.rowCount;
  for (const [sort, counts] of Object.entries(more.census))
    forEach(counts, (position, cellCount) => addToCensus(total, position, sort as Sort, cellCount));
  for (const tallies of ["oddCells", "nullWords", "suspects"] as const) {
    forEach(more[tallies], (position, tally) => {
      total[tallies][position] ??= { count: 0 };
      addTally(total[tallies][position], tally, lineShift);
    });
  }
  forEach(more.ranges, (position, [low, high]) => addToRange(total, position, low, high));
  forEach(more.clockSteps, (position, steps) => {
    const earlier = total.clockSteps[position];
    total.clockSteps[position] = earlier ? joinSteps(earlier, steps) : steps;
  });
  total.folds.push(...more.folds);
  addTally(total.shortRows, more.shortRows, lineShift);
  addTally(total.repeatedHeaders, more.repeatedHeaders, lineShift);
  for (const torn of more.tornLines) total.tornLines.push({ ...torn, line: torn.line + lineShift });
  for (const { from, to, role } of more.otherLines.slice(0, LINES_KEPT - total.otherLines.length))
    total.otherLines.push({ from: from + lineShift, to: to + lineShift, role });
  total.noteCount += more.noteCount;
  total.notes.push(
    ...more.notes.slice(0, NOTES_KEPT - total.notes.length).map((note) => ({ ...note, line: note.line + lineShift })),
  );
}
