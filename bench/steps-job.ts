import { mkdtempSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { JobRunner, StepConfig } from "../jobs/job.ts";
import { createJobRunner } from "../jobs/runner.ts";
import { buildPipeline } from "../jobs/steps/pipeline.ts";

export const STEPS_JOB = fileURLToPath(import.meta.url);

/** Takes a file through the steps to synced segments. */
export async function timeJob(
  runner: JobRunner,
  path: string,
  steps: StepConfig[],
): Promise<{ seconds: number; rowCount: number }> {
  const directory = mkdtempSync(join(dirname(path), "segments-"));
  const start = performance.now();
  const { tables } = await runner.run({
    file: { path, name: "input.csv" },
    recipe: { steps },
    output: { kind: "segments", directory, prefix: "bench" },
    scratchDirectory: join(directory, "scratch"),
  });
  const seconds = (performance.now() - start) / 1000;
  rmSync(directory, { recursive: true });
  return { seconds, rowCount: tables[0].rowCount };
}

// Run by itself, it does one job and prints the process's peak memory in bytes.
if (process.argv[1] === STEPS_JOB) {
  const steps = JSON.parse(process.argv[3]);
  // A job that would go to a child process runs here instead, so that its memory counts.
  const runner = createJobRunner((await buildPipeline(steps)).needsProcess ? { threads: 0 } : {});
  await timeJob(runner, process.argv[2], steps);
  await runner.close();
  console.log(process.resourceUsage().maxRSS * 1024);
}
