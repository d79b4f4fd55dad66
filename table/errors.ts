/** Where in a file something is. Lines count from 1; in a sheet they are its row numbers. */
export interface Location {
  file?: string;
  /** The sheet or TDMS group. */
  part?: string;
  line?: number;
  column?: string;
  /** In SQL, the place within the line, from 1. */
  character?: number;
}

/** What kind of mistake it is, for interfaces that answer with a status code. */
export type FaultKind = "invalid" | "not-found" | "conflict" | "too-large" | "damaged";

/** A mistake in a user's file, config or request. It is plain data, so it crosses threads and is stored as it is. */
export interface Fault extends Location {
  kind?: FaultKind;
  /** The offending cell. When given, `problem` continues it: "3,31" + is not a number. */
  value?: string;
  /** What is wrong, with no full stop. */
  problem: string;
  /** What to do about it, in whole sentences. */
  fix?: string;
  /** The offending line as the file has it. */
  text?: string;
  /** The file is of a kind that is not read, such as a picture. Nothing in it is wrong. */
  isUnreadKind?: boolean;
  /** Further faults of the same sort. */
  others?: Fault[];
}

/** Something the user should know about a run that succeeded. */
export interface Finding {
  message: string;
  line?: number;
  column?: string;
  /** Where another reading of the file comes close: the `read` options that choose it. */
  options?: Record<string, unknown>;
}

/** A bad row that `onBadRow: reject` set aside. */
export interface Reject {
  part?: string;
  line?: number;
  text: string;
  reason: string;
}

const LONGEST_QUOTED_VALUE = 80;

/** Shortens users' text for a message. */
export function clip(text: string, length: number = LONGEST_QUOTED_VALUE): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** Users' text as it stands in a message: short, in quotes, with control characters escaped. */
export function quote(text: string): string {
  return JSON.stringify(clip(text));
}

/** "1 row", "2,500 rows". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

/** One line that says where and what, without the fix. */
export function describeProblem({ file, part, line, character, column, value, problem }: Fault): string {
  const onOneLine = file !== undefined && part === undefined && line !== undefined;
  const place = [
    onOneLine ? `${file}:${line}` : file,
    part === undefined ? undefined : quote(part),
    onOneLine || line === undefined ? undefined : `line ${line}`,
    character === undefined ? undefined : `character ${character}`,
    column === undefined ? undefined : `column ${quote(column)}`,
  ].filter((piece) => piece !== undefined);
  const what = value === undefined ? problem : `${quote(value)} ${problem}`;
  return place.length > 0 ? `${place.join(", ")}: ${what}.` : `${what}.`;
}

export function describeFault(fault: Fault): string {
  const problems = [fault, ...(fault.others ?? [])].map(describeProblem);
  return [...problems, ...(fault.fix === undefined ? [] : [fault.fix])].join("\n");
}

/** Thrown for anything that the user can mend. It is shown without a stack trace and never retried. */
export class UserError extends Error {
  readonly fault: Fault;

  constructor(fault: Fault) {
    super(describeFault(fault));
    this.name = "UserError";
    this.fault = fault;
  }
}

/** An error that has crossed from another thread or process keeps its `fault`, but not its class. */
export function restoreUserError(error: Error & { fault?: Fault }): Error {
  return error.fault ? new UserError(error.fault) : error;
}

/** The same for faults that differ only in their place, and in the values and numbers that they name. */
export function likenessOf({ problem, column }: Fault): string {
  return `${column}\n${problem.replace(/"(?:[^"\\]|\\.)*"|\d[\d,.]*/g, "")}`;
}
