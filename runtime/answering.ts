// The far side of a thread pool or a child process.
import { tuneEngine } from "./engine.ts";
import { Gate } from "./gate.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";
import type { Order } from "./threads.ts";

/** Of a batch in a child process. While some wait for the disk or a query, another can be read. */
const TASKS_AT_ONCE = 8;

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

/** Makes this process answer each list of tasks that its parent sends with a list of outcomes. */
export function answerParent<Task>(work: (task: Task) => unknown): void {
  tuneEngine();
  const gate = new Gate(TASKS_AT_ONCE);
  const answer = (task: Task): Promise<Outcome<unknown>> => gate.pass(() => outcomeOf(() => work(task)));
  process.on("message", async (tasks: Task[]) => process.send?.(await Promise.all(tasks.map(answer))));
  process.on("disconnect", die);
  // Ctrl-C reaches the whole group, and the parent decides when work stops.
  process.on("SIGINT", () => {});
}
