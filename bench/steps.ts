// Times each step, from a CSV file to synced segments, beside the same operation in DuckDB, from CSV to Parquet.
// Alone: node dist/bench/steps.js [--only TEXT] [--scale N] [--seed N] [--memory]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { DuckDBInstance } from "@duckdb/node-api";
import { execaNode } from "execa";
import { createJobRunner } from "../jobs/run/runner.ts";
import { sqlText } from "../storage/query/sql-text.ts";
import { CASES, type StepCase } from "./steps-cases.ts";
import { writeInput } from "./steps-inputs.ts";
import { STEPS_JOB, timeJob } from "./steps-job.ts";

interface StepsOptions {
  /** Runs only the cases whose name holds this text. */
  only?: string;
  scale: number;
  seed: number;
  /** Also measures peak memory, at ten times the input. */
  memory?: boolean;
}

interface StepFigure {
  name: string;
  rowCount: number;
  seconds: number;
  duckDbSeconds: number;
  peakBytes?: number;
}

/** The best counts, and the first also warms up. */
const RUNS = 3;

async function timeDuckDb(path: string, sql: string): Promise<{ seconds: number; rowCount: number }> {
  const instance = await DuckDBInstance.create(":memory:", { temp_directory: `${path}.spill` });
  const connection = await instance.connect();
  const start = performance.now();
  const query = `WITH input AS (FROM read_csv(${sqlText(path)})) FROM (${sql})`;
  const { rowsChanged } = await connection.run(`COPY (${query}) TO ${sqlText(`${path}.parquet`)}`);
  const seconds = (performance.now() - start) / 1000;
  connection.closeSync();
  instance.closeSync();
  rmSync(`${path}.parquet`);
  return { seconds, rowCount: rowsChanged };
}

async function timeCase({ name, steps, sql }: StepCase, path: string): Promise<StepFigure> {
  const figure = { name, rowCount: 0, seconds: Infinity, duckDbSeconds: Infinity };
  const runner = createJobRunner();
  try {
    for (let run = 0; run < RUNS; run++) {
      const ours = await timeJob(runner, path, steps);
      const theirs = await timeDuckDb(path, sql);
      if (ours.rowCount !== theirs.rowCount) throw new Error(`${name}: ${ours.rowCount} rows, not ${theirs.rowCount}.`);
      figure.rowCount = ours.rowCount;
      figure.seconds = Math.min(figure.seconds, ours.seconds);
      figure.duckDbSeconds = Math.min(figure.duckDbSeconds, theirs.seconds);
    }
  } finally {
    await runner.close();
  }
  return figure;
}

async function benchSteps({ only = "", scale, seed, memory }: StepsOptions): Promise<StepFigure[]> {
  const directory = mkdtempSync(join(tmpdir(), "tabledrop-bench-"));
  const path = join(directory, "input.csv");
  const cases = CASES.filter(({ name }) => name.includes(only));
  const figures = new Map<StepCase, StepFigure>();
  try {
    for (const input of new Set(cases.map((stepCase) => stepCase.input))) {
      const sharing = cases.filter((stepCase) => stepCase.input === input);
      writeInput(input, path, scale, seed);
      for (const stepCase of sharing) figures.set(stepCase, await timeCase(stepCase, path));
      if (!memory) continue;
      writeInput(input, path, scale * 10, seed);
      for (const stepCase of sharing) {
        const { stdout } = await execaNode(STEPS_JOB, [path, JSON.stringify(stepCase.steps)]);
        (figures.get(stepCase) as StepFigure).peakBytes = Number(stdout);
      }
    }
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
  return cases.map((stepCase) => figures.get(stepCase) as StepFigure);
}

function stepsTable(figures: StepFigure[]): string {
  const rows = figures.map(({ name, rowCount, seconds, duckDbSeconds, peakBytes }) => [
    name,
    rowCount.toLocaleString("en-US"),
    seconds.toFixed(2),
    duckDbSeconds.toFixed(2),
    `${(seconds / duckDbSeconds).toFixed(2)}×`,
    peakBytes === undefined ? "" : (peakBytes / 1e6).toFixed(0),
  ]);
  const header = ["Step", "Rows out", "Tabledrop, s", "DuckDB, s", "Our time ÷ DuckDB's", "Peak MB at 10×"];
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

const text = { type: "string" } as const;
const { values } = parseArgs({ options: { only: text, scale: text, seed: text, memory: { type: "boolean" } } });
const options = { ...values, scale: Number(values.scale ?? 1), seed: Number(values.seed ?? 1) };
console.log(stepsTable(await benchSteps(options)));
