import { rm } from "node:fs/promises";
import { resultOf } from "../../../runtime/outcome.ts";
import { Subprocess } from "../../../runtime/processes.ts";
import type { Batch } from "../../../table/batch.ts";
import { restoreUserError } from "../../../table/errors.ts";
import type { HeldRows } from "../../../table/query.ts";
import type { SqlReply, SqlTask } from "./protocol.ts";
import type { Resolve } from "./relations.ts";

/**
 * Runs a user's SELECT in a process of its own. DuckDB neither interrupts nor counts the memory of everything that
 * SQL can ask for, and only ending a process is sure to stop it. The process is gone when this settles.
 */
export async function runSql(task: SqlTask, resolve: Resolve, signal: AbortSignal): Promise<HeldRows> {
  const child = new Subprocess<SqlReply>("#sql-process");
  try {
    const batches: Batch[] = [];
    child.send(task);
    for (;;) {
      const reply = await child.receive(signal);
      if (reply.kind === "references") child.send(await resolve(reply.references));
      else if (reply.kind === "batch") batches.push(reply.batch);
      else return { ...resultOf(reply.outcome, restoreUserError), batches };
    }
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    await child.kill();
    await rm(task.scratchDirectory, { recursive: true, force: true, maxRetries: 3 });
  }
}
