import { rm } from "node:fs/promises";
import { resultOf } from "../../../runtime/outcome.ts";
import type { Subprocess } from "../../../runtime/processes.ts";
import type { Batch } from "../../../table/batch.ts";
import { restoreUserError } from "../../../table/errors.ts";
import type { HeldRows } from "../../../table/query.ts";
import type { SqlReply, SqlTask } from "./protocol.ts";
import type { Resolve } from "./relations.ts";
import { newSqlProcess } from "./spare.ts";

/** A process that has grown beyond this is ended, which gives its memory back. */
const MOST_IDLE_BYTES = 400 << 20;
const RESTART_MS = 200;
const LONGEST_IDLE_MS = 300_000;

/**
 * Runs users' SELECTs in other processes. DuckDB neither interrupts nor counts the memory of everything that SQL can
 * ask for, and only ending a process is sure to stop it. Starting one takes longer than most queries, so one whose query
 * has succeeded is kept for the next.
 */
export class SqlProcesses {
  #idle: Subprocess<SqlReply> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  /** Nothing of the query is still running when this settles. */
  async run(task: SqlTask, resolve: Resolve, signal: AbortSignal): Promise<HeldRows> {
    const child = this.#take() ?? this.#start();
    let isReusable = false;
    try {
      const batches: Batch[] = [];
      child.send(task);
      for (;;) {
        const reply = await child.receive(signal);
        if (reply.kind === "references") child.send(await resolve(reply.references));
        else if (reply.kind === "batch") batches.push(reply.batch);
        else {
          const result = resultOf(reply.outcome, restoreUserError);
          isReusable = reply.memoryBytes <= MOST_IDLE_BYTES;
          return { ...result, batches };
        }
      }
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      if (isReusable && !this.#idle && !this.#isClosed) this.#keep(child);
      else await child.kill();
      // Whoever made a mistake is about to try again. A command that is about to end has closed this by then.
      if (!this.#idle) setTimeout(() => this.#idle || this.#isClosed || this.#keep(this.#start()), RESTART_MS).unref();
      await rm(task.scratchDirectory, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#take()?.kill();
  }

  #start(): Subprocess<SqlReply> {
    const child = newSqlProcess();
    void child.ended.then(() => this.#idle === child && this.#take());
    return child;
  }

  #take(): Subprocess<SqlReply> | undefined {
    const child = this.#idle;
    this.#idle = undefined;
    clearTimeout(this.#timer);
    child?.keepAlive(true);
    return child;
  }

  #keep(child: Subprocess<SqlReply>): void {
    this.#idle = child;
    child.keepAlive(false);
    this.#timer = setTimeout(() => void this.#take()?.kill(), LONGEST_IDLE_MS).unref();
  }
}
