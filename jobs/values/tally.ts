/** How often something happened, and where first. */
export interface Tally {
  count: number;
  line?: number;
  /** The first cell, where a finding quotes it. */
  text?: string;
}

export function count(tally: Tally, line: number | undefined, times = 1): void {
  tally.count += times;
  tally.line ??= line;
}
