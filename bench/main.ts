import { mkdirSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { benchIngest } from "./ingest.ts";
import { INPUTS } from "./inputs.ts";

const DEFAULT_INPUTS = ["long", "precise", "wide", "many", "xlsx"];

const program = new Command("npm run bench --")
  .description("Times Tabledrop beside other readers, on inputs made from a seed.")
  .argument("[inputs...]", `"all", or some of: ${Object.keys(INPUTS).join(", ")}`, DEFAULT_INPUTS)
  .option("--scale <n>", "multiplies each input's rows", Number, 1)
  .option("--seed <n>", "chooses the values", Number, 1)
  .option("--runs <n>", "timed runs after the warm-up; the best counts", Number, 3)
  .option("--python <program>", "a Python that has pyarrow, polars and fastexcel", "python3")
  .option("--cache <dir>", "where inputs are kept", join(tmpdir(), "tabledrop-bench"))
  .option("--no-peers", "time Tabledrop alone")
  .parse();

const { scale, seed, runs, python, cache, peers } = program.opts();
const [given]: string[][] = program.processedArgs;
const inputs = given.includes("all") ? Object.keys(INPUTS) : given;
for (const input of inputs) if (!Object.hasOwn(INPUTS, input)) program.error(`There is no input "${input}".`);
mkdirSync(cache, { recursive: true });
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}, scale ${scale}, seed ${seed}\n`);
await benchIngest({ inputs, scale, seed, runs, python, cache, withPeers: peers });
