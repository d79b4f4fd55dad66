import { messageOf } from "../../../runtime/system-error.ts";

/** DuckDB's errors begin with their kind. These kinds are the machine's doing, not the query's. */
const SYSTEM_KINDS = ["IO", "INTERNAL", "FATAL", "INTERRUPT"];

export interface Mistake {
  /** DuckDB's word for it, such as `Binder` or `Out of Memory`. */
  kind: string;
  problem: string;
  fix?: string;
}

/** What DuckDB finds wrong with a user's SQL. Undefined for any other error. */
export function mistakeIn(error: unknown): Mistake | undefined {
  // Names and positions in the SQL around the user's would only mislead.
  const message = messageOf(error).replace(/ when casting from source column c\d+/, "");
  const [, kind, problem, rest] = /^([A-Z][A-Za-z ]*) Error: (.*)([\s\S]*)/.exec(message) ?? [];
  if (kind === undefined || SYSTEM_KINDS.includes(kind)) return undefined;
  const fix = rest.replace(/\nLINE 1: .*(?:query\('| AS c\d).*\n.*$/, "").trim();
  return { kind, problem: problem.replace(/[.!]$/, ""), fix: fix || undefined };
}
