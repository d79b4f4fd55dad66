import type { Dialect } from "../formats/delimited/tokenizer.ts";
import { type Line, Look } from "./line.ts";
import { STATES, type Step } from "./path.ts";

/**
 * Remembers how the model has labelled each kind of line after each other kind. A long file repeats itself, and
 * labelling its blocks the same way again is a hundred times faster than the model.
 */
export class Replay {
  private readonly known = new Map<string, Step>();
  private readonly dialect: Dialect | undefined;

  constructor(dialect: Dialect | undefined) {
    this.dialect = dialect;
  }

  learn(steps: readonly Step[]): void {
    for (let at = 1; at < steps.length; at++) this.known.set(this.keyOf(steps[at - 1], steps[at].line), steps[at]);
  }

  /** The steps of as many of these lines as are known, up to the last row among them. */
  after(last: Step, lines: readonly Line[]): Step[] {
    const steps: Step[] = [];
    for (const line of lines) {
      const step = this.known.get(this.keyOf(steps.at(-1) ?? last, line));
      if (!step) break;
      steps.push({ ...step, line });
    }
    return steps.slice(0, steps.findLastIndex(({ state }) => STATES[state].role === "row") + 1);
  }

  private keyOf({ state, line: above }: Step, line: Line): string {
    const kinds = [above, line].map((own) => {
      const { looks, styles, first, values } = own.cells(this.dialect);
      return `${looks.join("")} ${values === 0 || looks[first] === Look.WORD ? styles[first] : ""}`;
    });
    return `${STATES[state].role} ${kinds} ${line.afterBlank}`;
  }
}
