import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { JobRunner, StepConfig } from "../jobs/job.ts";
import { createJobRunner } from "../jobs/run/runner.ts";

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

/** The peak memory of this process's children, which only Linux tells. */
function childrensPeakBytes(): number {
  const list = `/proc/self/task/${process.pid}/children`;
  const children = existsSync(list) ? (readFileSync(list, "utf8").match(/\d+/g) ?? []) : [];
  const peaks = children.map((pid) => /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
  return peaks.reduce((sum, kilobytes) => sum + Number(kilobytes) * 1024, 0);
}

// Run by itself, it does one job and prints the peak memory in bytes, of this process and of a sql step's together.
if (process.argv[1] === STEPS_JOB) {
  const runner = createJobRunner();
  await timeJob(runner, process.argv[2], JSON.parse(process.argv[3]));
  console.log(process.resourceUsage().maxRSS * 1024 + childrensPeakBytes());
  await runner.close();
}
