import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import type { StepConfig } from "../../jobs/job.ts";
import { buildPipeline } from "../../jobs/steps/pipeline.ts";
import { type Batch, sliceBatch, type TableStream, type Value, valueAt, vectorOf } from "../../table/batch.ts";
import { type Fault, type Finding, UserError } from "../../table/errors.ts";
import type { DataType, Field } from "../../table/schema.ts";

const root = mkdtempSync(join(tmpdir(), "tabledrop-steps-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** `"id a:INT32"`: names with their types, STRING where none is given. */
export function fields(spec: string): Field[] {
  return spec.split(" ").map((column) => {
    const [name, dataType = "STRING"] = column.split(":");
    return { name, dataType: dataType as DataType, properties: {} };
  });
}

export function streamOf(schema: Field[], batches: Iterable<Batch>): TableStream {
  async function* each() {
    yield* batches;
  }
  return { schema, batches: each() };
}

/** The rows in batches of `batchRows`, on lines 2, 3, … */
export function table(spec: string | Field[], rows: Value[][], batchRows = 2): TableStream {
  const schema = typeof spec === "string" ? fields(spec) : spec;
  const column = (at: number) => rows.map((row) => row[at]);
  const whole = {
    rowCount: rows.length,
    vectors: schema.map(({ dataType }, at) => vectorOf(dataType, column(at))),
    lines: Float64Array.from(rows, (_, row) => row + 2),
  };
  const batches = [];
  for (let start = 0; start < rows.length; start += batchRows) {
    batches.push(sliceBatch(whole, start, Math.min(rows.length, start + batchRows)));
  }
  return streamOf(schema, batches);
}

export async function start(steps: StepConfig[], input: TableStream, onBadRow = "fail", variables = undefined) {
  const scratch = mkdtempSync(join(root, "job-"));
  const bad: Fault[] = [];
  const findings: Finding[] = [];
  const output = await (await buildPipeline(steps)).run(input, {
    scratchDirectory: () => scratch,
    variables,
    finding: (finding) => findings.push(finding),
    badRow(fault) {
      if (onBadRow === "fail") throw new UserError(fault);
      bad.push(fault);
    },
  });
  return { ...output, bad, findings, scratchFiles: () => readdirSync(scratch) };
}

export async function run(steps: StepConfig[], input: TableStream, onBadRow = "fail", variables = undefined) {
  const output = await start(steps, input, onBadRow, variables);
  const rows: Value[][] = [];
  const lines: (number | undefined)[] = [];
  for await (const batch of output.batches) {
    for (let row = 0; row < batch.rowCount; row++) {
      rows.push(batch.vectors.map((vector) => valueAt(vector, row)));
      lines.push(batch.lines?.[row]);
    }
  }
  const spec = output.schema.map(({ name, dataType }) => (dataType === "STRING" ? name : `${name}:${dataType}`));
  return { ...output, spec: spec.join(" "), rows, lines };
}
