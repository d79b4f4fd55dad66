// The process that runs users' SELECTs, one at a time and each in a database of its own. See `SqlProcesses`.

import { once } from "node:events";
import { die } from "../../../runtime/answering.ts";
import { outcomeOf } from "../../../runtime/outcome.ts";
import { type Fault, UserError } from "../../../table/errors.ts";
import type { Rows } from "../../../table/query.ts";
import { Database, type Session } from "../database.ts";
import { mistakeIn } from "./mistakes.ts";
import { SQL_LIMITS, type SqlReply, type SqlTask } from "./protocol.ts";
import type { Reference } from "./references.ts";
import { completed, createViews, type Relation, relationsOf } from "./relations.ts";
import { sendRows } from "./result.ts";

const MEMORY_CHECK_MS = 20;
const OUT_OF_MEMORY: Fault = {
  kind: "too-large",
  problem: `The query needs more than the ${SQL_LIMITS.memoryBytes / 2 ** 30} GB of memory that SQL may use`,
  fix: "Select fewer columns or rows, or aggregate them.",
};

function reply(message: SqlReply): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, resolve));
}

function open(scratchDirectory: string, files: string[]): Promise<Database> {
  return Database.open({ scratchDirectory, files, memoryBytes: SQL_LIMITS.memoryBytes / 2 });
}

/** It only parses, so one serves every query, and it can open before the first has come. */
const parser: Promise<Session> = open("", []).then((database) => database.session());

async function resolve(references: Reference[]): Promise<Relation[]> {
  const answer = once(process, "message");
  await reply({ kind: "references", references });
  return (await answer)[0];
}

async function serve(task: SqlTask): Promise<Omit<Rows, "batches">> {
  const relations = await relationsOf(await parser, task.sql, resolve);
  const database = await open(
    task.scratchDirectory,
    relations.flatMap(({ rows }) => rows?.files ?? []),
  );
  const session = await database.session();
  const tables = await createViews(session, relations);
  const rows = await sendRows(session, { ...task, sql: await completed(session, task.sql) }, tables, reply);
  session.close();
  database.close();
  const stored = relations.flatMap((relation) => relation.rows ?? []);
  return stored.length === 1 ? { ...rows, properties: stored[0].properties } : rows;
}

function throwExplained(error: unknown): never {
  const mistake = error instanceof UserError ? undefined : mistakeIn(error);
  if (!mistake) throw error;
  const { kind, problem, fix } = mistake;
  throw new UserError(kind === "Out of Memory" ? OUT_OF_MEMORY : { problem: `${kind} Error: ${problem}`, fix });
}

async function endWith(result: Promise<Omit<Rows, "batches">>): Promise<void> {
  const outcome = await outcomeOf(() => result);
  await reply({ kind: "end", outcome, memoryBytes: process.memoryUsage.rss() });
}

function checkMemory(): void {
  const isOverLimit = process.memoryUsage.rss() > SQL_LIMITS.memoryBytes;
  if (isOverLimit) void endWith(Promise.reject(new UserError(OUT_OF_MEMORY))).then(die);
}

function awaitTask(): void {
  process.once("message", (task: SqlTask) => {
    const timer = setInterval(checkMemory, MEMORY_CHECK_MS);
    const result = serve(task).catch(throwExplained);
    void endWith(result.finally(() => clearInterval(timer)).finally(awaitTask));
  });
}

process.once("disconnect", die);
awaitTask();
