import type { Position } from "../formats/format.ts";
import type { Shape } from "../output/shape.ts";
import { needsMuchMemory } from "../output/write-range.ts";
import { comparePlans, needsRowOrder, type Plan } from "../values/plan.ts";
import { revisePlan } from "../values/probe.ts";
import type { Range } from "../values/table-reader.ts";
import { amendRanges, isAmendable } from "./amend-ranges.ts";
import type { JobContext } from "./context.ts";
import { type PlacedResult, rangesOf, readRanges } from "./ranges.ts";
import type { RangeResult } from "./read-range.ts";
import type { GridSource } from "./tasks.ts";

/** Each thread would hold hundreds of megabytes for a wider file, so its ranges are read one by one. */
const MOST_PARALLEL_COLUMNS = 10_000;

/** A smaller file is read again faster than its segment could be written again. */
const LEAST_WIDENED_BYTES = 2 << 20;

export interface Pass {
  results: PlacedResult[];
  /** The plan that the evidence leads to. */
  plan: Plan;
  /**
   * - `settled`: the rows are right as written.
   * - `revised`: they must be written again, under the new plan.
   * - `disagrees`: they must be read again as one range.
   * - `stopped`: a fault or too many bad rows ended it.
   */
  outcome: "settled" | "revised" | "disagrees" | "stopped";
}

export function stepsNeedAllRows(job: JobContext, shape: Shape): boolean {
  return shape.steps.length > 0 && !job.pipeline?.rowsAreIndependent;
}

export function stepsHoldRows(job: JobContext, shape: Shape): boolean {
  return shape.steps.length > 0 && job.pipeline?.hold !== undefined;
}

/** How many ranges are read at a time. With two for each thread, one is parsed while the other waits for the disk. */
function concurrencyFor(shape: Shape, { columns }: Plan, threads: number): number {
  if (columns.length > MOST_PARALLEL_COLUMNS) return 1;
  return needsMuchMemory(shape, columns.length) ? threads : threads * 2;
}

/** Reads a table's rows from `start` to their end, under one plan. */
export async function readPass(
  job: JobContext,
  shape: Shape,
  source: GridSource,
  plan: Plan,
  start: Position,
  maySplit: boolean,
): Promise<Pass> {
  const { pool } = job;
  const holds = stepsHoldRows(job, shape);
  const needsOrder = shape.repeats !== undefined || (stepsNeedAllRows(job, shape) && !holds) || needsRowOrder(plan);
  const file = source.input.hasLines ? source.input.file : undefined;
  const goesOn = start.offset > plan.layout.start.offset;
  const mayAmend = !goesOn && isAmendable(job, shape);
  // An appending table has its types already.
  const keepsFractions = mayAmend && !shape.target && source.input.file.size >= LEAST_WIDENED_BYTES;
  let readBytes = 0;
  const read = async (range: Range): Promise<RangeResult> => {
    const result = await pool.tasks.readRange(source, { plan, range, holds, keepsFractions, ...job.newOutput(shape) });
    readBytes += (range.stop?.offset ?? file?.size ?? 0) - range.start.offset;
    pool.onProgress?.(file && readBytes > 0 ? Math.min(1, readBytes / (file.size - start.offset)) : 1);
    return result;
  };
  const ranges = rangesOf(maySplit && !needsOrder ? file : undefined, start, pool);
  const { results, wasCut } = await readRanges(ranges, concurrencyFor(shape, plan, pool.threads), read);

  // Each range of records numbers the keys that are new to it by itself, so their columns would not line up.
  const knowsNames = ({ summary }: RangeResult): boolean =>
    String(summary?.evidence.names) === String(plan.evidence.names);
  if (wasCut && plan.layout.isRecords && !results.every(knowsNames)) return { results, plan, outcome: "disagrees" };
  const summaries = results.flatMap(({ summary, lineShift }) => (summary ? [{ lineShift, ...summary }] : []));
  if (summaries.length < results.length) return { results, plan, outcome: "stopped" };
  const revised = revisePlan(plan, summaries, goesOn);
  const change = summaries.some(({ stale }) => stale) ? "different" : comparePlans(plan, revised);
  // A range may have taken `1,234` for a fraction, and the whole file show that it is none.
  if (change === "same" && results.every(({ fractions }) => Object.keys(fractions).length === 0))
    return { results, plan: revised, outcome: "settled" };
  const amended =
    change === "amendable" && mayAmend && (await amendRanges(job, shape, results, [plan, revised], keepsFractions));
  return { results: amended || results, plan: revised, outcome: amended ? "settled" : "revised" };
}
