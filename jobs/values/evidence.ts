import { Trait } from "../../table/traits.ts";
import { count, type Tally } from "./tally.ts";
import type { FoldRun } from "./times/folds.ts";
import { conflicts } from "./types/conversion.ts";

/** The first cell in which a column showed a trait. */
export interface Example {
  position: number;
  traits: number;
  line: number;
  text: string;
}

/** What reading some rows has shown. Plain JSON, with an entry for each cell position in its arrays. */
export interface Evidence {
  traits: number[];
  examples: Example[];
  /** Which first and last numbers dates like `26/07/17` had, as bits. */
  outerNumbers: Record<number, readonly [first: number, last: number]>;
  /** The names of records' columns. */
  names?: string[];
  folds: FoldRun[];
  nullWords: Record<number, Tally>;
  shortRows: Tally;
  repeatedHeaders: Tally;
  /** Lines within the table that are no rows: all counted, the first few kept. */
  noteCount: number;
  notes: { line: number; text: string }[];
}

export const NOTES_KEPT = 20;

/** The traits that a finding may have to point to. */
export const NOTABLE_TRAITS = [
  Trait.TEXT,
  Trait.PADDED,
  Trait.UNHOLDABLE,
  Trait.UNSAFE,
  Trait.OVERLOAD,
  Trait.LONE_COMMA,
  Trait.COMMA,
  Trait.EITHER_FIRST,
  Trait.MONTH_FIRST,
  Trait.YEAR_EITHER_END,
  Trait.YEAR_USUALLY_LAST,
  Trait.UNCLEAR_ZONE,
  Trait.TIME,
  Trait.BOOL,
];

/** The evidence that a pass starts from: what is known of the columns, with nothing counted yet. */
export function startingEvidence(known?: Evidence): Evidence {
  return {
    traits: [...(known?.traits ?? [])],
    examples: [],
    outerNumbers: { ...known?.outerNumbers },
    names: known?.names,
    folds: [],
    nullWords: {},
    shortRows: { count: 0 },
    repeatedHeaders: { count: 0 },
    noteCount: 0,
    notes: [],
  };
}

function addTally(total: Tally, more: Tally, lineShift: number): void {
  count(total, more.line === undefined ? undefined : more.line + lineShift, more.count);
}

/** Adds the evidence of the next rows. Their lines count from `lineShift`. `isDeclared` columns keep their first spelling. */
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
  for (const [position, [first, last]] of Object.entries(more.outerNumbers)) {
    const [knownFirst, knownLast] = total.outerNumbers[Number(position)] ?? [0, 0];
    total.outerNumbers[Number(position)] = [knownFirst | first, knownLast | last];
  }
  for (const [position, tally] of Object.entries(more.nullWords)) {
    total.nullWords[Number(position)] ??= { count: 0 };
    addTally(total.nullWords[Number(position)], tally, lineShift);
  }
  if ((more.names?.length ?? -1) >= (total.names?.length ?? -1)) total.names = more.names;
  total.folds.push(...more.folds);
  addTally(total.shortRows, more.shortRows, lineShift);
  addTally(total.repeatedHeaders, more.repeatedHeaders, lineShift);
  total.noteCount += more.noteCount;
  total.notes.push(
    ...more.notes.slice(0, NOTES_KEPT - total.notes.length).map((note) => ({ ...note, line: note.line + lineShift })),
  );
}
