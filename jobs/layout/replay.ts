import type { Dialect } from "../formats/delimited/tokenizer.ts";
import { type Line, Look } from "./line.ts";
import type { Step } from "./path.ts";

/** The model labels at least this many lines of a file itself. */
const LINES_BEFORE_REPLAY = 3_000;

/**
 * Remembers how the model has labelled each kind of line after each other kind. A long file repeats itself, and
 * labelling its blocks the same way again is a hundred times faster than the model.
 */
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

  /** The steps of as many of these lines as are known, up to the last row among them. "longer" if a row may follow. */
  after(last: Step, lines: readonly Line[], mayGrow: boolean): Step[] | "longer" | undefined {
    const steps: Step[] = [];
    for (const line of this.learnedCount < LINES_BEFORE_REPLAY ? [] : lines) {
      const step = this.known.get(this.keyOf(steps.at(-1) ?? last, line));
      if (!step) break;
      steps.push({ ...step, line });
    }
    const end = steps.findLastIndex(({ role }) => role === "row") + 1;
    return end > 0 ? steps.slice(0, end) : mayGrow && steps.length === lines.length ? "longer" : undefined;
  }

  private keyOf({ role, line: above }: Step, line: Line): string {
    const kinds = [above, line].map((own) => {
      const { looks, styles, first, values } = own.cells(this.dialect);
      return `${looks.join("")} ${values === 0 || looks[first] === Look.WORD ? styles[first] : ""}`;
    });
    return `${role} ${kinds} ${line.afterBlank}`;
  }
}
