// What a later version's rows are to the earlier one's: the table "Another version" in docs/watching.md.
import type { Comparison } from "../../storage/rows/fingerprints.ts";
import type { Properties } from "../../table/schema.ts";
import { distinctCount, isMonotonic, isSubsequence, matchLengths, sharedCount } from "./sequences.ts";

/** Fewer rows than these may be the same by chance, when they stand in another order. */
const LEAST_REORDERED_ROWS = 10;
/** Two units may end and begin with the same rows, such as the zeros of a sweep. */
const LEAST_DISTINCT_OVERLAP = 3;

const DATE_OR_TIME = /\d:\d\d|\d[-./]\d\d?[-./]\d/;
const UNIT_WORDS =
  /seri[ae]|barcode|prüfling|\b(?:s\/?n|id|uut|dut|unit|lot|batch|charge|specimen|sample|board|device|part|cell|wafer)\b/i;
const START_WORDS = /start|begin|\btested\b/i;
const PROGRESS_WORDS =
  /^n$|count|anzahl|zeilen|\b(?:rows?|lines?|records?|points?|samples|readings|scans|entries|total|last|status|state|progress|elapsed|duration|size|length|checksum|crc)\b/i;

export type Verdict =
  /** The later rows are the earlier ones, perhaps with more. */
  | { kind: "holds"; hasMore: boolean }
  | { kind: "corrected"; rowCount: number }
  /** The later rows begin with the last `overlap` earlier ones, and go on. */
  | { kind: "slides"; overlap: number }
  /** The later rows are a stretch of the earlier ones. */
  | { kind: "part"; isEnd: boolean }
  /** `isSimilar` if most of the earlier rows are there, as after a correction. */
  | { kind: "other"; isSimilar: boolean };

export const UNRELATED: Verdict = { kind: "other", isSimilar: false };

export interface Preambles {
  earlier: Properties;
  later: Properties;
}

/**
 * Two units can measure the same, and then only the preamble tells them apart. That of a log changes too, so the more
 * the rows themselves say, the less it counts.
 */
export function namesAnotherUnit({ earlier, later }: Preambles, rows: "timed" | "moved-on" | "same"): boolean {
  return Object.entries(earlier).some(([key, value]) => {
    const now = Object.hasOwn(later, key) ? later[key] : value;
    const words = key.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ");
    if (now === value || value === "" || PROGRESS_WORDS.test(words)) return false;
    if (DATE_OR_TIME.test(value) && DATE_OR_TIME.test(now) && !UNIT_WORDS.test(value)) {
      return rows !== "timed" && START_WORDS.test(words);
    }
    return rows === "same" || UNIT_WORDS.test(words) || UNIT_WORDS.test(value);
  });
}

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

async function verdictOnRows(comparison: Comparison): Promise<Verdict> {
  const { earlier, later, keepsColumns } = comparison;
  const [count, laterCount] = [earlier.rows.length, later.rows.length];
  const holds: Verdict = { kind: "holds", hasMore: laterCount > count };
  if (keepsColumns && isSubsequence(earlier.rows, later.rows)) return holds;
  const shared = sharedCount(earlier.rows, later.rows);
  const other: Verdict = { kind: "other", isSimilar: shared * 2 >= count };
  if (!keepsColumns) return other;
  if (shared === count && distinctCount(earlier.rows) >= LEAST_REORDERED_ROWS) return holds;

  const lengths = matchLengths(later.rows, earlier.rows);
  const isEnd = lengths[count - laterCount] === laterCount;
  if (laterCount === 0 || lengths.includes(laterCount)) return { kind: "part", isEnd };
  const start = lengths.findIndex((length, at) => at + length === count);
  if (start > 0 && isWindow(comparison, count - start)) return { kind: "slides", overlap: count - start };

  if (!other.isSimilar) return other;
  const keepsTimes =
    hasTimes(comparison) && sharedCount(earlier.keys as Float64Array, later.keys as Float64Array) === count;
  return keepsTimes || (await comparison.fillsGaps()) ? { kind: "corrected", rowCount: count - shared } : other;
}

export async function verdictOn(comparison: Comparison, preambles: Preambles): Promise<Verdict> {
  const verdict = await verdictOnRows(comparison);
  const isSame = comparison.later.rows.length <= comparison.earlier.rows.length && verdict.kind !== "slides";
  const rows = hasTimes(comparison) ? "timed" : isSame && verdict.kind !== "other" ? "same" : "moved-on";
  return namesAnotherUnit(preambles, rows) ? UNRELATED : verdict;
}

/** The verdict on a file, from those on its tables. Rows are replaced only if no table would lose any. */
export function verdictOnFile(verdicts: readonly Verdict[]): Verdict {
  const changed = verdicts.filter(({ kind }) => kind !== "holds");
  const hasMore = verdicts.some((verdict) => verdict.kind === "holds" && verdict.hasMore);
  if (changed.length <= 1) return changed[0] ?? { kind: "holds", hasMore };
  const corrections = changed.flatMap((verdict) => (verdict.kind === "corrected" ? verdict.rowCount : []));
  if (corrections.length === changed.length)
    return { kind: "corrected", rowCount: corrections.reduce((a, b) => a + b) };
  if (changed.every(({ kind }) => kind === "part")) return { kind: "part", isEnd: false };
  return { kind: "other", isSimilar: changed.every((verdict) => verdict.kind !== "other" || verdict.isSimilar) };
}
