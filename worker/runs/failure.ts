// What follows when a run's try ends with no result: the table in docs/operations.md.

import { STOPPING } from "../../runtime/stopping.ts";
import { codeOf, isDiskFull, messageOf } from "../../runtime/system-error.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { type Owner, type Postponement, postponeRun } from "../../storage/catalog/queue.ts";
import { endedRunsOf, isOpenRun, isRereading, type RunRow } from "../../storage/catalog/runs.ts";
import { getSource } from "../../storage/catalog/sources.ts";
import { hasTargetChangedSince } from "../../storage/catalog/tables.ts";
import { counted, type Fault, UserError } from "../../table/errors.ts";
import { closeRun, type Published, passOver } from "../commit/close-run.ts";
import { withTeachCommand } from "../commit/teach-command.ts";
import { Setback } from "./setback.ts";

const MOST_FAILURES = 4;
const MOST_CRASHES = 10;
const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 15_000;
/** What is held up is looked at this much less often than it has waited, or than its try took. */
const PATIENCE = 10;
/** A thread or a process that dies takes all its jobs along. Suspects go one at a time, so only the culprit goes on dying. */
const SUSPECT_SETBACKS = 2;
const UPTIME_PER_SETBACK_MS = 700;

export function isSuspect({ crashes, failures }: RunRow): boolean {
  return crashes + failures >= SUSPECT_SETBACKS;
}

/**
 * A run may start if it has had fewer setbacks than this. The more it has had, the longer the process must have lived
 * without it, so that one which keeps dying for another reason does not use up the run's tries.
 */
export function setbackLimit(uptimeMs: number, hasSuspect: boolean): number {
  return hasSuspect ? SUSPECT_SETBACKS : SUSPECT_SETBACKS + 1 + Math.floor(uptimeMs / UPTIME_PER_SETBACK_MS);
}

export function refuseCrasher({ crashes }: RunRow): void {
  if (crashes < MOST_CRASHES) return;
  throw new UserError({
    problem: `Tabledrop was stopped or crashed ${counted(crashes, "time")} while it read this file`,
    fix: "Check that the machine has enough memory, then retry the run.",
  });
}

/** With `again`, the run goes back to the queue. Otherwise it has failed. */
export interface Verdict {
  fault: Fault;
  again?: Postponement;
}

/** A service waits for disk space however long that takes. Somebody who typed a command is told. */
export function verdictOn(run: RunRow, error: unknown, isService: boolean): Verdict {
  if (error instanceof UserError) {
    const { file = run.file, fix } = error.fault;
    return { fault: { ...error.fault, file, fix: fix && withTeachCommand(fix, run) } };
  }
  const { file, failures, crashes } = run;
  const problem = messageOf(error).replace(/\.$/, "");
  const now = Date.now();
  const again = (backoff: number, counts?: Partial<Postponement>): Verdict => {
    const notBefore = now + Math.round(Math.min(LONGEST_BACKOFF_MS, Math.max(FIRST_BACKOFF_MS, backoff)));
    return {
      fault: { file, problem, fix: "It will be tried again." },
      again: { notBefore, failures, crashes, ...counts },
    };
  };
  const kind = error instanceof Setback ? error.kind : undefined;
  const waited = (now - run.queued_at) / PATIENCE;
  if (codeOf(error) === STOPPING) return again(0);
  if (kind === "held-up" || kind === "waiting") return again(waited);
  if (isService && isDiskFull(error)) return again(Math.max(waited, (now - (run.started_at ?? now)) * PATIENCE));
  if (kind === "crashed") return again(FIRST_BACKOFF_MS * (crashes + 1), { crashes: crashes + 1 });
  if (kind === "timed-out") {
    // The first time, it may only have shared a thread with one that hung.
    if (!isSuspect(run)) return again(0, { failures: SUSPECT_SETBACKS });
    return { fault: { file, problem, fix: "If it needs longer, raise the routine's timeoutMs and retry the run." } };
  }
  if (failures < MOST_FAILURES) return again(FIRST_BACKOFF_MS * 2 ** failures, { failures: failures + 1 });
  return { fault: { file, problem, fix: "Retry the run once that is mended." } };
}

/** Ends a run with a fault, inside a commit. Undefined if it was ended elsewhere, or goes back to the queue. */
export function failRun(catalog: Catalog, run: RunRow, fault: Fault, owner: Owner): Published | undefined {
  if (!isOpenRun(catalog, run.id)) return undefined;
  // The file may have missed only the columns that its appending table had a moment ago.
  if (run.failures < MOST_FAILURES && hasTargetChangedSince(catalog, run.routine, run.started_at ?? 0)) {
    postponeRun(catalog, run.id, owner, { notBefore: 0, failures: run.failures + 1, crashes: run.crashes }, fault);
    return undefined;
  }
  if (run.growing && getSource(catalog, run.source_id)?.state === "overwritten") {
    return passOver(
      catalog,
      run,
      "The file was overwritten while it was being written, and this part of it cannot be read.",
    );
  }
  // A file that goes on growing fails on the same line each time.
  const before: Fault | undefined = JSON.parse(endedRunsOf(catalog, run.source_id).last?.fault ?? "null") ?? undefined;
  const isRepeat =
    before?.problem === fault.problem && before.line === fault.line && (run.urgent === 1 || !isRereading(catalog, run));
  return { run: closeRun(catalog, run, { fault }), landings: [], alarm: isRepeat ? undefined : fault };
}
