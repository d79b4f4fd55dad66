import { type ChildProcess, fork } from "node:child_process";
import { on, once } from "node:events";
import { rm } from "node:fs/promises";
import { createRequire } from "node:module";
import type { Batch } from "../../../table/batch.ts";
import { UserError } from "../../../table/errors.ts";
import type { HeldRows } from "../../../table/query.ts";
import type { SqlReply, SqlTask } from "./protocol.ts";
import type { Reference } from "./references.ts";
import type { Relation } from "./relations.ts";

type Resolve = (references: Reference[]) => Promise<Relation[]>;

async function converse(child: ChildProcess, task: SqlTask, resolve: Resolve, signal: AbortSignal): Promise<HeldRows> {
  const batches: Batch[] = [];
  const replies = on(child, "message", { signal, close: ["close"] }) as AsyncIterable<[SqlReply]>;
  child.send(task);
  for await (const [reply] of replies) {
    if (reply.kind === "references") child.send(await resolve(reply.references));
    else if (reply.kind === "batch") batches.push(reply.batch);
    else if (reply.kind === "fault") throw new UserError(reply.fault);
    else if (reply.kind === "error") throw new Error(reply.message);
    else return { columns: reply.columns, rowCount: reply.rowCount, totalRowCount: reply.totalRowCount, batches };
  }
  throw new Error(`The SQL process ended early (${child.signalCode ?? child.exitCode}).`);
}

/**
 * Runs a user's SELECT in a process of its own. DuckDB neither interrupts nor counts the memory of everything that
 * SQL can ask for, and only ending a process is sure to stop it. The process is gone when this settles.
 */
export async function runSql(task: SqlTask, resolve: Resolve, signal: AbortSignal): Promise<HeldRows> {
  const child = fork(createRequire(import.meta.url).resolve("#sql-process"), {
    execArgv: [],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  const ended = once(child, "exit").catch(() => {});
  try {
    return await converse(child, task, resolve, signal);
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    child.on("error", () => {}).kill("SIGKILL");
    await ended;
    await rm(task.scratchDirectory, { recursive: true, force: true, maxRetries: 3 });
  }
}
