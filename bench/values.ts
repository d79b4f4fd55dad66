// Times the job on files with odd cells, units and times in parts, beside the same rows in a clean file. It counts the
// processor time of one thread, since the disk varies by more than these files differ.
// node dist/bench/values.js [--scale N] [--cache FOLDER] [INPUT…]
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createJobRunner } from "../jobs/run/runner.ts";
import { inputFiles } from "./inputs.ts";
import { timeJob } from "./steps-job.ts";

const INPUTS = ["odd-cells", "late-odd", "units", "date-and-time", "date-parts", "epoch", "elapsed"];
/** The best counts. The inputs take turns, so that a slow spell of the machine falls on all of them. */
const ROUNDS = 7;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    scale: { type: "string", default: "0.5" },
    cache: { type: "string", default: join(tmpdir(), "tabledrop-bench") },
  },
});
const cases: { name: string; path: string; seconds: number }[] = [];
for (const name of ["long", ...(positionals.length > 0 ? positionals : INPUTS)]) {
  const [path] = await inputFiles(options.cache, name, Number(options.scale), 1);
  cases.push({ name, path, seconds: Infinity });
}
const runner = createJobRunner({ threads: 0 });
for (let round = 0; round < ROUNDS; round++) {
  for (const one of cases) {
    const before = process.cpuUsage();
    await timeJob(runner, one.path, []);
    one.seconds = Math.min(one.seconds, process.cpuUsage(before).user / 1e6);
  }
}
await runner.close();
for (const { name, seconds } of cases)
  console.log(`${name.padEnd(14)} ${seconds.toFixed(3)} s  ${(seconds / cases[0].seconds).toFixed(2)}×`);
