// A station writes thousands of files of one layout, and labelling the first lines of a small file costs more than
// reading its rows. So a file that begins like an earlier one, line for line, is labelled as that one was.
import type { Dialect } from "../formats/delimited/tokenizer.ts";
import { type Line, Look } from "./line.ts";
import { STATES, type Step } from "./path.ts";
import type { Shape } from "./shapes.ts";

const MOST_PRECEDENTS = 32;
const MOST_LINES = 400;

/** How the model has labelled the first lines of a file, with no doubt: some notes, and one table under a header. */
export interface Precedent {
  /** All else that the labels depended on, as a text. */
  setting: string;
  shape: Shape;
  /** Its dialect is the one that the lines were first cut by. */
  isAsCut: boolean;
  lines: (Pick<Step, "state" | "isStart"> & { key: string })[];
  /** The file had no more lines. */
  isWhole: boolean;
}

/** The latest first. Each thread has its own. */
const precedents: Precedent[] = [];

/** What must be equal in a like line: a header's text, or else the looks of the cells and the words that lead them. */
function keyOf(line: Line, state: Step["state"], dialect: Dialect | undefined): string {
  const { role } = STATES[state];
  if (role === "names" || role === "units") return `${line.afterBlank} ${line.text}`;
  const { looks, texts, first } = line.cells(dialect);
  const label = looks[first] === Look.WORD ? texts[first].replace(/(?<=[:=]).+/, "").replace(/\d+/g, "0") : "";
  return `${line.afterBlank} ${looks.join("")} ${label}`;
}

export function addPrecedent(
  setting: string,
  steps: readonly Step[],
  known: Dialect | undefined,
  isWhole: boolean,
): void {
  const tables = steps.filter((step) => step.shape && step.isStart);
  const shape = tables[0]?.shape;
  // Where columns are told by their places, those depend on the values.
  if (!shape || tables.length > 1 || shape.kinds || shape.stretches || steps.length > MOST_LINES) return;
  if (shape.valueColumns === 0 || !steps.some(({ state }) => state === "names")) return;
  const lines = steps.map(({ line, state, isStart }) => ({ state, isStart, key: keyOf(line, state, shape.dialect) }));
  precedents.unshift({ setting, shape, isAsCut: shape.dialect === known, lines, isWhole });
  precedents.splice(MOST_PRECEDENTS);
}

/** A line keeps its cells for each dialect object, so an equal one would cut it again. */
function dialectOf({ shape, isAsCut }: Precedent, known: Dialect | undefined): Dialect | undefined {
  return isAsCut ? known : shape.dialect;
}

/** The precedents that begin with lines like these, which have been cut by `known`. */
export function* precedentsFor(
  setting: string,
  lines: readonly Line[],
  known: Dialect | undefined,
): Generator<Precedent> {
  for (const own of precedents) {
    const isLike = (line: Line, at: number): boolean =>
      keyOf(line, own.lines[at].state, dialectOf(own, known)) === own.lines[at].key;
    if (own.setting === setting && own.lines.length >= lines.length && lines.every(isLike)) yield own;
  }
}

export function stepsBy(precedent: Precedent, lines: readonly Line[], known: Dialect | undefined): Step[] {
  precedents.unshift(...precedents.splice(precedents.indexOf(precedent), 1));
  const shape = { ...precedent.shape, dialect: dialectOf(precedent, known) };
  return precedent.lines.map(({ state, isStart }, at) => ({
    line: lines[at],
    state,
    shape: state === "outside" ? undefined : shape,
    isStart,
  }));
}
