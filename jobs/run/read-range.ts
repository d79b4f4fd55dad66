import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Fractions } from "../../storage/segments/widen.ts";
import type { TableStream } from "../../table/batch.ts";
import { type Fault, type Finding, UserError } from "../../table/errors.ts";
import type { GridPart, Position } from "../formats/format.ts";
import { mostBadRows, TooManyBadRows } from "../output/bad-rows.ts";
import { floatColumnsOf, holdStream, type Shape, textColumnsOf } from "../output/shape.ts";
import { type RangeOutput, type WrittenRange, writeRange } from "../output/write-range.ts";
import type { HeldInput, HeldRange, StepContext } from "../steps/step.ts";
import { fieldsOf } from "../values/output-columns.ts";
import type { Plan } from "../values/plan.ts";
import { PlanChanged, type Range, type RangeSummary, TableReader } from "../values/table-reader.ts";

export interface WriteRequest extends RangeOutput {
  shape: Shape;
  scratchDirectory: string;
}

export interface RangeRequest extends WriteRequest {
  plan: Plan;
  range: Range;
  /** The rows stop at a step that needs all of them, which keeps them in scratch files. */
  holds: boolean;
  /** A column of integers that turns out to have fractions is read to the end, and its segment amended afterwards. */
  keepsFractions: boolean;
}

export interface HeldRequest extends WriteRequest {
  plan: Plan;
  input: HeldInput;
}

/** A fault is returned, not thrown: it is void if the range began at a wrongly guessed line, or the plan changes. */
export interface WriteResult {
  written?: WrittenRange;
  fault?: Fault;
  badRows: Fault[];
  findings: Finding[];
}

export interface RangeResult extends WriteResult {
  /** Absent if the range could not be read to its end. */
  summary?: RangeSummary;
  held?: HeldRange;
  /** By cell position: the true numbers of INT32 columns that had fractions. The segment has them cut off. */
  fractions: Record<number, Fractions>;
}

/** Large batches make large row groups, which a wide table needs. Steps keep batches, so theirs are smaller. */
const BATCH_CELLS = { direct: 1 << 22, steps: 1 << 19 };

const LOOKUP_BYTES = 1 << 18;

function contextOf({ shape, scratchDirectory, name }: WriteRequest, result: WriteResult): StepContext {
  let directory: string | undefined;
  return {
    scratchDirectory() {
      // A job that starts again gives its ranges the same names, and must not add to the files of its first try.
      directory ??= join(scratchDirectory, `${name}-${randomUUID()}`);
      mkdirSync(directory, { recursive: true });
      return directory;
    },
    badRow(fault) {
      if (result.badRows.push(fault) >= mostBadRows(shape.rejects)) throw new TooManyBadRows();
    },
    finding: (finding) => void result.findings.push(finding),
    variables: shape.variables,
    append: shape.isNumbered ? { text: textColumnsOf(shape), floats: floatColumnsOf(shape) } : undefined,
  };
}

async function noteFault(result: WriteResult, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (error instanceof UserError) result.fault = error.fault;
    else if (!(error instanceof TooManyBadRows || error instanceof PlanChanged)) throw error;
  }
}

/** Writes rows whose types are settled. */
export async function readTyped(stream: TableStream | HeldInput, request: WriteRequest): Promise<WriteResult> {
  const result: WriteResult = { badRows: [], findings: [] };
  await noteFault(result, async () => {
    result.written = await writeRange(stream, request.shape, request, contextOf(request, result));
  });
  return result;
}

/** A row that a step refuses has lost its text by then. Its line is read again, so that the message can quote it. */
async function quoteLines(source: GridPart, { layout }: Plan, from: Position, faults: readonly Fault[]): Promise<void> {
  const wanted = faults.filter(({ line }) => line !== undefined).sort((a, b) => (b.line ?? 0) - (a.line ?? 0));
  if (!source.file || wanted.length === 0) return;
  const cursor = await source.open(from, layout.dialect, LOOKUP_BYTES);
  try {
    while (wanted.length > 0 && (await cursor.fill())) {
      while (wanted.length > 0 && cursor.next()) {
        for (; wanted.at(-1)?.line === cursor.row.line; wanted.pop())
          wanted[wanted.length - 1].text = cursor.lines?.rowText();
      }
    }
  } finally {
    await cursor.close();
  }
}

/** Takes the rows that a step holds through the rest of the steps. */
export async function readHeld(source: GridPart, request: HeldRequest): Promise<WriteResult> {
  const result = await readTyped(request.input, request);
  await quoteLines(source, request.plan, request.plan.layout.start, result.badRows);
  return result;
}

/** One pass over one range of cells. */
export async function readRange(source: GridPart, request: RangeRequest): Promise<RangeResult> {
  const { plan, range, shape, holds } = request;
  const result: RangeResult = { badRows: [], findings: [], fractions: {} };
  const context = contextOf(request, result);
  const ofReader = new Set<Fault>();
  const onBadRow = (fault: Fault): void => {
    ofReader.add(fault);
    context.badRow(fault);
  };
  const onFractions = (position: number, firstRow: number, values: Float64Array): void => {
    result.fractions[position] ??= { path: join(context.scratchDirectory(), `${position}.fractions`), firstRow };
    appendFileSync(
      result.fractions[position].path,
      new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
    );
  };
  const hasSteps = shape.steps.length > 0;
  const batchCells = hasSteps ? BATCH_CELLS.steps : BATCH_CELLS.direct;
  const reader = await TableReader.open(source, plan, range, {
    batchCells,
    reusesMemory: !hasSteps || holds,
    onBadRow,
    onFractions: request.keepsFractions ? onFractions : undefined,
  });

  try {
    await noteFault(result, async () => {
      const stream = { schema: fieldsOf(plan), batches: reader.batches() };
      if (holds) result.held = await holdStream(stream, shape, context);
      else result.written = await writeRange(stream, shape, request, context);
    });
    // A step may have failed only because of a type that later rows overturn, so the rest is still examined.
    await noteFault(result, async () => {
      if (!reader.hasFailed) result.summary = await reader.finish();
    });
  } finally {
    await reader.close();
  }
  const later = result.badRows.filter((fault) => !ofReader.has(fault));
  await quoteLines(source, plan, range.start, later);
  return result;
}
