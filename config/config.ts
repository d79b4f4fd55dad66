import type { Recipe } from "../jobs/job.ts";
import type { WrittenConfig, WrittenRoutine } from "./schema.ts";

/** A program to start, never through a shell. `cwd` is the config file's folder. */
export type Command = NonNullable<Recipe["command"]>;

/** The keys that loading turns into a `Recipe`, a `Command` or a list. */
type Resolved = "files" | "command" | "run" | "onFailure" | "onSilence" | "read" | "steps" | "table";

/** A routine as `schema.ts` describes it, with defaults applied and paths absolute. */
export interface Routine extends Omit<WrittenRoutine, Resolved> {
  files: string[];
  onFailure?: Command;
  onSilence?: Command;
  run?: Command;
  /** Give it to `resolveStoredSchemas` before a job gets it. */
  recipe: Recipe;
  /** A hash of what decides the routine's result. It holds no path of this machine. */
  revision: string;
}

/** The settings in force: defaults applied, paths absolute. It is plain JSON. */
export interface Config extends Omit<WrittenConfig, "schemas" | "routines"> {
  /** The config file, if there is one. */
  file?: string;
  routines: Routine[];
}

/** What the command line says. Its paths are relative to the current folder. */
export interface ConfigOverrides {
  config?: string;
  data?: string;
  watch?: string;
  port?: number;
}
