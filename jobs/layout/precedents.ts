// A station writes thousands of files of one layout, and labelling the first lines of a small file costs more than
// reading its rows. So a file that begins like an earlier one, line for line, is labelled as that one was.
import { type Line, Look } from "./line.ts";
import type { Step } from "./path.ts";
import type { Shape } from "./shapes.ts";

const MOST_PRECEDENTS = 32;
const MOST_LINES = 400;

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

/** What must be equal in a like line: a header's text, or else the looks of the cells and the words that lead them. */
function keyOf(line: Line, role: Step["role"], { dialect }: Shape): string {
  if (role === "names" || role === "units") return `${line.afterBlank} ${line.text}`;
  const { looks, texts, first } = line.cells(dialect);
  const label = looks[first] === Look.WORD ? texts[first].replace(/(?<=[:=]).+/, "").replace(/\d+/g, "0") : "";
  return `${line.afterBlank} ${looks.join("")} ${label}`;
}

export function addPrecedent(setting: string, steps: readonly Step[], isWhole: boolean): void {
  const tables = steps.filter((step) => step.shape && step.isStart);
  const shape = tables[0]?.shape;
  // Where columns are told by their places, those depend on the values.
  if (!shape || tables.length > 1 || shape.kinds || shape.stretches || steps.length > MOST_LINES) return;
  if (shape.valueColumns === 0 || !steps.some(({ state }) => state === "names")) return;
  const keyed = steps.map(({ line, ...step }) => ({ ...step, key: keyOf(line, step.role, shape) }));
  precedents.unshift({ setting, shape, steps: keyed, isWhole });
  precedents.splice(MOST_PRECEDENTS);
}

/** The steps of a file's first lines, if a precedent has just such lines. "longer" if one only begins with them. */
export function stepsByPrecedent(
  setting: string,
  lines: readonly Line[],
  isWhole: boolean,
): Step[] | "longer" | undefined {
  let answer: "longer" | undefined;
  for (const [place, own] of precedents.entries()) {
    const { steps, shape } = own;
    const isLike = (line: Line, at: number): boolean => steps[at]?.key === keyOf(line, steps[at]?.role, shape);
    if (own.setting !== setting || !lines.every(isLike)) continue;
    if (steps.length === lines.length && own.isWhole === isWhole) {
      precedents.unshift(...precedents.splice(place, 1));
      return lines.map((line, at) => ({ ...steps[at], line }));
    }
    if (steps.length > lines.length && !isWhole) answer = "longer";
  }
  return answer;
}
