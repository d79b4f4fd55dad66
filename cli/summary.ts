// What a command that has read many files says at its end.
import type { Run } from "../service/runs/list.ts";
import { counted, describeProblem, type Fault, likenessOf } from "../table/errors.ts";
import { indented, someOf } from "./work-text.ts";

/** Of failures that are alike, only so many are printed as they come. */
const MOST_SHOWN_ALIKE = 3;
const MOST_SHOWN_GROUPS = 10;

/** Failed runs, in groups that failed alike. */
export class Failures {
  readonly #groups = new Map<string, Run[]>();

  /** Says whether the run is worth printing. */
  add(run: Run): boolean {
    const likeness = likenessOf(run.fault as Fault);
    const group = this.#groups.get(likeness) ?? [];
    this.#groups.set(likeness, group);
    return group.push(run) <= MOST_SHOWN_ALIKE;
  }

  /** A paragraph for each group that was not printed whole, the largest first. */
  describe(): string[] {
    const groups = [...this.#groups.values()].filter(({ length }) => length > MOST_SHOWN_ALIKE);
    const paragraphs = groups
      .sort((a, b) => b.length - a.length)
      .slice(0, MOST_SHOWN_GROUPS)
      .map((runs) => {
        const files = `${counted(runs.length, "file")} failed alike: ${someOf(runs.map(({ file }) => file))}.`;
        return `${files}\n${indented(describeProblem(runs[0].fault as Fault))}`;
      });
    return groups.length === 0 ? [] : [...paragraphs, "`tabledrop runs --status failed --take all` lists each."];
  }
}

export interface Tally {
  /** The runs that ended during the command. */
  ended: readonly Run[];
  /** Files that had been taken before, and were left as they are. */
  unchangedCount: number;
  /** Files and folders that could not be read, and so have no run. */
  unreadableCount: number;
  seconds: number;
}

export function describeTally({ ended, unchangedCount, unreadableCount, seconds }: Tally): string {
  const stored = ended.filter(({ status }) => status === "succeeded");
  const sum = (of: (run: Run) => number): number => stored.reduce((total, run) => total + of(run), 0);
  const some = (count: number, what: string): string[] =>
    count > 0 ? [`${count.toLocaleString("en-US")} ${what}`] : [];
  const rowCount = sum((run) => run.rowCount ?? 0);
  const rejectCount = sum((run) => run.rejectCount);
  const details = [
    counted(rowCount, "row"),
    ...(rejectCount > 0 ? [counted(rejectCount, "rejected row")] : []),
    ...some(stored.filter(({ findings }) => findings.length > 0).length, "with findings"),
  ];
  const outcomes = [
    ...some(stored.length, `stored (${details.join(", ")})`),
    ...some(unchangedCount, "unchanged"),
    ...some(ended.length - stored.length, "failed"),
    ...some(unreadableCount, "not readable"),
  ];
  const fileCount = ended.length + unchangedCount + unreadableCount;
  return `${counted(fileCount, "file")} in ${seconds.toFixed(1)} s: ${outcomes.join(", ")}.`;
}
