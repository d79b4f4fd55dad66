import { type Outcome, outcomeOf } from "./outcome.ts";
import type { Order } from "./threads.ts";

/** The other side of `RequestThreads`. `work` calls `checkWanted` now and then, which throws once it is cancelled. */
export function answering<Task, Result>(
  work: (task: Task, checkWanted: () => void) => Result | Promise<Result>,
): (order: Order<Task>) => Promise<Outcome<Result>> {
  return ({ task, cancelled }) => {
    const checkWanted = (): void => {
      if (Atomics.load(cancelled, 0) !== 0) throw new Error("The task was cancelled.");
    };
    return outcomeOf(() => work(task, checkWanted));
  };
}
