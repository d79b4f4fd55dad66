// A job and its result as they travel through Redis.
import { randomBytes } from "node:crypto";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Routine } from "../../config/config.ts";
import type { JobRequest, JobResult, Recipe } from "../../jobs/job.ts";
import { codeOf, messageOf } from "../../runtime/system-error.ts";
import { type Fault, UserError } from "../../table/errors.ts";
import { nameBelow } from "../match.ts";
import { Setback, type SetbackKind } from "../runs/setback.ts";
import { VERSION } from "./names.ts";

const RESOLVED_KEYS = ["read", "steps", "table"] as const satisfies (keyof Recipe)[];

export interface Order {
  routine: string;
  revision: string;
  version: string;
  /** Its paths are below the data folder, which each machine mounts where it likes. */
  request: Omit<JobRequest, "recipe">;
  /** Where `serve` has departed from the routine, as by writing out a stored table's columns. Null leaves a part out. */
  resolved: { [Key in (typeof RESOLVED_KEYS)[number]]?: Recipe[Key] | null };
}

export type Answer =
  { result: JobResult } | { fault: Fault } | { message: string; code?: string; setback?: SetbackKind };

function withPaths(request: Order["request"], change: (path: string) => string): Order["request"] {
  const { file, output, scratchDirectory } = request;
  return {
    ...request,
    file: { ...file, path: change(file.path) },
    output: output.kind === "segments" ? { ...output, directory: change(output.directory) } : output,
    scratchDirectory: change(scratchDirectory),
  };
}

function inStore(dataDir: string, path: string): string {
  const name = nameBelow(dataDir, path);
  if (name === undefined) throw new Error(`A job names ${path}, which is outside the data folder`);
  return name;
}

export function orderOf(dataDir: string, routine: Routine, { recipe, ...request }: JobRequest): Order {
  const differing = RESOLVED_KEYS.filter((key) => !isDeepStrictEqual(recipe[key], routine.recipe[key]));
  return {
    routine: routine.name,
    revision: routine.revision,
    version: VERSION,
    request: withPaths(request, (path) => inStore(dataDir, path)),
    resolved: Object.fromEntries(differing.map((key) => [key, recipe[key] ?? null])),
  };
}

/** The job for this machine. Any command comes from `routine`, which is this machine's own. */
export function requestOf(dataDir: string, routine: Routine, order: Order): JobRequest {
  const request = withPaths(order.request, (name) => resolve(dataDir, inStore(dataDir, resolve(dataDir, name))));
  const { output, scratchDirectory } = request;
  const resolved = RESOLVED_KEYS.filter((key) => key in order.resolved);
  // A Redis that comes back from an old snapshot repeats orders. They must not touch what the first time committed.
  const mark = randomBytes(4).toString("hex");
  return {
    ...request,
    recipe: {
      ...routine.recipe,
      ...Object.fromEntries(resolved.map((key) => [key, order.resolved[key] ?? undefined])),
    },
    output: output.kind === "segments" ? { ...output, prefix: `${output.prefix}-${mark}` } : output,
    scratchDirectory: join(scratchDirectory, mark),
  };
}

export function answerOf(error: unknown): Answer {
  if (error instanceof UserError) return { fault: error.fault };
  return { message: messageOf(error), code: codeOf(error), ...(error instanceof Setback && { setback: error.kind }) };
}

export function resultOf(answer: Answer): JobResult {
  if ("result" in answer) return answer.result;
  if ("fault" in answer) throw new UserError(answer.fault);
  const { message, code, setback } = answer;
  throw setback ? new Setback(setback, message) : Object.assign(new Error(message), { code });
}
