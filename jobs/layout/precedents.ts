// Lines that are like earlier ones are labelled as those were, which is a hundred times faster than the model. A station
// writes thousands of small files of one layout, and a long file repeats its blocks.

import type { Dialect } from "../formats/delimited/tokenizer.ts";
import { LAST_ROWS } from "./blocks.ts";
import { isValue, type Line, Look } from "./line.ts";
import type { Step } from "./path.ts";
import type { Shape } from "./shapes.ts";
import { Totals } from "./totals.ts";

const MOST_PRECEDENTS = 32;
const MOST_LINES = 400;
/** The model labels at least this many lines of a file itself. */
const LINES_BEFORE_REPLAY = 3_000;

/** The steps of the first of some lines, or "longer" if that takes more lines. */
type Recalled = Step[] | "longer" | undefined;

/** How the model has labelled the first lines of a file, with no doubt: some notes, and one table under a header. */
interface Precedent {
  /** All else that the labels depended on, as a text. */
  setting: string;
  shape: Shape;
  steps: (Omit<Step, "line"> & { key: string })[];
  /** The file had no more lines. */
  isWhole: boolean;
}

/** The last used first. Each thread has its own. */
const precedents: Precedent[] = [];

/** Gives a function from each line in turn to what must be equal in a like line. */
function keyMaker(
  { dialect, first: keyPosition }: Shape,
  lineCount: number,
): (line: Line, role: Step["role"], at: number) => string {
  const totals = new Totals();
  return (line, role, at) => {
    if (role === "names" || role === "units") return `${line.afterBlank} ${line.text}`;
    const cells = line.cells(dialect);
    const { looks, texts, first } = cells;
    const label = looks[first] === Look.WORD ? texts[first].replace(/(?<=[:=]).+/, "").replace(/\d+/g, "0") : "";
    // Only its numbers may tell a total from a row.
    const mayBeSummary = !isValue(looks[keyPosition]) && (role !== "row" || at >= lineCount - LAST_ROWS);
    const { sums = 0, extremes = 0 } = mayBeSummary ? totals.match(cells) : {};
    if (role === "row") totals.add(cells);
    return `${line.afterBlank} ${looks.join("")} ${label} ${sums >= 0.5} ${label === "" && extremes >= 0.5}`;
  };
}

export function addPrecedent(setting: string, steps: readonly Step[], isWhole: boolean): void {
  const tables = steps.filter((step) => step.shape && step.isStart);
  const shape = tables[0]?.shape;
  // Where columns are told by their places, those depend on the values.
  if (!shape || tables.length > 1 || shape.kinds || shape.stretches || steps.length > MOST_LINES) return;
  if (shape.valueColumns === 0 || !steps.some(({ state }) => state === "names")) return;
  const keyOf = keyMaker(shape, steps.length);
  const keyed = steps.map(({ line, ...step }, at) => ({ key: keyOf(line, step.role, at), ...step }));
  precedents.unshift({ setting, shape, steps: keyed, isWhole });
  precedents.splice(MOST_PRECEDENTS);
}

/** The steps of a file's first lines, if a precedent has just such lines. */
export function stepsByPrecedent(setting: string, lines: readonly Line[], isWhole: boolean): Recalled {
  let answer: Recalled;
  for (const [place, own] of precedents.entries()) {
    const { steps, shape } = own;
    const keyOf = keyMaker(shape, steps.length);
    const isLike = (line: Line, at: number): boolean => steps[at]?.key === keyOf(line, steps[at]?.role, at);
    if (own.setting !== setting || !lines.every(isLike)) continue;
    if (steps.length === lines.length && own.isWhole === isWhole) {
      precedents.unshift(...precedents.splice(place, 1));
      return lines.map((line, at) => ({ line, ...steps[at] }));
    }
    if (steps.length > lines.length && !isWhole) answer = "longer";
  }
  return answer;
}

export function upToLastRow(steps: readonly Step[]): Step[] {
  return steps.slice(0, steps.findLastIndex(({ role }) => role === "row") + 1);
}

/** Remembers how the model has labelled each kind of line after each other kind, within one file. */
export class Replay {
  private readonly known = new Map<string, Step>();
  private readonly dialect: Dialect | undefined;
  private learnedCount = 0;

  constructor(dialect: Dialect | undefined) {
    this.dialect = dialect;
  }

  learn(steps: readonly Step[]): void {
    this.learnedCount += steps.length;
    for (let at = 1; at < steps.length; at++) this.known.set(this.keyOf(steps[at - 1], steps[at].line), steps[at]);
  }

  /** The steps of as many of these lines as are known, up to the last row among them. */
  after(last: Step, lines: readonly Line[], isLast: boolean): Recalled {
    if (this.learnedCount < LINES_BEFORE_REPLAY) return undefined;
    const steps: Step[] = [];
    // The model sees the part's last lines, which may be summaries.
    for (const line of isLast ? lines.slice(0, -LAST_ROWS) : lines) {
      const step = this.known.get(this.keyOf(steps.at(-1) ?? last, line));
      if (!step) break;
      steps.push({ ...step, line });
    }
    if (steps.some(({ role }) => role === "row")) return upToLastRow(steps);
    return steps.length === lines.length && !isLast ? "longer" : undefined;
  }

  private keyOf({ role, line: above }: Step, line: Line): string {
    const kinds = [above, line].map((own) => {
      const { looks, styles, first, values } = own.cells(this.dialect);
      return `${looks.join("")} ${values === 0 || looks[first] === Look.WORD ? styles[first] : ""}`;
    });
    return `${role} ${kinds} ${line.afterBlank}`;
  }
}
