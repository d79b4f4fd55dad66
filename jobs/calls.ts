import { type Fault, UserError } from "../table/errors.ts";
import { NotUtf8 } from "./formats/delimited/text-cursor.ts";
import type { Input } from "./input.ts";
import type { JobRequest, JobResult } from "./job.ts";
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

/** An error loses its class and its fields between threads, so those that matter travel as data. */
export type Reply = { value: unknown } | { fault: Fault } | { isNotUtf8: true } | { error: Error; code?: string };

export async function answer({ name, args }: Call): Promise<Reply> {
  try {
    return { value: await (CALLS[name] as (...given: unknown[]) => Promise<unknown>)(...args) };
  } catch (error) {
    if (error instanceof UserError) return { fault: error.fault };
    return error instanceof NotUtf8
      ? { isNotUtf8: true }
      : { error: error as Error, code: (error as NodeJS.ErrnoException).code };
  }
}

/** The calls, each made by `send`. */
export function callsThrough(send: (call: Call) => Promise<Reply>): Calls {
  const remote =
    (name: keyof Calls) =>
    async (...args: unknown[]): Promise<unknown> => {
      const reply = await send({ name, args });
      if ("value" in reply) return reply.value;
      if ("fault" in reply) throw new UserError(reply.fault);
      throw "isNotUtf8" in reply ? new NotUtf8() : Object.assign(reply.error, { code: reply.code });
    };
  return Object.fromEntries((Object.keys(CALLS) as (keyof Calls)[]).map((name) => [name, remote(name)])) as Calls;
}
