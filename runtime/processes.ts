import { type ChildProcess, fork } from "node:child_process";
import { on, once } from "node:events";
import { createRequire } from "node:module";
import { onAbort } from "./aborting.ts";
import { Batches } from "./batches.ts";
import { type Outcome, type RestoreError, resultOf } from "./outcome.ts";
import { throwIfStopping } from "./stopping.ts";

/** A child process that runs one module, for work that only the end of its process is sure to stop. */
export class Subprocess<Reply> {
  readonly ended: Promise<unknown>;
  readonly #child: ChildProcess;
  readonly #replies: AsyncIterator<Reply[]>;

  /** `entry` is a name from the `imports` of package.json. Past `heapMegabytes`, the process aborts in silence. */
  constructor(entry: string, heapMegabytes?: number) {
    this.#child = fork(createRequire(import.meta.url).resolve(entry), {
      execArgv: heapMegabytes ? [`--max-old-space-size=${heapMegabytes}`] : [],
      serialization: "advanced",
      stdio: ["ignore", "ignore", heapMegabytes ? "ignore" : "inherit", "ipc"],
    }).on("error", () => {});
    this.#replies = on(this.#child, "message", { close: ["close"] });
    this.ended = once(this.#child, "exit").catch(() => {});
  }

  /** Whether it ended as Node does when its heap is full. Windows has a code in place of the signal. */
  get hasAborted(): boolean {
    return this.#child.signalCode === "SIGABRT" || this.#child.signalCode === "SIGTRAP" || this.#child.exitCode === 134;
  }

  /** Whether this process must stay for its sake, as it does at first. */
  keepAlive(isNeeded: boolean): void {
    for (const handle of [this.#child, this.#child.channel]) handle?.[isNeeded ? "ref" : "unref"]();
  }

  send(message: object): void {
    this.#child.send(message);
  }

  /** Its next message. An abort kills the process. */
  async receive(signal?: AbortSignal): Promise<Reply> {
    signal?.throwIfAborted();
    using _listener = onAbort(signal, () => void this.kill());
    const { done, value } = await this.#replies.next();
    signal?.throwIfAborted();
    if (!done) return value[0];
    await throwIfStopping();
    throw new Error(`A child process ended early, with ${this.#child.signalCode ?? `code ${this.#child.exitCode}`}.`);
  }

  /** Resolves once the process is gone. */
  async kill(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.ended;
  }
}

/** Runs each task in a child process, and keeps up to `mostIdle` of those for later tasks. `entry` calls `answerParent`. */
export class ProcessPool<Task extends object, Result> {
  readonly #children = new Set<Subprocess<Outcome<Result>[]>>();
  readonly #idle = new Set<Subprocess<Outcome<Result>[]>>();
  readonly #entry: string;
  readonly #restoreError: RestoreError;
  readonly #mostIdle: number;
  readonly #batches: Batches<Task, Result>;

  constructor(entry: string, restoreError: RestoreError, mostIdle: number) {
    this.#entry = entry;
    this.#restoreError = restoreError;
    this.#mostIdle = mostIdle;
    this.#batches = new Batches((tasks, signal) => this.#send(tasks, signal), mostIdle);
  }

  /** A short task shares its process with others, and may fail with a `BrokenBatch`. */
  async run(task: Task, signal?: AbortSignal, isShort = false): Promise<Result> {
    const outcome = isShort ? await this.#batches.run(task, signal) : (await this.#send([task], signal))[0];
    return resultOf(outcome, this.#restoreError);
  }

  async #send(tasks: Task[], signal: AbortSignal | undefined): Promise<Outcome<Result>[]> {
    signal?.throwIfAborted();
    const [child = this.#start()] = this.#idle;
    this.#idle.delete(child);
    child.send(tasks);
    const outcomes = await child.receive(signal);
    if (this.#idle.size < this.#mostIdle) this.#idle.add(child);
    else void child.kill();
    return outcomes;
  }

  close(): void {
    for (const child of this.#children) void child.kill();
  }

  #start(): Subprocess<Outcome<Result>[]> {
    const child = new Subprocess<Outcome<Result>[]>(this.#entry);
    this.#children.add(child);
    void child.ended.then(() => {
      this.#children.delete(child);
      this.#idle.delete(child);
    });
    return child;
  }
}
