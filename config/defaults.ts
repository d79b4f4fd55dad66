import { createHash } from "node:crypto";
import { resolve } from "node:path";
import type { Config, Routine } from "./config.ts";
import { DEFAULTS } from "./default-values.ts";

/** Leaves out where the config lies and how long a command may take, so that it is the same on every machine. */
export function revisionOf({ recipe, pathFields, run }: Pick<Routine, "recipe" | "pathFields" | "run">): string {
  const deciding = [recipe.command?.argv, recipe.read, recipe.steps, recipe.table, pathFields, run?.argv];
  return createHash("sha256").update(JSON.stringify(deciding)).digest("hex").slice(0, 16);
}

export function defaultRoutine(watch: string): Routine {
  return {
    name: DEFAULTS.routine,
    watch,
    upload: true,
    files: [DEFAULTS.files],
    settleMs: DEFAULTS.settleMs,
    onChange: DEFAULTS.onChange,
    recipe: {},
    revision: revisionOf({ recipe: {} }),
  };
}

export function defaultConfig(folder: string): Config {
  return {
    dataDir: resolve(folder, DEFAULTS.dataDir),
    http: { host: DEFAULTS.host, port: DEFAULTS.port },
    routines: [defaultRoutine(resolve(folder, DEFAULTS.inbox))],
  };
}
