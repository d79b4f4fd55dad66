import type { InputFile, Position } from "../formats/format.ts";
import type { Footer, Layout } from "../layout/layout.ts";
import type { ReadOptions } from "../options.ts";
import type { Shape } from "../output/shape.ts";
import { needsMuchMemory } from "../output/write-piece.ts";
import { type Plan, type Rules, samePlan } from "../values/plan.ts";
import { revisePlan } from "../values/probe.ts";
import type { Range } from "../values/table-reader.ts";
import { hasShifts } from "../values/zone.ts";
import type { JobRun } from "./job-run.ts";
import type { HeldRequest, PieceResult, RangeRequest, RangeResult } from "./read-piece.ts";
import { type PlacedResult, rangesOf, readRanges } from "./read-ranges.ts";

/** Each thread would hold hundreds of megabytes for a wider file, so its ranges are read one by one. */
const MOST_SHARED_COLUMNS = 10_000;

/** A part made of cells, wherever its tasks run. */
export interface Cells {
  /** The text, if it can be cut into ranges. */
  file?: InputFile;
  findLayout(from: Position, options: ReadOptions, isBelowTable: boolean): Promise<Layout | Footer>;
  probePlan(layout: Layout, rules: Rules): Promise<Plan>;
  readRange(request: RangeRequest): Promise<RangeResult>;
  readHeld(request: HeldRequest): Promise<PieceResult>;
}

export interface Pass {
  results: PlacedResult[];
  /** The plan that the evidence leads to. */
  plan: Plan;
  /**
   * - `holds`: the rows are right as written.
   * - `revised`: they must be written again, under the new plan.
   * - `disagrees`: they must be read again as one range.
   * - `stopped`: a fault or too many bad rows ended it.
   */
  outcome: "holds" | "revised" | "disagrees" | "stopped";
}

export function stepsNeedAllRows(run: JobRun, shape: Shape): boolean {
  return shape.steps.length > 0 && !run.pipeline?.rowsAreIndependent;
}

export function stepsHoldRows(run: JobRun, shape: Shape): boolean {
  return shape.steps.length > 0 && run.pipeline?.hold !== undefined;
}

/** How many ranges are read at a time. With two for each thread, one is parsed while the other waits for the disk. */
function lanesFor(shape: Shape, { columns }: Plan, threads: number): number {
  if (columns.length > MOST_SHARED_COLUMNS) return 1;
  return needsMuchMemory(shape, columns.length) ? threads : threads * 2;
}

/** Reads a table's rows from `start` to their end, under one plan. */
export async function readPass(
  run: JobRun,
  shape: Shape,
  cells: Cells,
  plan: Plan,
  start: Position,
  maySplit: boolean,
): Promise<Pass> {
  const { crew } = run;
  const holds = stepsHoldRows(run, shape);
  const needsOrder =
    shape.repeats !== undefined ||
    (stepsNeedAllRows(run, shape) && !holds) ||
    plan.columns.some(({ zone }) => zone !== undefined && hasShifts(zone));
  const { file } = cells;
  let readBytes = 0;
  const read = async (range: Range): Promise<RangeResult> => {
    const result = await cells.readRange({ plan, range, holds, ...run.newPiece(shape) });
    readBytes += (range.stop?.offset ?? file?.size ?? 0) - range.start.offset;
    crew.onProgress?.(file && readBytes > 0 ? Math.min(1, readBytes / (file.size - start.offset)) : 1);
    return result;
  };
  const ranges = rangesOf(maySplit && !needsOrder ? file : undefined, start, crew);
  const { results, wasCut } = await readRanges(ranges, lanesFor(shape, plan, crew.threads), read);

  // Ranges of records cannot agree on a column for a new key, nor go on into a record that spans their cut.
  const knowsNames = ({ reading }: RangeResult): boolean =>
    String(reading?.evidence.names) === String(plan.evidence.names);
  if (wasCut && plan.layout.isRecords && !results.every(knowsNames)) return { results, plan, outcome: "disagrees" };
  const readings = results.flatMap(({ reading, lineShift }) => (reading ? [{ lineShift, ...reading }] : []));
  if (readings.length < results.length) return { results, plan, outcome: "stopped" };
  const revised = revisePlan(plan, readings);
  return {
    results,
    plan: revised,
    outcome: !readings.some(({ stale }) => stale) && samePlan(plan, revised) ? "holds" : "revised",
  };
}
