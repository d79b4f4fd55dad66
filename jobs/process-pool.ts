import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import type { Call, Reply } from "./calls.ts";

/** Child processes that answer calls, one at a time. DuckDB can be stopped in mid-query only with its process. */
export class ProcessPool {
  private readonly children = new Set<ChildProcess>();
  private readonly idle = new Set<ChildProcess>();
  private readonly waiting: (() => void)[] = [];
  private free: number;

  constructor(size: number) {
    this.free = size;
  }

  async send(call: Call, signal: AbortSignal | undefined): Promise<Reply> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      signal?.throwIfAborted();
      const [child = this.start()] = this.idle;
      this.idle.delete(child);
      const reply = await ask(child, call, signal);
      this.idle.add(child);
      return reply;
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.free++;
    }
  }

  close(): void {
    for (const child of this.children) child.kill("SIGKILL");
  }

  private start(): ChildProcess {
    const child = fork(createRequire(import.meta.url).resolve("#job-process"), {
      serialization: "advanced",
      execArgv: [],
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    this.children.add(child);
    const forget = (): void => {
      this.children.delete(child);
      this.idle.delete(child);
    };
    return child.on("exit", forget).on("error", forget);
  }
}

async function ask(child: ChildProcess, call: Call, signal: AbortSignal | undefined): Promise<Reply> {
  const answered = new AbortController();
  signal?.addEventListener("abort", () => child.kill("SIGKILL"), { signal: answered.signal });
  const exit = once(child, "exit", { signal: answered.signal }).then(([code, killedBy]): never => {
    signal?.throwIfAborted();
    throw new Error(`The job's process ended with ${killedBy ?? `code ${code}`}.`);
  });
  child.send(call);
  try {
    const [reply] = await Promise.race([once(child, "message", { signal: answered.signal }), exit]);
    return reply;
  } finally {
    answered.abort();
  }
}
