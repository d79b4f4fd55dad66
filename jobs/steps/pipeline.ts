import type { Batch, TableStream } from "../../table/batch.ts";
import { type Fault, quote, UserError } from "../../table/errors.ts";
import { checkRowCount, type Field } from "../../table/schema.ts";
import type { StepConfig } from "../job.ts";
import { type ChosenStep, chooseStep } from "./list.ts";
import type { Pipeline, StepContext, StreamOrigin } from "./step.ts";

function checkNames(schema: readonly Field[]): void {
  const names = new Set<string>();
  for (const { name } of schema) {
    if (names.has(name)) {
      const problem = `Two columns would be named ${quote(name)}`;
      throw new UserError({ problem, fix: "Give the new column another name, or leave the other one out." });
    }
    names.add(name);
  }
}

async function* mapErrors(batches: AsyncIterable<Batch>, map: (error: unknown) => unknown): AsyncIterable<Batch> {
  try {
    yield* batches;
  } catch (error) {
    throw map(error);
  }
}

async function* limitRows(batches: AsyncIterable<Batch>): AsyncIterable<Batch> {
  let rowCount = 0;
  for await (const batch of batches) {
    rowCount += batch.rowCount;
    checkRowCount(rowCount);
    if (batch.rowCount > 0) yield batch;
  }
}

/** Runs one step so that its own faults bear its name, while errors of its input and of the job pass unchanged. */
async function runStep(
  { step, name, options }: ChosenStep,
  number: number,
  input: TableStream,
  job: StepContext,
  origins: StreamOrigin[],
): Promise<TableStream> {
  const label = name === undefined ? `step ${number}, ${step.name}` : `step ${quote(name)}`;
  const labelled = (fault: Fault): Fault => ({ ...fault, problem: `${fault.problem} (${label})` });
  const foreign = new Set<unknown>();
  const pass = (error: unknown): unknown => {
    foreign.add(error);
    return error;
  };
  const blame = (error: unknown): unknown =>
    error instanceof UserError && !foreign.has(error) ? new UserError(labelled(error.fault)) : error;
  const badRow = (fault: Fault): void => {
    try {
      job.badRow(labelled(fault));
    } catch (error) {
      throw pass(error);
    }
  };
  try {
    const { schema, batches } = await step.run({ ...input, batches: mapErrors(input.batches, pass) }, options, {
      origins,
      badRow,
      scratchDirectory: () => job.scratchDirectory(),
      finding: (finding) => job.finding({ ...finding, message: `${finding.message} (${label})` }),
    });
    checkNames(schema);
    return { schema, batches: mapErrors(limitRows(batches), blame) };
  } catch (error) {
    throw blame(error);
  }
}

export async function buildPipeline(steps: StepConfig[]): Promise<Pipeline> {
  const chosen = steps.map(chooseStep);
  const needs = { textColumns: [] as string[], rowsAreIndependent: true, needsProcess: false };
  for (const [at, { step, options }] of [...chosen.entries()].reverse()) {
    const earlier = chosen.slice(0, at).map((before) => before.step.name);
    const own = step.needs?.(options, { earlier, wantedAsText: needs.textColumns }) ?? {};
    needs.textColumns = own.textColumns ?? [];
    needs.rowsAreIndependent &&= own.rowsAreIndependent ?? false;
    needs.needsProcess ||= own.needsProcess ?? false;
  }
  return {
    ...needs,
    async run(input, context) {
      const origins: StreamOrigin[] = [];
      let stream = input;
      for (const [at, step] of chosen.entries()) stream = await runStep(step, at + 1, stream, context, origins);
      return stream;
    },
  };
}
