import { UserError } from "../table/errors.ts";
import { codeOf } from "./system-error.ts";
import type { Order, Outcome } from "./threads.ts";

/** The other side of `RequestThreads`. `work` calls `checkWanted` now and then, which throws once it is cancelled. */
export function answering<Task, Result>(
  work: (task: Task, checkWanted: () => void) => Result | Promise<Result>,
): (order: Order<Task>) => Promise<Outcome<Result>> {
  return async ({ task, cancelled }) => {
    const checkWanted = (): void => {
      if (Atomics.load(cancelled, 0) !== 0) throw new Error("The task was cancelled.");
    };
    try {
      return { result: await work(task, checkWanted) };
    } catch (error) {
      if (error instanceof UserError) return { fault: error.fault };
      // An SqliteError is no native error, and would arrive without its message.
      const { message, stack } = error as Error;
      return { error: Object.assign(new Error(message), { stack }), code: codeOf(error) };
    }
  };
}
