import { accessSync, constants, existsSync, mkdtempSync, realpathSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Routine } from "../../config/config.ts";
import { resolveStoredSchemas } from "../../config/stored-schemas.ts";
import type { JobControl, JobFile, JobRequest, JobResult } from "../../jobs/job.ts";
import type { ReadOptions } from "../../jobs/options.ts";
import { createJobRunner, type LocalRunner } from "../../jobs/run/runner.ts";
import { codeOf } from "../../runtime/system-error.ts";
import { type Lesson, lessonsOf } from "../../storage/catalog/lessons.ts";
import { CATALOG_FILE } from "../../storage/store.ts";
import { UserError } from "../../table/errors.ts";
import { RoutineChooser } from "../../worker/given.ts";
import { pathFieldsOf } from "../../worker/match.ts";
import { TargetGuesser } from "../../worker/runs/targets.ts";
import { readAsTaught, withTaught } from "../../worker/runs/teaching.ts";
import type { Service } from "../service.ts";
import { removeScratch } from "../store/scratch.ts";

export const DEFAULT_PREVIEW_ROWS = 10;
// Starting threads takes longer than reading a smaller file.
const LEAST_THREADED_BYTES = 8 << 20;

export interface PreviewOptions extends JobControl {
  routine?: string;
  /** How many rows of each table to return. The whole file is read and checked all the same. */
  rows?: number;
  /** Given in place of the routine's stored ones. */
  lessons?: Lesson[];
}

export interface Preview extends JobResult {
  /** The routine whose options were used: the first, if several watch the file. */
  routine: string;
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

/** Runs the job that would ingest a file, and stores nothing. It creates no store. */
export async function previewFile(service: Service, path: string, options: PreviewOptions = {}): Promise<Preview> {
  const size = sizeOf(path);
  const realPath = realpathSync.native(path);
  const [{ routine, name }] = new RoutineChooser(service.config.routines, options.routine).choose(realPath);
  // A step may run for any time, and only a thread or a process can be stopped.
  const threads = size < LEAST_THREADED_BYTES && !routine.recipe.steps?.length ? 0 : undefined;
  return previewWith(service, routine, { path: realPath, name }, threads, options);
}

/** Lends a runner, and a folder for one request. `threads` is as for `createJobRunner`. */
export async function withScratchRunner<Result>(
  threads: number | undefined,
  work: (runner: LocalRunner, scratchDirectory: string) => Promise<Result>,
): Promise<Result> {
  // Only its owner can enter such a folder, and an unpacked copy of the file may be put in it.
  const scratchDirectory = mkdtempSync(join(tmpdir(), "tabledrop-"));
  const runner = createJobRunner({ threads });
  try {
    return await work(runner, scratchDirectory);
  } finally {
    await runner.close();
    await removeScratch(scratchDirectory);
  }
}

/** `threads` is as for `createJobRunner`. */
export async function previewWith(
  service: Service,
  routine: Routine,
  file: JobFile,
  threads: number | undefined,
  { rows = DEFAULT_PREVIEW_ROWS, signal, onProgress, lessons }: PreviewOptions,
): Promise<Preview> {
  return withScratchRunner(threads, async (runner, scratchDirectory) => {
    const request: JobRequest = {
      file,
      recipe: resolveStoredSchemas(routine.recipe, (table) => service.store.findTable(table).columns),
      pathFields: pathFieldsOf(routine, file.name),
      output: { kind: "preview", rows: Math.min(rows, Number.MAX_SAFE_INTEGER) },
      scratchDirectory,
    };
    const read = (taught: ReadOptions): Promise<JobResult> =>
      runner.run({ ...request, recipe: withTaught(request.recipe, taught) }, { signal, onProgress });
    if (!existsSync(join(service.config.dataDir, CATALOG_FILE))) return { ...(await read({})), routine: routine.name };
    const { catalog } = service.store;
    const appends = routine.recipe.table?.append === true;
    if (appends) request.targets = new TargetGuesser(catalog).guess(routine, request, [], []);
    const reader = { routine: routine.name, file, appends, read, discard: async () => {} };
    return {
      ...(await readAsTaught(catalog, reader, lessons ?? lessonsOf(catalog, routine.name))),
      routine: routine.name,
    };
  });
}
