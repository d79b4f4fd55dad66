import type { Shift } from "../../../table/zone.ts";
import { count, type Tally } from "../tally.ts";

/** A fold is the hour that the clocks show twice when summer time ends. This is what one column's rows did in it. */
export interface FoldRun {
  /** The cell position. Derived columns count down from -1. */
  position: number;
  shift: Shift;
  firstWall: number;
  lastWall: number;
  /** The times of the rows around them, in UTC. */
  previous?: number;
  next?: number;
  /** The steps from each row to the next. */
  forward: Tally;
  back: Tally;
  equal: Tally;
}

/** Rows before `line` take one of the hour's two offsets, and the rest the other. No `line`: order cannot tell. */
export interface Fold {
  position: number;
  at: number;
  line?: number;
  descending: boolean;
}

export function startRun(position: number, shift: Shift, wall: number, previous: number | undefined): FoldRun {
  return {
    position,
    shift,
    firstWall: wall,
    lastWall: wall,
    previous,
    forward: { count: 0 },
    back: { count: 0 },
    equal: { count: 0 },
  };
}

export function extendRun(run: FoldRun, wall: number, line: number): void {
  count(wall > run.lastWall ? run.forward : wall < run.lastWall ? run.back : run.equal, line);
  run.lastWall = wall;
}

/** The hour's second showing starts at the one step against the direction of the rows. */
function settleFold(run: FoldRun): Fold {
  const { position, shift, previous, next, forward, back, equal } = run;
  const byNeighbours = previous === undefined ? next !== undefined && next < shift.at : previous > shift.at;
  const descending = previous === undefined && next === undefined ? back.count > forward.count : byNeighbours;
  const against = descending ? forward : back;
  const fold = { position, at: shift.at, descending };
  if (against.count > 0) return { ...fold, line: against.count === 1 ? against.line : undefined };
  if (equal.count === 1 && forward.count + back.count === 0) return { ...fold, line: equal.line };

  // A file that ends or begins within the hour shows it once, next to the rows that lead into or out of it.
  const hour = shift.before - shift.after;
  const [early, late] = descending ? [shift.after, shift.before] : [shift.before, shift.after];
  if (next === undefined && previous !== undefined && Math.abs(run.firstWall - early - previous) <= hour) {
    return { ...fold, line: Number.MAX_SAFE_INTEGER };
  }
  const leadsOut = previous === undefined && next !== undefined && Math.abs(next - (run.lastWall - late)) <= hour;
  return { ...fold, line: leadsOut ? 0 : undefined };
}

/** The folds that earlier passes settled, and those that these runs do. */
export function settleFolds(runs: readonly FoldRun[], earlier: readonly Fold[]): Fold[] {
  const isNew = ({ position, shift }: FoldRun): boolean => !foldAt(earlier, position, shift);
  return [...earlier, ...runs.filter(isNew).map(settleFold)];
}

export function foldAt(folds: readonly Fold[], position: number, shift: Shift): Fold | undefined {
  return folds.find((fold) => fold.position === position && fold.at === shift.at);
}

export function unfold(wall: number, line: number, shift: Shift, fold: Fold & { line: number }): number {
  return wall - (line < fold.line !== fold.descending ? shift.before : shift.after);
}
