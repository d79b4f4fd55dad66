import { statSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { UserError } from "../table/errors.ts";
import type { Config, ConfigOverrides } from "./config.ts";
import { loadConfig } from "./load.ts";

/** Polling also sees a file that was replaced, one behind a link, and one on a share. */
const POLL_MS = 250;

function stampAt(path: string): string {
  try {
    const { size, mtimeMs, ctimeMs, ino } = statSync(path);
    return `${size}:${mtimeMs}:${ctimeMs}:${ino}`;
  } catch {
    return "";
  }
}

/** The config file and the files that it refers to, for a process that outlives their changes. */
export class ConfigFiles {
  readonly #overrides: ConfigOverrides;
  /** As each file was when it was last read. */
  readonly #stamps = new Map<string, string>();

  constructor(overrides: ConfigOverrides) {
    this.#overrides = { ...overrides };
  }

  async load(): Promise<Config> {
    this.#stamps.clear();
    const config = await loadConfig(this.#overrides, process.env, (path) => this.#stamps.set(path, stampAt(path)));
    // From now on a missing file is a mistake, and not a wish for the defaults.
    if (config.file !== undefined) this.#overrides.config ??= [...this.#stamps.keys()][0];
    return config;
  }

  /** A save that fails, as on a full disk, leaves an empty file. Taking it would drop every routine and the API key. */
  #emptiness({ file }: Config): UserError | undefined {
    const [stamp] = this.#stamps.values();
    if (!stamp.startsWith("0:")) return undefined;
    return new UserError({ file, problem: "The file is empty", fix: "For the defaults, write {} in it." });
  }

  /** Gives the config, or what is wrong with it, after each change, until `signal` aborts. Call `load` first. */
  async *changes(signal: AbortSignal): AsyncGenerator<Config | Error> {
    const now = (): string => [...this.#stamps.keys()].map(stampAt).join();
    const asRead = (): string => [...this.#stamps.values()].join();
    for (let before = now(); ; ) {
      await delay(POLL_MS, undefined, { signal }).catch(() => {});
      if (signal.aborted) return;
      // A file that is half saved, or still empty, can be a valid config, so it must first be still.
      const isStill = before === now();
      before = now();
      if (!isStill || before === asRead()) continue;
      const loaded = await this.load().catch((error: Error) => error);
      if (now() === asRead()) yield loaded instanceof Error ? loaded : (this.#emptiness(loaded) ?? loaded);
    }
  }
}
