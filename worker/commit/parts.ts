import type { JobTable } from "../../jobs/job.ts";

/** What identifies each of a file's tables from one version to the next: its sheet or group, and its place in that. */
export function partKeys(tables: readonly JobTable[]): string[] {
  const counts = new Map<string, number>();
  return tables.map(({ part = "" }) => {
    const count = counts.get(part) ?? 0;
    counts.set(part, count + 1);
    return `${count}:${part}`;
  });
}
