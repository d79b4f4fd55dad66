const UNITS = [
  ["days", 86_400],
  ["h", 3_600],
  ["min", 60],
] as const;

/** "0.6 s", "90 s", "3.5 min". */
export function roughDuration(seconds: number): string {
  const [unit, size] = UNITS.find(([, each]) => seconds >= 2 * each) ?? ["s", 1];
  return `${Number((seconds / size).toPrecision(seconds / size < 100 ? 2 : 3))} ${unit}`;
}
