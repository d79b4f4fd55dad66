// What the `read` options say of lines, as limits on the path.

import { type LineRange, rangesOf } from "../../table/line-ranges.ts";
import type { GivenRole, ReadOptions } from "../options.ts";

function holds(ranges: readonly LineRange[], line: number): boolean {
  return ranges.some(([from, to]) => line >= from && line <= to);
}

export class Given {
  /** The lines at which what is given changes. The model must see each. */
  readonly bounds: number[];
  /** No table lies below this line. */
  readonly lastLine: number;
  readonly options: ReadOptions;
  private readonly lines?: LineRange[];
  private readonly roles: [LineRange[], GivenRole][];

  constructor(options: ReadOptions) {
    const { lines, roles = {}, headerRow, unitsRow } = options;
    this.options = options;
    this.lines = lines === undefined ? undefined : rangesOf(lines);
    this.roles = Object.entries(roles).map(([range, role]) => [rangesOf(range), role]);
    if (typeof unitsRow === "number") this.roles.unshift([[[unitsRow, unitsRow]], "units"]);
    if (typeof headerRow === "number") this.roles.unshift([[[headerRow, headerRow]], "names"]);
    const ranges = [...(this.lines ?? []), ...this.roles.flatMap(([own]) => own)];
    this.bounds = ranges
      .flatMap(([from, to]) => [from, to + 1])
      .filter(Number.isFinite)
      .sort((a, b) => a - b);
    this.lastLine = Math.max(...(this.lines ?? [[1, Infinity]]).map(([, to]) => to));
  }

  private roleOf(line: number): GivenRole | undefined {
    const role = this.roles.find(([ranges]) => holds(ranges, line))?.[1];
    return role ?? (this.lines && !holds(this.lines, line) ? "note" : undefined);
  }

  /** The first line below `line` that the options say something new of. */
  nextBound(line: number): number {
    return this.bounds.find((bound) => bound > line + 1 || (bound > line && this.roleOf(bound))) ?? Infinity;
  }

  /** Whether a line may have a role, in that state of the model. */
  allows(line: number, role: GivenRole, state: string): boolean {
    const { headerRow, unitsRow } = this.options;
    if (line === headerRow) return state === "names";
    const given = this.bounds.length > 0 ? this.roleOf(line) : undefined;
    if (given) return role === given;
    if (state === "outside") return this.lines === undefined;
    return !(role === "names" && headerRow === "none") && !(role === "units" && unitsRow === "none");
  }
}
