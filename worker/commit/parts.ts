import type { JobTable } from "../../jobs/job.ts";

/** Puts before each name how often it has come before, and then `separator`. */
export function numbered(names: readonly string[], separator: string): string[] {
  const counts = new Map<string, number>();
  return names.map((name) => {
    const count = counts.get(name) ?? 0;
    counts.set(name, count + 1);
    return `${count}${separator}${name}`;
  });
}

/** What identifies each of a file's tables from one version to the next: its sheet or group, and its place in that. */
export function partKeys(tables: readonly JobTable[]): string[] {
  const parts = tables.map(({ part }) => part ?? "");
  return numbered(parts, ":");
}
