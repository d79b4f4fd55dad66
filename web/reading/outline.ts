// Which of a file's lines are shown: its start, the ends of each stretch of one role, and those that a message names.
import type { LineRange } from "../../table/line-ranges.ts";
import type { LineRun } from "./marks.ts";

const HEAD: LineRange = [1, 24];
const CONTEXT = 3;
const MOST_RUNS = 40;
const MOST_NAMED = 40;
/** A fold of fewer lines would take as much room as they do. */
const LEAST_FOLDED = 3;

/** `opened` are those that the user has asked for. The result is in order, and no two of its ranges touch. */
export function outlineOf(
  runs: readonly LineRun[],
  named: readonly number[],
  opened: readonly LineRange[],
): LineRange[] {
  const shown = runs.length > MOST_RUNS ? [...runs.slice(0, MOST_RUNS / 2), ...runs.slice(-MOST_RUNS / 2)] : runs;
  const around = [...shown.flatMap(({ from, to }) => [from, to]), ...named.slice(0, MOST_NAMED)].map(
    (line): LineRange => [Math.max(1, line - CONTEXT), line + CONTEXT],
  );
  const outline: LineRange[] = [];
  for (const [from, to] of [HEAD, ...around, ...opened].sort((a, b) => a[0] - b[0])) {
    const last = outline.at(-1);
    if (last && from <= last[1] + LEAST_FOLDED) last[1] = Math.max(last[1], to);
    else outline.push([from, to]);
  }
  return outline;
}
