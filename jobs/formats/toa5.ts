import type { ReadOptions } from "../options.ts";

/** Campbell Scientific's TOA5 has a line about the station, then names, units and how each value was processed. */
export function publishedLayout(firstCells: readonly string[], line: number): ReadOptions | undefined {
  return firstCells[0] === "TOA5" ? { headerRow: line + 1, unitsRow: line + 2 } : undefined;
}
