import { randomBytes } from "node:crypto";
import { accessSync, constants, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import type { Routine } from "../config/config.ts";
import { resolveStoredSchemas } from "../config/stored-schemas.ts";
import type { JobControl, JobRequest, JobResult } from "../jobs/job.ts";
import { createJobRunner } from "../jobs/runner.ts";
import { codeOf } from "../storage/system-error.ts";
import { quote, UserError } from "../table/errors.ts";
import type { Service } from "./service.ts";

export const DEFAULT_PREVIEW_ROWS = 10;
// Starting threads takes longer than reading a smaller file.
const LEAST_THREADED_BYTES = 8 << 20;

export interface PreviewOptions extends JobControl {
  routine?: string;
  /** How many rows of each table to return. The whole file is read and checked all the same. */
  rows?: number;
}

export interface Preview extends JobResult {
  /** The routine whose options were used. */
  routine?: string;
}

function sizeOf(path: string): number {
  try {
    accessSync(path, constants.R_OK);
  } catch (error) {
    const problem = codeOf(error) === "ENOENT" ? "There is no such file" : `The file cannot be read (${codeOf(error)})`;
    throw new UserError({ kind: "not-found", file: path, problem });
  }
  const stats = statSync(path);
  if (stats.isFile()) return stats.size;
  throw new UserError({ file: path, problem: "This is not a file", fix: "Name one file to preview." });
}

function routineFor({ config: { routines } }: Service, name: string | undefined): Routine | undefined {
  if (name === undefined) return routines.length === 1 ? routines[0] : undefined;
  const routine = routines.find((each) => each.name === name);
  if (routine) return routine;
  throw new UserError({ kind: "not-found", problem: `There is no routine ${quote(name)}` });
}

/** Runs the job that would ingest a file, and stores nothing. Only a routine that names a stored table opens the store. */
export async function previewFile(service: Service, path: string, options: PreviewOptions = {}): Promise<Preview> {
  const { rows = DEFAULT_PREVIEW_ROWS, signal, onProgress } = options;
  const size = sizeOf(path);
  const routine = routineFor(service, options.routine);
  const request: JobRequest = {
    file: { path: resolve(path), name: basename(path) },
    recipe: resolveStoredSchemas(routine?.recipe ?? {}, (table) => service.store.findTable(table).columns),
    output: { kind: "preview", rows: Math.min(rows, Number.MAX_SAFE_INTEGER) },
    scratchDirectory: join(tmpdir(), `tabledrop-${randomBytes(8).toString("hex")}`),
  };
  // A step may run for any time, and only a thread or a process can be stopped.
  const runner = createJobRunner(size < LEAST_THREADED_BYTES && !request.recipe.steps?.length ? { threads: 0 } : {});
  try {
    return { ...(await runner.run(request, { signal, onProgress })), routine: routine?.name };
  } finally {
    await runner.close();
  }
}
