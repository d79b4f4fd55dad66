import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { Gate } from "../../runtime/gate.ts";
import type { Outcome } from "../../runtime/outcome.ts";
import type { Call } from "./calls.ts";

/** Child processes that answer calls, one at a time. DuckDB can be stopped in mid-query only with its process. */
export class ProcessPool {
  private readonly children = new Set<ChildProcess>();
  private readonly idle = new Set<ChildProcess>();
  private readonly gate: Gate;

  constructor(size: number) {
    this.gate = new Gate(size);
  }

  send(call: Call, signal: AbortSignal | undefined): Promise<Outcome> {
    return this.gate.pass(async () => {
      const [child = this.start()] = this.idle;
      this.idle.delete(child);
      const outcome = await ask(child, call, signal);
      this.idle.add(child);
      return outcome;
    }, signal);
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

async function ask(child: ChildProcess, call: Call, signal: AbortSignal | undefined): Promise<Outcome> {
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
