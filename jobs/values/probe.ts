import type { GridPart } from "../formats/format.ts";
import type { Layout } from "../layout/layout.ts";
import { addEvidence, type Evidence, startingEvidence } from "./evidence.ts";
import { makePlan, type Plan, type Rules } from "./plan.ts";
import { type RangeSummary, TableReader } from "./table-reader.ts";

const MOST_PROBED_BYTES = 1 << 17;
/** A longer probe would cost a small file more than the second passes that it saves. */
const MOST_PROBED_SHARE = 0.1;
const PROBED_ROWS = 200;

/** The evidence of a range, and the number that its lines count from. */
type Placed = { evidence: Evidence; lineShift: number };

function totalOf(plan: Plan, ranges: readonly Placed[]): Evidence {
  const total = { ...startingEvidence(plan.evidence), examples: [...plan.evidence.examples] };
  const isDeclared = (position: number): boolean => plan.columns[position]?.declared !== undefined;
  for (const { evidence, lineShift } of ranges) addEvidence(total, evidence, lineShift, isDeclared);
  // Once the clock has settled the order of dates, it is no longer followed.
  return { ...total, clockSteps: { ...plan.evidence.clockSteps, ...total.clockSteps } };
}

/** The plan that follows from a pass over these ranges. `goesOn`: they come after the rows that the plan has counted. */
export function revisePlan(plan: Plan, ranges: readonly Placed[], goesOn: boolean): Plan {
  const earlier = goesOn ? [{ evidence: { ...plan.evidence, examples: [] }, lineShift: 0 }] : [];
  const history = { ...plan, passCount: plan.passCount + 1 };
  const revised = makePlan(plan.layout, plan.rules, totalOf(plan, [...earlier, ...ranges]), history);
  if (plan.passCount === 0) return revised;
  // Near a tie, the sample of a text column and the exact count of its values could overrule each other for ever.
  const isRefuted = (at: number): boolean =>
    revised.columns[at]?.kind === "text" && (plan.columns[at].kind ?? "text") !== "text";
  return { ...revised, refuted: [...plan.refuted, ...[...plan.columns.keys()].filter(isRefuted)] };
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
  return makePlan(layout, rules, { ...evidence, folds: [] });
}
