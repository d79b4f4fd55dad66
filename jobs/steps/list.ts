import { z } from "zod";
import type { StepConfig } from "../job.ts";
import { csvJoin } from "./csv-join.ts";
import { metaPivot } from "./meta-pivot.ts";
import { pivot } from "./pivot.ts";
import { sql } from "./sql.ts";
import type { Step } from "./step.ts";
import { streamToTable } from "./stream-to-table.ts";
import { tableToStream } from "./table-to-stream.ts";

export const STEPS: readonly Step[] = [pivot, tableToStream, streamToTable, metaPivot, csvJoin, sql];

/** What any step may have, beside its kind or among its options. */
export const labels = z.object({
  name: z
    .string()
    .regex(/^\p{L}[\p{L}\d_]*$/u, "must be a letter, then letters, digits or _")
    .optional()
    .describe("What the step's errors call it."),
  comment: z.string().optional().describe("A note for whoever reads the config."),
});

const NEEDING_NO_OPTIONS = STEPS.filter(({ options }) => options.safeParse({}).success).map(({ name }) => name);

function writtenOptions({ name, doc, options, shorthand }: Step): z.ZodType {
  const spellings: z.ZodType[] = [options.extend(labels.shape)];
  if (shorthand) spellings.push(options.shape[shorthand]);
  if (NEEDING_NO_OPTIONS.includes(name)) spellings.push(z.null());
  return (spellings.length > 1 ? z.union(spellings) : spellings[0]).optional().describe(doc);
}

function kindsIn(entry: StepConfig): Step[] {
  return STEPS.filter(({ name }) => entry[name] !== undefined);
}

/** One entry of a routine's `steps`, in any of the ways that it may be written. */
export const stepEntry = z.union([
  z.enum(NEEDING_NO_OPTIONS),
  z
    .strictObject({ ...Object.fromEntries(STEPS.map((step) => [step.name, writtenOptions(step)])), ...labels.shape })
    .refine(
      (entry) => kindsIn(entry).length === 1,
      `must hold exactly one of ${STEPS.map(({ name }) => name).join(", ")}. Begin each step with a dash`,
    ),
]);

export interface ChosenStep {
  step: Step;
  name?: string;
  options: Record<string, unknown>;
}

/** The step that an entry names, and its options with their defaults. */
export function chooseStep(written: StepConfig | string): ChosenStep {
  const parsed = stepEntry.parse(written);
  const entry: StepConfig = typeof parsed === "string" ? { [parsed]: null } : parsed;
  const [step] = kindsIn(entry);
  const given = entry[step.name];
  const all = (typeof given === "string" ? { [step.shorthand as string]: given } : (given ?? {})) as StepConfig;
  const { name = entry.name, comment: _, ...options } = all;
  return { step, name: name as string | undefined, options: step.options.parse(options) };
}
