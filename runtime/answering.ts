// The far side of a thread pool or a child process.
import { optimiseLater } from "./compiling.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";
import type { Order } from "./threads.ts";

/** A thread's default export. `work` may call `checkWanted` now and then, which throws once it is cancelled. */
export function answering<Task, Result>(
  work: (task: Task, checkWanted: () => void) => Result | Promise<Result>,
): (orders: Order<Task>[]) => Promise<Outcome<Result>[]> {
  const answer = ({ task, cancelled }: Order<Task>): Promise<Outcome<Result>> =>
    outcomeOf(() =>
      work(task, () => {
        if (cancelled && Atomics.load(cancelled, 0) !== 0) throw new Error("The task was cancelled.");
      }),
    );
  return (orders) => Promise.all(orders.map(answer));
}

/** Ends this process. An orderly exit would wait for the threads of native code, such as a running query's. */
export function die(): void {
  process.kill(process.pid, "SIGKILL");
}

/** Makes this process one of a `ProcessPool`'s. */
export function answerParent<Task>(work: (task: Task) => unknown): void {
  optimiseLater();
  process.on("message", async (task: Task) => process.send?.(await outcomeOf(() => work(task))));
  process.on("disconnect", die);
  // Ctrl-C reaches the whole group, and the parent decides when work stops.
  process.on("SIGINT", () => {});
}
