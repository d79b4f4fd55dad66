import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, Option } from "commander";
import { hasRedis } from "../processes.ts";
import { FAULTS, type Fault, OWN_MOUNTS } from "./faults.ts";
import { type Plan, Rig } from "./rig.ts";

const MODES = ["embedded", "bullmq"];

const program = new Command("npm run chaos --")
  .description("Brings in files under seeded faults, and checks that every acknowledged row is stored exactly once.")
  .argument("[faults...]", `some of: ${Object.keys(FAULTS).join(", ")}`, Object.keys(FAULTS))
  .addOption(new Option("--mode <mode>", "one dispatcher only").choices(MODES))
  .option("--seed <n>", "chooses the files and the moments", Number, 1)
  .option("--kills <n>", "kills for each dispatcher; the other faults repeat in proportion", Number, 200)
  .option("--life-ms <n>", "how long the writers leave each version on the disk, at least", Number, 100)
  .addOption(new Option("--root <dir>", "the folder to use, inside a mount namespace").hideHelp())
  .parse();
const options = program.opts<{ mode?: string; seed: number; kills: number; lifeMs: number; root?: string }>();
const [names]: string[][] = program.processedArgs;

async function endure(title: string, { cause }: Fault, plan: Plan): Promise<boolean> {
  const rig = new Rig(plan);
  try {
    await cause(rig, plan);
    const counts = Object.entries(await rig.audit()).map(([what, count]) => `${String(count).padStart(10)}  ${what}`);
    console.log([`${title}: passed`, ...counts].join("\n"));
    return true;
  } catch (error) {
    rig.saveLogs();
    console.error(`${title}: FAILED. The logs are in ${plan.root}\n`, error);
    return false;
  } finally {
    await rig.close();
  }
}

function endureInOwnMounts(name: string, mode: string, { seed, kills, root }: Plan): boolean {
  const args = [name, "--mode", mode, "--seed", String(seed), "--kills", String(kills), "--root", root];
  const [unshare, ...flags] = OWN_MOUNTS;
  return spawnSync(unshare, [...flags, process.execPath, process.argv[1], ...args], { stdio: "inherit" }).status === 0;
}

for (const name of names) {
  if (!Object.hasOwn(FAULTS, name)) program.error(`There is no fault "${name}".`);
  const fault = FAULTS[name];
  for (const mode of MODES.filter((each) => each === (options.mode ?? each))) {
    const withRedis = mode === "bullmq";
    const title = `${name}, ${mode}, seed ${options.seed}`;
    if (fault.onlyWithRedis && !withRedis) continue;
    const lacking = withRedis && !hasRedis() ? "redis-server" : fault.needs?.isThere() === false && fault.needs.what;
    if (lacking) {
      console.error(`${title}: SKIPPED, because it needs ${lacking}`);
      if (process.env.CI) process.exitCode = 1;
      continue;
    }
    const root = options.root ?? realpathSync(mkdtempSync(join(tmpdir(), "tabledrop-chaos-")));
    const plan = { ...options, withRedis, root };
    const isOutside = fault.mounts && options.root === undefined;
    const hasPassed = isOutside ? endureInOwnMounts(name, mode, plan) : await endure(title, fault, plan);
    if (!hasPassed) process.exitCode = 1;
    else if (options.root === undefined) rmSync(root, { recursive: true });
  }
}

// The long form, with no fault named, ends with every test: the slow ones too, and all cases of the property tests.
if (program.args.length === 0 && spawnSync("npm run test:thorough", { shell: true, stdio: "inherit" }).status !== 0) {
  process.exitCode = 1;
}
