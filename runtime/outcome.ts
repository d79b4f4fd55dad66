// An error loses its class and its fields between threads, so those that matter travel as data.
import { codeOf } from "./system-error.ts";

export type Outcome<Result = unknown> = { result: Result } | { error: Error; code?: string; fault?: unknown };

/** Gives an error that came from another thread or process its class again, going by its `fault`. */
export type RestoreError = (error: Error) => Error;

export async function outcomeOf<Result>(work: () => Result | Promise<Result>): Promise<Outcome<Result>> {
  try {
    return { result: await work() };
  } catch (error) {
    // An SqliteError is no native error, and would arrive without its message.
    const { message, stack, fault } = error as Error & { fault?: unknown };
    return { error: Object.assign(new Error(message), { stack }), code: codeOf(error), fault };
  }
}

/** Gives the result, or throws what the work threw. */
export function resultOf<Result>(outcome: Outcome<Result>, restoreError: RestoreError): Result {
  if ("result" in outcome) return outcome.result;
  const { error, ...fields } = outcome;
  throw restoreError(Object.assign(error, fields));
}
