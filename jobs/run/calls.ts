import { type Outcome, outcomeOf, resultOf } from "../../runtime/outcome.ts";
import type { Input } from "../input/prepare.ts";
import type { JobRequest, JobResult } from "../job.ts";
import { readInput, runJob } from "./run-job.ts";
import { TASKS } from "./tasks.ts";

const ALONE = { tasks: TASKS, threads: 1 };

/** What a thread or a child process can be asked to do. */
export const CALLS = {
  ...TASKS,
  readInput: (request: JobRequest, input: Input): Promise<JobResult> => readInput(request, input, ALONE),
  runJob: (request: JobRequest): Promise<JobResult> =>
    runJob(request, ALONE, (input) => readInput(request, input, ALONE)),
};

export type Calls = typeof CALLS;

export interface Call {
  name: keyof Calls;
  args: unknown[];
}

export function answer({ name, args }: Call): Promise<Outcome> {
  return outcomeOf(() => (CALLS[name] as (...given: unknown[]) => Promise<unknown>)(...args));
}

/** The calls, each made by `send`. */
export function callsThrough(send: (call: Call) => Promise<Outcome>): Calls {
  const remote =
    (name: keyof Calls) =>
    async (...args: unknown[]): Promise<unknown> =>
      resultOf(await send({ name, args }));
  return Object.fromEntries((Object.keys(CALLS) as (keyof Calls)[]).map((name) => [name, remote(name)])) as Calls;
}
