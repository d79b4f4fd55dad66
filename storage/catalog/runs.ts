import { describeFault, type Fault, type Finding, quote, type Reject, UserError } from "../../table/errors.ts";
import type { Catalog } from "./catalog.ts";
import { isoTime } from "./fields.ts";

export const RUN_STATUSES = ["queued", "running", "succeeded", "failed"] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

/** Why a failure is no longer listed as one: a later run has read its file, or a user has said so. */
export const SETTLEMENTS = ["superseded", "dismissed"] as const;
export type Settlement = (typeof SETTLEMENTS)[number];

/** So that a file that grows for a year does not leave a run for every line. */
const RUNS_KEPT_PER_SOURCE = 3;
const CAME_AGAIN = "The file came again with the same content";

/** What happened to one version of a file under one routine. */
export interface Run {
  id: string;
  routine: string;
  file: string;
  status: RunStatus;
  tableIds: string[];
  findings: Finding[];
  /** Why it failed, or why its last try did, as text. */
  error?: string;
  /** The same, in parts. */
  fault?: Fault;
  rowCount?: number;
  rejectCount: number;
  fileId: string;
  queuedAt: string;
  startedAt?: string;
  finishedAt?: string;
  undoneAt?: string;
  settled?: Settlement;
}

export interface RunRow {
  id: number;
  source_id: number;
  routine: string;
  file: string;
  file_id: string;
  large: number;
  version: number;
  growing: number;
  /** 1 if its file is changing. */
  urgent: number;
  status: RunStatus | Settlement;
  owner: string | null;
  /** Tries that ended in a passing fault. */
  failures: number;
  /** Tries during which the process died. */
  crashes: number;
  queued_at: number;
  started_at: number | null;
  finished_at: number | null;
  undone_at: number | null;
  row_count: number | null;
  reject_count: number;
  table_ids: string;
  findings: string;
  fault: string | null;
}

export function runOf(row: RunRow): Run {
  const fault: Fault | undefined = row.fault === null ? undefined : JSON.parse(row.fault);
  const settled = SETTLEMENTS.find((each) => each === row.status);
  return {
    id: String(row.id),
    routine: row.routine,
    file: row.file,
    status: settled ? "failed" : (row.status as RunStatus),
    ...(settled && { settled }),
    tableIds: JSON.parse(row.table_ids),
    findings: JSON.parse(row.findings),
    ...(fault && { error: describeFault(fault), fault }),
    ...(row.row_count !== null && { rowCount: row.row_count }),
    rejectCount: row.reject_count,
    fileId: row.file_id,
    queuedAt: isoTime(row.queued_at),
    ...(row.started_at !== null && { startedAt: isoTime(row.started_at) }),
    ...(row.finished_at !== null && { finishedAt: isoTime(row.finished_at) }),
    ...(row.undone_at !== null && { undoneAt: isoTime(row.undone_at) }),
  };
}

/** Also true of a failure that has been superseded or dismissed. */
export function hasFailed(run: RunRow | undefined): boolean {
  return run !== undefined && run.finished_at !== null && run.status !== "succeeded";
}

export function findRun(catalog: Catalog, id: string): RunRow {
  const row = /^\d{1,15}$/.test(id) ? catalog.get<RunRow>("SELECT * FROM runs WHERE id = ?", Number(id)) : undefined;
  if (row) return row;
  throw new UserError({
    kind: "not-found",
    problem: `There is no run ${quote(id)}`,
    fix: "`tabledrop runs` lists the runs.",
  });
}

export function latestRunOf(catalog: Catalog, sourceId: number): RunRow | undefined {
  return catalog.get("SELECT * FROM runs WHERE source_id = ? ORDER BY id DESC LIMIT 1", sourceId);
}

/** The last run of a source that has ended, and the last that has succeeded. */
export function endedRunsOf(catalog: Catalog, sourceId: number): { last?: RunRow; lastSuccess?: RunRow } {
  const sql = "SELECT * FROM runs WHERE source_id = ? AND +finished_at IS NOT NULL ORDER BY id DESC";
  const runs = catalog.all<RunRow>(sql, sourceId);
  return { last: runs[0], lastSuccess: runs.find(({ status }) => status === "succeeded") };
}

export interface RunFilter {
  status?: RunStatus;
  routine?: string;
  /** How many of the newest to list. Default: all. */
  take?: number;
}

/** Oldest first. */
export function listRuns(catalog: Catalog, { status, routine, take }: RunFilter): Run[] {
  const rows = catalog.all<RunRow>(
    `SELECT * FROM runs WHERE (@status IS NULL OR status = @status) AND (@routine IS NULL OR routine = @routine)
     ORDER BY id DESC LIMIT @take`,
    { status: status ?? null, routine: routine ?? null, take: Number.isFinite(take) ? take : -1 },
  );
  return rows.reverse().map(runOf);
}

/** The failed runs that no later run of their source has followed. */
export function standingFailures(catalog: Catalog): RunRow[] {
  return catalog.all(
    `SELECT * FROM runs WHERE status = 'failed'
       AND NOT EXISTS (SELECT 1 FROM runs later WHERE later.source_id = runs.source_id AND later.id > runs.id)
     ORDER BY +source_id`,
  );
}

