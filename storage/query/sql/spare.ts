import { Subprocess } from "../../../runtime/processes.ts";
import type { SqlReply } from "./protocol.ts";

let spare: Subprocess<SqlReply> | undefined;

/** Lets a process load DuckDB while this one loads its config and store. Unused, it ends with this one. */
export function startSqlProcessAhead(): void {
  spare = newSqlProcess();
  spare.keepAlive(false);
}

export function newSqlProcess(): Subprocess<SqlReply> {
  const child = spare ?? new Subprocess<SqlReply>("#sql-process");
  spare = undefined;
  child.keepAlive(true);
  return child;
}
