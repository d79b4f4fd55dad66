// An appending table takes its types from its first file, which may have held only `OPEN`, or dates that read two ways.
import { Trait } from "../../table/traits.ts";
import { namesAnIdentifier } from "../../table/union/identity.ts";
import type { Outgrown } from "../job.ts";
import { makePlan, type Plan } from "./plan.ts";

/** The plan as it would be if the table did not ask for text, and the columns that this gives a type. */
export function unboundPlan(plan: Plan): { plan: Plan; outgrown: Outgrown[] } {
  const { columns, evidence, rules } = plan;
  const mayBeValues = columns.filter(
    ({ name, declared, isStrict }, at) =>
      isStrict &&
      declared?.dataType === "STRING" &&
      evidence.traits[at] & (Trait.NUMBER | Trait.TIME) &&
      !namesAnIdentifier(name),
  );
  if (mayBeValues.length === 0 || rules.hasSteps || rules.read.columnEdits) return { plan, outgrown: [] };
  const expected = rules.expected.filter((field) => !mayBeValues.some(({ name }) => name === field.name));
  const own = makePlan(plan.layout, { ...rules, expected }, evidence, plan);
  const outgrown = mayBeValues.flatMap((column): Outgrown[] => {
    const at = columns.indexOf(column);
    const { conversion, unit } = own.columns[at];
    const { dataType } = conversion;
    const hasFraction = (evidence.traits[at] & (Trait.FRACTION | Trait.LONE_POINT)) !== 0;
    const isMeasured = dataType === "FLOAT64" && (unit !== undefined || hasFraction);
    return dataType === "STRING" ? [] : [{ name: column.name, dataType, unit, isMeasured }];
  });
  return { plan: outgrown.length > 0 ? own : plan, outgrown };
}
