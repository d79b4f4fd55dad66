import type { LineRun } from "./layout.ts";

/** Runs that cover every line up to `lastLine` once. Of runs that overlap the shorter holds, and a line in none is blank. */
export function coveringRuns(runs: readonly LineRun[], lastLine: number): LineRun[] {
  const covering: LineRun[] = [];
  const open: LineRun[] = [{ from: 1, to: lastLine, role: "blank" }];
  const coverUpTo = (line: number): void => {
    for (let run = open.at(-1); run; run = open.at(-1)) {
      const last = covering.at(-1);
      const [from, to] = [(last?.to ?? 0) + 1, Math.min(line, run.to)];
      if (from <= to && last?.role === run.role && last.table === run.table) last.to = to;
      else if (from <= to) covering.push({ ...run, from, to });
      if (run.to > line) return;
      open.pop();
    }
  };
  for (const run of runs.toSorted((a, b) => a.from - b.from || b.to - a.to)) {
    coverUpTo(run.from - 1);
    open.push(run);
  }
  coverUpTo(Infinity);
  return covering;
}
