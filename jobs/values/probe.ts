import type { GridPart } from "../formats/format.ts";
import type { Layout } from "../layout/layout.ts";
import { addEvidence, type Evidence, startingEvidence } from "./evidence.ts";
import { makePlan, type Plan, type Rules } from "./plan.ts";
import { type RangeSummary, TableReader } from "./table-reader.ts";

const MOST_PROBED_BYTES = 1 << 17;
/** A longer probe would cost a small file more than the second passes that it saves. */
const MOST_PROBED_SHARE = 0.1;
const PROBED_ROWS = 200;

/** The plan that follows from one under which these ranges were read. Each comes with the number that its lines count from. */
export function revisePlan(plan: Plan, summaries: readonly { evidence: Evidence; lineShift: number }[]): Plan {
  const total = { ...startingEvidence(plan.evidence), examples: [...plan.evidence.examples] };
  const isDeclared = (position: number): boolean => plan.columns[position]?.declared !== undefined;
  for (const { evidence, lineShift } of summaries) addEvidence(total, evidence, lineShift, isDeclared);
  return makePlan(plan.layout, plan.rules, total, plan.folds);
}

/** Proposes a plan from the table's first rows. */
export async function probePlan(source: GridPart, layout: Layout, rules: Rules): Promise<Plan> {
  const blind = makePlan(layout, rules, startingEvidence());
  const { start } = layout;
  const bytes = Math.min(MOST_PROBED_BYTES, (source.file?.size ?? Infinity) * MOST_PROBED_SHARE);
  const range = { start, stop: { line: start.line + PROBED_ROWS, offset: start.offset + Math.ceil(bytes) } };
  const reader = await TableReader.open(source, blind, range, {
    batchCells: 0,
    reusesMemory: true,
    isProbe: true,
    onBadRow: () => {},
  });
  const { evidence }: RangeSummary = await reader.finish().finally(() => reader.close());
  // A repeated hour can be settled only from all its rows.
  return revisePlan(blind, [{ evidence: { ...evidence, folds: [] }, lineShift: 0 }]);
}
