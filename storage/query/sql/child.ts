// The process that runs one user's SELECT. See `runSql`.
import { once } from "node:events";
import { die } from "../../../runtime/answering.ts";
import { messageOf } from "../../../runtime/system-error.ts";
import { type Fault, UserError } from "../../../table/errors.ts";
import { Database, type Session } from "../database.ts";
import { segmentPath } from "../view.ts";
import { mistakeIn } from "./mistakes.ts";
import { SQL_LIMITS, type SqlReply, type SqlTask } from "./protocol.ts";
import { ROUTINE_SCHEMA, referencesIn } from "./references.ts";
import { createView, type Relation } from "./relations.ts";
import { sendRows } from "./result.ts";
import { parseSelect } from "./select.ts";

const MEMORY_CHECK_MS = 20;
const OUT_OF_MEMORY: Fault = {
  kind: "too-large",
  problem: `The query needs more than the ${SQL_LIMITS.memoryBytes / 2 ** 30} GB of memory that SQL may use`,
  fix: "Select fewer columns or rows, or aggregate them.",
};

function reply(message: SqlReply): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, resolve));
}

async function open({ scratchDirectory }: SqlTask, files: string[]): Promise<Session> {
  return (await Database.open({ scratchDirectory, files, memoryBytes: SQL_LIMITS.memoryBytes / 2 })).session();
}

async function serve(task: SqlTask): Promise<void> {
  const references = referencesIn(await parseSelect(await open(task, []), task.sql));
  const answer = once(process, "message");
  await reply({ kind: "references", references });
  const [relations] = (await answer) as [Relation[]];
  const snapshots = relations.flatMap((relation) => relation.snapshots);
  const files = snapshots.flatMap((snapshot) => snapshot.segments.map((segment) => segmentPath(snapshot, segment)));
  const session = await open(task, files);
  await session.run(`CREATE SCHEMA ${ROUTINE_SCHEMA}`);
  for (const relation of relations) await createView(session, relation);
  await sendRows(session, task, reply);
}

function replyTo(error: unknown): SqlReply {
  if (error instanceof UserError) return { kind: "fault", fault: error.fault };
  const mistake = mistakeIn(error);
  if (!mistake) return { kind: "error", message: messageOf(error) };
  const { kind, problem, fix } = mistake;
  return {
    kind: "fault",
    fault: kind === "Out of Memory" ? OUT_OF_MEMORY : { problem: `${kind} Error: ${problem}`, fix },
  };
}

process.once("disconnect", die);
process.once("message", (task: SqlTask) => serve(task).catch((error) => reply(replyTo(error))));
setInterval(() => {
  if (process.memoryUsage.rss() > SQL_LIMITS.memoryBytes) void reply({ kind: "fault", fault: OUT_OF_MEMORY }).then(die);
}, MEMORY_CHECK_MS);
