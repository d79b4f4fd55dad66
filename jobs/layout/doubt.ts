import type { Finding } from "../../table/errors.ts";
import type { GivenRole, ReadOptions } from "../options.ts";
import { type Lattice, STATES, type State, type Step, type Surcharge } from "./path.ts";
import type { Shape } from "./shapes.ts";

/** A reading that costs less than this more than the best, for each line that it changes, is worth a finding. */
const MARGIN = 3.5;
const MOST_NAMED_LINES = 12;
const SAID: Record<GivenRole, string> = {
  note: "a note",
  names: "names",
  units: "units",
  setting: "settings",
  row: "a row",
  summary: "a summary",
};

function isFull({ line, shape }: Step): boolean {
  const { texts, values } = line.cells(shape?.dialect);
  return values > 0 && texts.length === shape?.count && !line.afterBlank;
}

/** A finding for the runner-up reading of the lines of `best`, if it comes close and changes their largest table. */
export function doubtOf(lattice: Lattice, surcharge: Surcharge, best: readonly Step[]): Finding | undefined {
  const sizes = new Map<Shape | undefined, number>();
  for (const { shape, role } of best)
    if (role === "row") sizes.set(shape, (sizes.get(shape) ?? 0) + (shape?.used ?? 0));
  const [largest] = [...sizes].sort((a, b) => b[1] - a[1])[0] ?? [];
  const isCutOtherwise = ({ line, shape }: Step, other?: Shape): boolean =>
    line.cells(shape?.dialect).filled !== line.cells(other?.dialect).filled;
  // Notes and settings both end up as properties.
  const matters = (state: State): string => STATES[state].role.replace("setting", "note").replace("summary", "note");
  const differs = (index: number, state: State, shape?: Shape): boolean => {
    const step = best[index];
    if (!step || lattice.areInner[index] || (largest && step.shape !== largest && shape !== largest)) return false;
    // To keep a full line of values as a row loses nothing.
    if (STATES[state].role === "note" && /^(?:bareR|r)ow$/.test(step.state) && isFull(step)) return false;
    return matters(state) !== matters(step.state) || (matters(state) === "row" && isCutOtherwise(step, shape));
  };
  const other = lattice.cheapest((...at) => surcharge(...at) - (differs(...at) ? MARGIN : 0));
  const changed = other
    ?.map((step, index) => ({ step, was: best[index] }))
    .filter(({ step }, index) => differs(index, step.state, step.shape));
  if (!changed?.length) return undefined;

  const [{ step, was }] = changed;
  const roles = changed.filter((own) => matters(own.step.state) !== matters(own.was.state)).slice(0, MOST_NAMED_LINES);
  const delimiter = changed.find(
    (own) => own.step.shape && own.step.shape.dialect !== own.was.shape?.dialect && own.was.shape,
  )?.step.shape?.dialect?.delimiter;
  const options: ReadOptions = {
    ...(delimiter !== undefined && { delimiter }),
    ...(roles.length > 0 && {
      roles: Object.fromEntries(roles.map((own) => [own.step.line.start.line, own.step.role])),
    }),
  };
  const doubt =
    was.role === step.role
      ? "may have another delimiter"
      : `was read as ${SAID[was.role]}, but may be ${SAID[step.role]}`;
  const fix = Object.entries(options)
    .map(([key, value]) => `read.${key} to ${JSON.stringify(value)}`)
    .join(" and ");
  return { message: `The line ${doubt}. To read it so, set ${fix}.`, line: step.line.start.line, options };
}
