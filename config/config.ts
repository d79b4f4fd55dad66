import type { Recipe } from "../jobs/job.ts";

/** A program to start, never through a shell. `cwd` is the config file's folder. */
export type Command = NonNullable<Recipe["command"]>;

/** The test result to make for each file. Every value is a template such as `{serial}`. */
export interface ResultTemplate {
  programName?: string;
  status?: string;
  serialNumber?: string;
  partNumber?: string;
  operator?: string;
  hostName?: string;
  systemId?: string;
  properties?: Record<string, string>;
  startedAt?: string;
}

export interface Routine {
  name: string;
  /** The absolute path of the watched folder. Absent for a routine that only takes uploads and `ingest`. */
  watch?: string;
  upload: boolean;
  /** Globs for a file's path below `watch`, or for an upload's name. */
  files: string[];
  pathFields?: string;
  settleMs: number;
  /** How long one job may take. Absent, that follows from the size of its file. */
  timeoutMs?: number;
  /** `moveTo` is absolute. */
  after?: { moveTo: string };
  onChange: "keep-both" | "replace";
  onFailure?: Command;
  /** A program that loads the file itself, in place of the job. */
  run?: Command;
  result?: ResultTemplate;
  /** Give it to `resolveStoredSchemas` before a job gets it. */
  recipe: Recipe;
  /** A hash of what decides the routine's result. It holds no path of this machine. */
  revision: string;
}

/** The settings in force: defaults applied, paths absolute. It is plain JSON. */
export interface Config {
  /** The config file, if there is one. */
  file?: string;
  dataDir: string;
  http: { host: string; port: number; apiKey?: string };
  redisUrl?: string;
  /** Absent when stored originals are kept for good. */
  keepFilesDays?: number;
  routines: Routine[];
}

/** What the command line says. Its paths are relative to the current folder. */
export interface ConfigOverrides {
  config?: string;
  data?: string;
  watch?: string;
  port?: number;
}
