// What a later version's rows are to the earlier one's: the table "Another version" in docs/watching.md.
import type { Comparison } from "../../storage/rows/fingerprints.ts";
import { namesAnotherUnit, type Preambles } from "./preamble.ts";
import { distinctCount, isMonotonic, isSubsequence, matchLengths, sharedCount } from "./sequences.ts";

/** Fewer rows than these may be the same by chance, when they stand in another order. */
const LEAST_REORDERED_ROWS = 10;
/** Two units may end and begin with the same rows, such as the zeros of a sweep. */
const LEAST_DISTINCT_OVERLAP = 3;

export type Verdict =
  /** The later rows are the earlier ones, perhaps with more. */
  | { kind: "holds"; hasMore: boolean }
  | { kind: "corrected"; rowCount: number }
  /** The later rows are `overlap` of the earlier ones, and new ones in place of the rest. */
  | { kind: "slides"; overlap: number }
  /** The later rows are some of the earlier ones. `isSure` if they can be no shorter unit that measured the same. */
  | { kind: "part"; isSure: boolean }
  /** `isSimilar` if most of the earlier rows are there, as after a correction. */
  | { kind: "other"; isSimilar: boolean };

export const UNRELATED: Verdict = { kind: "other", isSimilar: false };

/** A date alone, or a clock that stands still, tells no row from another. */
function hasTimes({ keysAreTimes, earlier: { keys } }: Comparison): boolean {
  return keysAreTimes && keys !== undefined && keys.length > 1 && distinctCount(keys) * 2 > keys.length;
}

/** Whether a clock or a counter runs on through the overlap, or the overlap is too varied to be chance. */
function isWindow({ earlier, later }: Comparison, overlap: number): boolean {
  const lastKeys = earlier.keys?.subarray(-overlap - 1, -overlap);
  const keys = lastKeys && later.keys && new Float64Array(1 + later.keys.length);
  keys?.set(lastKeys as Float64Array);
  keys?.set(later.keys as Float64Array, 1);
  if (keys && isMonotonic(keys)) return true;
  return distinctCount(later.rows.subarray(0, overlap)) >= LEAST_DISTINCT_OVERLAP;
}

function rangeOf(times: Float64Array): string {
  const known = times.filter((time) => !Number.isNaN(time)).sort();
  return `${known[0]} ${known.at(-1)}`;
}

/** A row with a time of its own is known wherever it stands. `shared` rows are in both versions. */
function verdictByTimes({ earlier, later }: Comparison, shared: number): Verdict | undefined {
  const [times, laterTimes] = [earlier.keys as Float64Array, later.keys as Float64Array];
  const sharedTimes = sharedCount(times, laterTimes);
  const dropsInnerRows = sharedTimes === laterTimes.length && rangeOf(times) === rangeOf(laterTimes);
  if (shared * 2 >= times.length && (sharedTimes === times.length || dropsInnerRows))
    return { kind: "corrected", rowCount: times.length - shared };
  if (shared === laterTimes.length) return { kind: "part", isSure: true };
  return shared > 0 && sharedTimes === shared ? { kind: "slides", overlap: shared } : undefined;
}

async function verdictOnRows(comparison: Comparison): Promise<Verdict> {
  const { earlier, later, keepsColumns } = comparison;
  const [count, laterCount] = [earlier.rows.length, later.rows.length];
  const holds: Verdict = { kind: "holds", hasMore: laterCount > count };
  if (keepsColumns && isSubsequence(earlier.rows, later.rows)) return holds;
  const shared = sharedCount(earlier.rows, later.rows);
  const other: Verdict = { kind: "other", isSimilar: shared * 2 >= count };
  if (!keepsColumns) return other;
  const isTimed = hasTimes(comparison);
  if (shared === count && (isTimed || distinctCount(earlier.rows) >= LEAST_REORDERED_ROWS)) return holds;
  const byTimes = isTimed && verdictByTimes(comparison, shared);
  if (byTimes) return byTimes;

  const lengths = matchLengths(later.rows, earlier.rows);
  const isEnd = lengths[count - laterCount] === laterCount;
  if (laterCount === 0 || lengths.includes(laterCount)) return { kind: "part", isSure: isEnd };
  const start = lengths.findIndex((length, at) => at + length === count);
  if (start > 0 && isWindow(comparison, count - start)) return { kind: "slides", overlap: count - start };

  return other.isSimilar && (await comparison.fillsGaps()) ? { kind: "corrected", rowCount: count - shared } : other;
}

export async function verdictOn(comparison: Comparison, preambles: Preambles): Promise<Verdict> {
  const verdict = await verdictOnRows(comparison);
  const hasNewRows = comparison.later.rows.length > comparison.earlier.rows.length;
  const isSame = !hasNewRows && verdict.kind !== "slides" && verdict.kind !== "other";
  return namesAnotherUnit(preambles, { isTimed: hasTimes(comparison), isSame }) ? UNRELATED : verdict;
}

/** The verdict on a file, from those on its tables. Rows are replaced only if no table would lose any. */
export function verdictOnFile(verdicts: readonly Verdict[]): Verdict {
  const changed = verdicts.filter(({ kind }) => kind !== "holds");
  const hasMore = verdicts.some((verdict) => verdict.kind === "holds" && verdict.hasMore);
  if (changed.length <= 1) return changed[0] ?? { kind: "holds", hasMore };
  const corrections = changed.flatMap((verdict) => (verdict.kind === "corrected" ? verdict.rowCount : []));
  if (corrections.length === changed.length)
    return { kind: "corrected", rowCount: corrections.reduce((a, b) => a + b) };
  if (changed.every(({ kind }) => kind === "part")) return { kind: "part", isSure: false };
  return { kind: "other", isSimilar: changed.every((verdict) => verdict.kind !== "other" || verdict.isSimilar) };
}
