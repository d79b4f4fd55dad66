// An error loses its class and its fields between threads, so those that matter travel as data.
import { type Fault, UserError } from "../table/errors.ts";
import { codeOf } from "./system-error.ts";

export type Outcome<Result = unknown> = { result: Result } | { fault: Fault } | { error: Error; code?: string };

export async function outcomeOf<Result>(work: () => Result | Promise<Result>): Promise<Outcome<Result>> {
  try {
    return { result: await work() };
  } catch (error) {
    if (error instanceof UserError) return { fault: error.fault };
    // An SqliteError is no native error, and would arrive without its message.
    const { message, stack } = error as Error;
    return { error: Object.assign(new Error(message), { stack }), code: codeOf(error) };
  }
}

/** Gives the result, or throws what the work threw. */
export function resultOf<Result>(outcome: Outcome<Result>): Result {
  if ("result" in outcome) return outcome.result;
  throw "fault" in outcome ? new UserError(outcome.fault) : Object.assign(outcome.error, { code: outcome.code });
}
