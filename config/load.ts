import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../table/errors.ts";
import type { Config, ConfigOverrides, Routine } from "./config.ts";
import { DEFAULTS } from "./default-values.ts";
import { defaultConfig, defaultRoutine } from "./defaults.ts";
import { findOverlap } from "./overlap.ts";

/** `--watch` moves the only routine. Among several it moves the one named `default`, adding it if need be. */
function watching(routines: Routine[], watch: string): Routine[] {
  const moved = routines.length === 1 ? routines[0] : routines.find(({ name }) => name === DEFAULTS.routine);
  if (!moved) return [...routines, { ...defaultRoutine(watch), upload: false }];
  return routines.map((routine) => (routine === moved ? { ...routine, watch } : routine));
}

function override(config: Config, { data, watch, port }: ConfigOverrides, env: NodeJS.ProcessEnv): Config {
  return {
    ...config,
    dataDir: data === undefined ? config.dataDir : resolve(data),
    http: {
      ...config.http,
      port: port ?? config.http.port,
      apiKey: env.TABLEDROP_API_KEY || config.http.apiKey,
      readKey: env.TABLEDROP_READ_KEY || config.http.readKey,
    },
    redisUrl: env.TABLEDROP_REDIS_URL || config.redisUrl,
    routines: watch === undefined ? config.routines : watching(config.routines, resolve(watch)),
  };
}

/** A raw /, ? or # ends a password early, and its start would be taken for the host and port, which the log shows. */
function isRedisUrl(text: string): boolean {
  try {
    const { username, password, pathname, search, hash } = new URL(text);
    decodeURIComponent(`${username}:${password}`);
    return /^rediss?:\/\//.test(text) && /^(?:\/\d*)?$/.test(pathname) && !search.includes("@") && hash === "";
  } catch {
    return false;
  }
}

/**
 * Reads and checks the whole config. The command line and the environment win over the file.
 * `onFile` hears of each file that the result depends on, before that is read.
 */
export async function loadConfig(
  overrides: ConfigOverrides = {},
  env: NodeJS.ProcessEnv = process.env,
  onFile: (path: string) => void = () => {},
): Promise<Config> {
  onFile(overrides.config ?? DEFAULTS.configFile);
  const path = overrides.config ?? (existsSync(DEFAULTS.configFile) ? DEFAULTS.configFile : undefined);
  // zod and yaml take longer to load than a small command takes to run.
  const read = path === undefined ? undefined : await (await import("./read.ts")).readConfigFile(path, onFile);
  const config = override(read?.config ?? defaultConfig("."), overrides, env);
  if (config.redisUrl !== undefined && !isRedisUrl(config.redisUrl)) {
    // The URL is not shown, because it may hold a password.
    const fix =
      "Write it as redis://[user:password@]host:6379[/0]. In a password, write % as %25, / as %2F, ? as %3F and # as %23.";
    throw new UserError({ problem: "TABLEDROP_REDIS_URL or redisUrl is not a Redis URL", fix });
  }
  const overlap = findOverlap(config);
  if (overlap) throw read?.source.error(overlap.key, overlap.fault) ?? new UserError(overlap.fault);
  return config;
}
