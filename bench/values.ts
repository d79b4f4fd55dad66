// Times the job on files with odd cells, units and times in parts, beside the same rows in a clean file. It counts the
// processor time of one thread, since the disk varies by more than these files differ.
// node dist/bench/values.js [--scale N] [--cache FOLDER] [INPUT…]
import { readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createJobRunner } from "../jobs/run/runner.ts";
import { inputFiles } from "./inputs.ts";
import { timeJob } from "./steps-job.ts";

const INPUTS = ["odd-cells", "late-odd", "units", "date-and-time", "date-parts", "epoch", "elapsed"];
/** The best counts. The inputs take turns, so that a slow spell of the machine falls on all of them. */
const ROUNDS = 15;

/** These have more cells or more text than `long`. So each also has a twin of the same shape, from which no time follows. */
const TWINS: Record<string, (text: string) => string> = {
  "date-and-time": (text) => text.replaceAll(":", "_"),
  "date-parts": (text) => text.replace("year,month,day,hour,minute,second", "a,b,c,d,e,f"),
  elapsed: (text) => text.replaceAll(":", "_"),
};

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    scale: { type: "string", default: "0.5" },
    cache: { type: "string", default: join(tmpdir(), "tabledrop-bench") },
  },
});
const names = ["long", ...(positionals.length > 0 ? positionals : INPUTS)];
const paths = new Map<string, string>();
for (const name of names) {
  const [path] = await inputFiles(options.cache, name, Number(options.scale), 1);
  paths.set(name, path);
  if (!TWINS[name]) continue;
  const twin = join(options.cache, `${name}-twin.csv`);
  writeFileSync(twin, TWINS[name](readFileSync(path, "utf8")));
  paths.set(`${name} twin`, twin);
}

const seconds: Record<string, number> = {};
const runner = createJobRunner({ threads: 0 });
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, path] of paths) {
    const before = process.cpuUsage();
    await timeJob(runner, path, []);
    seconds[name] = Math.min(seconds[name] ?? Infinity, process.cpuUsage(before).user / 1e6);
  }
}
await runner.close();
for (const name of names) {
  const against = (other: string): string => `${(seconds[name] / seconds[other]).toFixed(2)}× ${other}`;
  const ratios = [against("long"), ...(TWINS[name] ? [against(`${name} twin`)] : [])];
  console.log(`${name.padEnd(14)} ${seconds[name].toFixed(3)} s  ${ratios.join(", ")}`);
}