/** A negative `take` means all. */
export function rejectsOf(catalog: Catalog, runId: number, skip: number, take: number): Reject[] {
  type Row = { part: string | null; line: number | null; text: string; reason: string };
  const rows = catalog.all<Row>(
    "SELECT part, line, text, reason FROM rejects WHERE run_id = ? AND position >= ? ORDER BY position LIMIT ?",
    ...[runId, skip, take],
  );
  return rows.map(({ part, line, text, reason }) => ({
    ...(part !== null && { part }),
    ...(line !== null && { line }),
    text,
    reason,
  }));
}

export type RunOutcome =
  { fault: Fault } | { tableIds: string[]; rowCount: number; findings: Finding[]; rejects: Reject[] };

export function isOpenRun(catalog: Catalog, id: number): boolean {
  return catalog.get("SELECT 1 FROM runs WHERE id = ? AND finished_at IS NULL", id) !== undefined;
}

function findingsOf(catalog: Catalog, id: number): Finding[] {
  return JSON.parse(
    catalog.get<Pick<RunRow, "findings">>("SELECT findings FROM runs WHERE id = ?", id)?.findings ?? "[]",
  );
}

/** Has a source's latest run say that its file came again, however often that happens. */
export function noteRepeat(catalog: Catalog, sourceId: number): void {
  const run = latestRunOf(catalog, sourceId);
  if (!run) return;
  const others = findingsOf(catalog, run.id).filter(({ message }) => !message.startsWith(CAME_AGAIN));
  const finding = { message: `${CAME_AGAIN}, last at ${isoTime(Date.now())}. It is stored once.` };
  catalog.run("UPDATE runs SET findings = ? WHERE id = ?", JSON.stringify([...others, finding]), run.id);
}

/** Takes a source's failures off the list of failed runs. Gives how many there were. */
export function settleFailures(catalog: Catalog, sourceId: number, status: Settlement): number {
  return catalog.run("UPDATE runs SET status = ? WHERE source_id = ? AND +status = 'failed'", status, sourceId);
}

export function finishRun(catalog: Catalog, run: RunRow, outcome: RunOutcome): RunRow {
  const done = "fault" in outcome ? undefined : outcome;
  const ended: RunRow = {
    ...run,
    status: done ? "succeeded" : "failed",
    owner: null,
    finished_at: Date.now(),
    row_count: done?.rowCount ?? null,
    reject_count: done?.rejects.length ?? 0,
    table_ids: JSON.stringify(done?.tableIds ?? []),
    findings: JSON.stringify([...findingsOf(catalog, run.id), ...(done?.findings ?? [])]),
    fault: "fault" in outcome ? JSON.stringify(outcome.fault) : null,
  };
  catalog.run(
    `UPDATE runs SET status = @status, owner = NULL, finished_at = @finished_at, row_count = @row_count,
       reject_count = @reject_count, table_ids = @table_ids, findings = @findings, fault = @fault WHERE id = @id`,
    ended,
  );
  for (const [position, { part = null, line = null, text, reason }] of done?.rejects.entries() ?? []) {
    catalog.run("INSERT INTO rejects VALUES (?, ?, ?, ?, ?, ?)", run.id, position, part, line, text, reason);
  }
  return ended;
}

/** Drops a source's older runs, except the one whose rows are published. */
export function pruneRuns(catalog: Catalog, sourceId: number): void {
  const pruned = catalog.all<{ id: number }>(
    `DELETE FROM runs WHERE id IN (
       SELECT id FROM runs WHERE source_id = @sourceId AND finished_at IS NOT NULL
       ORDER BY id DESC LIMIT -1 OFFSET ${RUNS_KEPT_PER_SOURCE})
     AND (version = 0 OR version <> (SELECT committed_version FROM sources WHERE id = @sourceId)) RETURNING id`,
    { sourceId },
  );
  for (const { id } of pruned) catalog.run("DELETE FROM rejects WHERE run_id = ?", id);
}

export function markUndone(catalog: Catalog, sourceId: number): void {
  const sql = "UPDATE runs SET undone_at = ? WHERE source_id = ? AND status = 'succeeded' AND undone_at IS NULL";
  catalog.run(sql, Date.now(), sourceId);
}

/** Whether an earlier run has read the same stored copy. */
export function isRereading(catalog: Catalog, { id, source_id, file_id }: RunRow): boolean {
  const sql = "SELECT 1 FROM runs WHERE source_id = ? AND +file_id = ? AND id < ?";
  return catalog.get(sql, source_id, file_id, id) !== undefined;
}

/** Gives a function that says when each routine last succeeded. After its first call it reads only the newer runs. */
export function lastSuccesses(catalog: Catalog): () => ReadonlyMap<string, number> {
  const times = new Map<string, number>();
  let from = 0;
  return () =>
    catalog.read(() => {
      const sql =
        "SELECT routine, max(finished_at) AS at FROM runs WHERE id >= ? AND status = 'succeeded' GROUP BY routine";
      for (const { routine, at } of catalog.all<{ routine: string; at: number }>(sql, from)) {
        times.set(routine, Math.max(at, times.get(routine) ?? 0));
      }
      const next = `SELECT coalesce((SELECT min(id) FROM runs INDEXED BY runs_open_by_owner WHERE finished_at IS NULL),
        (SELECT max(id) FROM runs), 0) AS id`;
      from = catalog.get<{ id: number }>(next)?.id ?? 0;
      return times;
    });
}
