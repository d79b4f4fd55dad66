import type { Batch, TableStream } from "../../table/batch.ts";
import { type Fault, quote, UserError } from "../../table/errors.ts";
import { checkRowCount, type Field } from "../../table/schema.ts";
import type { StepConfig } from "../job.ts";
import { type ChosenStep, chooseStep } from "./list.ts";
import type {
  Flow,
  HeldRange,
  HeldRows,
  HoldingStep,
  Pipeline,
  RunContext,
  StepContext,
  StreamOrigin,
} from "./step.ts";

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

/** Those of the steps' `inputs` whose values pass unchanged into these `outputs`. */
async function sourcesThrough(
  steps: readonly ChosenStep[],
  inputs: readonly string[],
  outputs: readonly string[],
): Promise<string[]> {
  if (outputs.length === 0) return [];
  let flow: Flow = { columns: inputs.map((name) => ({ name, sources: [name] })), origins: [] };
  for (const { step, options } of steps) flow = (await step.flow?.(flow, options)) ?? { ...flow, columns: [] };
  const wanted = new Set(outputs);
  const reaching = new Set(flow.columns.flatMap(({ name, sources }) => (wanted.has(name) ? sources : [])));
  return inputs.filter((name) => reaching.has(name));
}

interface Labelled {
  context: RunContext;
  /** Wraps the step's input, so that errors from earlier steps are not blamed on this one. */
  inputOf(stream: TableStream): TableStream;
  blame(error: unknown): unknown;
}

/** Makes a step's own faults bear its name, while errors of its input and of the job pass unchanged. */
function labelStep(chosen: readonly ChosenStep[], at: number, job: StepContext, origins: StreamOrigin[]): Labelled {
  const { step, name } = chosen[at];
  const label = name === undefined ? `step ${at + 1}, ${step.name}` : `step ${quote(name)}`;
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
  return {
    context: {
      origins,
      append: job.append,
      appendedAs: async (kind, outputs) =>
        new Set(await sourcesThrough(chosen.slice(at + 1), outputs, job.append?.[kind] ?? [])),
      badRow,
      scratchDirectory: () => job.scratchDirectory(),
      variables: job.variables,
      finding: (finding) => job.finding({ ...finding, message: `${finding.message} (${label})` }),
    },
    inputOf: (stream) => ({ ...stream, batches: mapErrors(stream.batches, pass) }),
    blame,
  };
}

async function holdStep({ step, options }: ChosenStep, input: TableStream, labelled: Labelled): Promise<unknown> {
  return (step as HoldingStep).hold(labelled.inputOf(input), options, labelled.context);
}

async function runStep(chosen: ChosenStep, input: TableStream | HeldRows, labelled: Labelled): Promise<TableStream> {
  const { step, options } = chosen;
  const { context, inputOf, blame } = labelled;
  const held = async (stream: TableStream): Promise<HeldRows> => ({
    schema: stream.schema,
    ranges: [{ held: await holdStep(chosen, stream, labelled), lineShift: 0 }],
    partition: { at: 0, count: 1 },
  });
  try {
    const { schema, batches } = await ("run" in step
      ? step.run(inputOf(input as TableStream), options, context)
      : step.release("ranges" in input ? input : await held(input), options, context));
    checkNames(schema);
    return { schema, batches: mapErrors(limitRows(batches), blame) };
  } catch (error) {
    throw blame(error);
  }
}

function namesOf(schema: readonly Field[]): string[] {
  return schema.map(({ name }) => name);
}

export async function buildPipeline(steps: StepConfig[]): Promise<Pipeline> {
  const chosen = steps.map(chooseStep);
  const needs = chosen.map(({ step, options }) => step.needs?.(options) ?? {});
  const afterMoving = needs.findIndex(({ onlyMovesCells }) => !onlyMovesCells);
  const needingAll = [...needs.keys()].filter((at) => !needs[at].rowsAreIndependent);
  const [first] = needingAll;

  async function runSteps(
    input: TableStream | HeldRows,
    [start, end]: number[],
    context: StepContext,
    origins: StreamOrigin[],
  ): Promise<TableStream> {
    let stream = input;
    for (let at = start; at < end; at++)
      stream = await runStep(chosen[at], stream, labelStep(chosen, at, context, origins));
    return stream as TableStream;
  }

  async function hold(input: TableStream, context: StepContext): Promise<HeldRange> {
    const origins: StreamOrigin[] = [];
    const stream = await runSteps(input, [0, first], context, origins);
    const labelled = labelStep(chosen, first, context, origins);
    try {
      return { schema: stream.schema, origins, held: await holdStep(chosen[first], stream, labelled) };
    } catch (error) {
      throw labelled.blame(error);
    }
  }

  return {
    textColumns: needs[0]?.textColumns ?? [],
    rowsAreIndependent: needingAll.length === 0,
    needsProcess: needs.some(({ needsProcess }) => needsProcess),
    hasPartitions: needingAll.length === 1 && needs[first].hasPartitions === true,
    sourcesOf: (outputs, schema) => sourcesThrough(chosen, namesOf(schema), outputs),
    movedTextOf: (schema) =>
      sourcesThrough(chosen.slice(0, afterMoving), namesOf(schema), needs[afterMoving]?.textColumns ?? []),
    hold: first !== undefined && "hold" in chosen[first].step ? hold : undefined,
    run: (input, context) =>
      "ranges" in input
        ? runSteps(input, [first, chosen.length], context, [...input.origins])
        : runSteps(input, [0, chosen.length], context, []),
  };
}
