import type { ReadOptions } from "../options.ts";

/** Campbell Scientific's TOA5 has a line about the station, then names, units and how each value was processed. */
export function publishedLayout(firstLine: string, line: number): ReadOptions | undefined {
  if (!/^"?TOA5\b/.test(firstLine)) return undefined;
  return { headerRow: line + 1, unitsRow: line + 2, roles: { [line]: "note", [line + 3]: "setting" } };
}
