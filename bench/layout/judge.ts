// Compares a reading of an example with its label.

import { doubtOf } from "../../jobs/layout/doubt.ts";
import { STATE_NAMES, STATES, type State, type Step, type Surcharge } from "../../jobs/layout/path.ts";
import { gridSurcharge } from "../../jobs/layout/plain-grid.ts";
import type { Shape } from "../../jobs/layout/shapes.ts";
import { FORCE } from "../../jobs/layout/survey.ts";
import type { Example } from "./examples.ts";
import { LETTERS } from "./labels.ts";

/** How bad each state is for a line of each letter. Notes, settings and summaries all end up as properties. */
const LOSSES = Object.fromEntries(
  Object.entries(LETTERS).map(([letter, states]: [string, State[]]) => {
    const kindOf = (state: State): string => STATES[state].role.replace(/setting|summary/, "note");
    const lossOfState = (state: State): number =>
      states.includes(state) ? 0 : kindOf(state) === kindOf(states[0]) ? 1 : 3;
    return [letter, Object.fromEntries(STATE_NAMES.map((state) => [state, lossOfState(state)]))];
  }),
);

/** 0 where the label allows a line to be in a state, and otherwise how bad that would be. */
export function lossOf({ letters, label, lattice }: Example, index: number, state: State, shape?: Shape): number {
  const letter = letters[index];
  // After a line that is left open, a row may as well begin a table.
  if (letter === "?" || (letter === "r" && state === "bareFirst" && letters[index - 1] === "?")) return 0;
  const loss = LOSSES[letter][state];
  if (loss > 0 || (letter !== "r" && letter !== "R")) return loss;
  const dialect = shape?.dialect;
  if (!dialect) return 0;
  const { delimiters = [], isLabelled = false, hasPhrases } = label;
  if ((dialect.isLabelled ?? false) !== isLabelled || (hasPhrases && !dialect.hasPhrases)) return 1;
  if (delimiters.includes(dialect.delimiter)) return 0;
  if (dialect.delimiter[0] !== " ") return 1;
  // Runs of spaces, of one or of two, may give the same cells.
  const line = lattice.lines[index];
  const isSame = delimiters.some(
    (delimiter) =>
      delimiter[0] === " " &&
      dialect.delimiter[0] === " " &&
      line.text.trim().split(delimiter === " " ? /\s+/ : /\s\s+|\t/).length === line.cells(dialect).filled,
  );
  return isSame ? 0 : 1;
}

export function cheapestRight(example: Example): Step[] | undefined {
  return example.lattice.cheapest((index, state, shape) => (lossOf(example, index, state, shape) > 0 ? Infinity : 0));
}

export interface Verdict {
  /** Where and how the reading is wrong, if it is. */
  miss?: string;
  isInDoubt: boolean;
}

export function judge(example: Example): Verdict {
  const { lattice, dialect } = example;
  // As in a survey, a plain grid is held to its names, and notes cost extra where no table was found.
  const ofGrid = gridSurcharge(lattice.lines, dialect, lattice.isLast) ?? (() => 0);
  const isForced = /[^.?]/.test(example.letters.join("")) && !lattice.cheapest(ofGrid)?.some(({ shape }) => shape);
  const surcharge: Surcharge = (...at) => ofGrid(...at) + (isForced && STATES[at[1]].role === "note" ? FORCE : 0);
  const steps = lattice.cheapest(surcharge) as Step[];
  // A setting taken for a note, say, changes no table.
  const first = steps.findIndex(
    ({ state, shape }, index) =>
      lossOf(example, index, state, shape) > Number(STATES[state].role !== "row" || state === "bareFirst"),
  );
  const isInDoubt = doubtOf(lattice, surcharge, steps) !== undefined;
  if (first < 0) return { isInDoubt };
  const { line, state, shape } = steps[first];
  const reading = `${example.letters[first]} as ${state} ${JSON.stringify(shape?.dialect?.delimiter)}`;
  return { isInDoubt, miss: `${example.name}:${line.start.line} ${reading}: ${line.text.slice(0, 70)}` };
}
