import { counted, describeProblem, type Fault, type Reject, UserError } from "../../table/errors.ts";
import { MAX_REJECTS } from "../limits.ts";

const FAULTS_NAMED = 5;
/** A file that fails is read on until it has this many bad rows, so that the user learns how much there is to mend. */
const FAULTS_COUNTED = 1_000;
const LONGEST_TEXT_IN_FAULT = 2_000;

/** Thrown when so many rows are bad that reading on cannot save the file. */
export class TooManyBadRows extends Error {}

export function mostBadRows(rejects: boolean): number {
  return rejects ? MAX_REJECTS + 1 : FAULTS_COUNTED;
}

/** The rejects that these bad rows make, or the error that they are. */
export function settleBadRows(badRows: readonly Fault[], rejects: boolean): Reject[] {
  const sorted = badRows.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0));
  if (sorted.length === 0 || (rejects && sorted.length <= MAX_REJECTS)) {
    return sorted.map(({ line, text = "", column, value, problem }) => ({
      line,
      text,
      reason: describeProblem({ column, value, problem }),
    }));
  }
  const [first, ...others] = sorted
    .slice(0, FAULTS_NAMED)
    .map((fault) => ({ ...fault, text: fault.text?.slice(0, LONGEST_TEXT_IN_FAULT) }));
  const total =
    sorted.length < FAULTS_COUNTED ? `In all, ${sorted.length} rows` : `At least ${counted(FAULTS_COUNTED, "row")}`;
  const way = rejects
    ? `More than ${counted(MAX_REJECTS, "row")} are bad, which is past the limit for rejects.`
    : "To store the good rows and set these aside, set read.onBadRow to reject.";
  throw new UserError({
    ...first,
    fix: [first.fix, !rejects && sorted.length > FAULTS_NAMED && `${total} are bad.`, way].filter(Boolean).join(" "),
    others: others.length > 0 ? others : undefined,
  });
}
