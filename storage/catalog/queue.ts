// The open runs are the queue. A dispatcher only carries them, so it can be refilled from here at any time.
import type { Fault, Finding } from "../../table/errors.ts";
import type { Catalog } from "./catalog.ts";
import type { RunRow } from "./runs.ts";

/** Larger files queue apart, so that a small one never waits behind them. */
export const SMALL_FILE_BYTES = 1 << 20;

/**
 * The process that a queued run is kept for, or null for whichever serves the store. A command keeps its runs,
 * because they must follow its config, not the one that a running `serve` started with.
 */
export type Owner = string | null;

/** The version of a source that a run is to read. */
interface Queued extends Pick<RunRow, "routine" | "file_id" | "version" | "growing"> {
  id: number;
  path: string | null;
  name: string;
  size: number;
}

export interface RunDetails {
  /** Its file is changing, so it goes before any backlog. */
  isUrgent?: boolean;
  /** What is known before the file is read. */
  findings?: Finding[];
}

export function queueRun(catalog: Catalog, source: Queued, owner: Owner, details: RunDetails): void {
  const { id, routine, path, name, file_id, size, version, growing } = source;
  const { isUrgent = false, findings = [] } = details;
  // The runs of one lane go one by one, because each version of a file is judged against the one before.
  const lane = `${routine}\n${path ?? id}`;
  catalog.run(
    `INSERT INTO runs (source_id, routine, lane, file, file_id, large, version, growing, urgent, findings, owner,
       queued_at, status) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'queued')`,
    ...[id, routine, lane, name, file_id, Number(size > SMALL_FILE_BYTES), version, growing],
    ...[Number(isUrgent), JSON.stringify(findings), owner, Date.now()],
  );
}

/** Drops the runs of a source that nobody has begun or waits for. */
export function dropQueuedRuns(catalog: Catalog, sourceId: number): { fileId: string; findings: Finding[] }[] {
  const sql = `DELETE FROM runs WHERE source_id = ? AND +status = 'queued' AND +owner IS NULL
    RETURNING file_id, findings`;
  const dropped = catalog.all<Pick<RunRow, "file_id" | "findings">>(sql, sourceId);
  return dropped.map(({ file_id, findings }) => ({ fileId: file_id, findings: JSON.parse(findings) }));
}

/** The queued runs of one routine, on small files or on large ones. */
export type Line = Pick<RunRow, "routine" | "large">;

/** The lines that have runs. Each is one search of the index, however long it is. */
export function queuedLines(catalog: Catalog, owner: Owner): Line[] {
  const sql = `SELECT routine, large FROM runs WHERE finished_at IS NULL AND owner IS ? AND status = 'queued'
    AND large = ? AND routine > ? ORDER BY routine LIMIT 1`;
  const from = (large: number, routine: string): Line[] => {
    const line = catalog.get<Line>(sql, owner, large, routine);
    return line ? [line, ...from(large, line.routine)] : [];
  };
  return [...from(1, ""), ...from(0, "")];
}

/** The urgent and then the oldest runs that may start now, of those that have had fewer than `setbacks` failures and crashes. */
export function readyRuns(catalog: Catalog, owner: Owner, line: Line, limit: number, setbacks: number): RunRow[] {
  // With a bare parameter as its limit, SQLite would plan the statement again at every call.
  return catalog.all(
    `SELECT * FROM runs WHERE finished_at IS NULL AND owner IS ? AND status = 'queued' AND large = ? AND routine = ?
       AND not_before <= ? AND failures + crashes < ?
       AND NOT EXISTS (SELECT 1 FROM runs ahead WHERE ahead.finished_at IS NULL AND ahead.lane = runs.lane AND ahead.id < runs.id)
     ORDER BY urgent DESC, id LIMIT +?`,
    ...[owner, line.large, line.routine, Date.now(), setbacks, limit],
  );
}

/** Marks runs as running in this process, and returns those that no other process had taken or dropped. */
export function claimRuns(catalog: Catalog, runs: readonly RunRow[], owner: string): RunRow[] {
  const now = Date.now();
  const sql =
    "UPDATE runs SET status = 'running', owner = ?, started_at = ? WHERE id = ? AND status = 'queued' AND owner IS ?";
  const claimed = catalog.writeLazily(() => runs.filter((run) => catalog.run(sql, owner, now, run.id, run.owner) > 0));
  return claimed.map((run) => ({ ...run, status: "running", owner, started_at: now }));
}

/** Begins the run that has just been queued for a source, inside the same transaction. */
export function claimRunOf(catalog: Catalog, sourceId: number): RunRow {
  const sql = `UPDATE runs SET status = 'running', started_at = queued_at
    WHERE id = (SELECT max(id) FROM runs WHERE source_id = ?) RETURNING *`;
  return catalog.all<RunRow>(sql, sourceId)[0];
}

export interface Postponement extends Pick<RunRow, "failures" | "crashes"> {
  notBefore: number;
}

/** Puts a run back after a passing fault. */
export function postponeRun(catalog: Catalog, id: number, owner: Owner, until: Postponement, fault: Fault): void {
  const sql = `UPDATE runs SET status = 'queued', owner = @owner, not_before = @notBefore, fault = @fault,
    failures = @failures, crashes = @crashes WHERE id = @id AND finished_at IS NULL`;
  catalog.run(sql, { ...until, id, owner, fault: JSON.stringify(fault) });
}

export function requeueRun(catalog: Catalog, id: number, owner: Owner): void {
  catalog.run("UPDATE runs SET status = 'queued', owner = ? WHERE id = ? AND finished_at IS NULL", owner, id);
}

export function runningIn(catalog: Catalog, owner: string): number[] {
  const sql = "SELECT id FROM runs WHERE finished_at IS NULL AND owner = ? AND status = 'running'";
  return catalog.all<{ id: number }>(sql, owner).map(({ id }) => id);
}

/** Whether a source has an open run that is older than `runId`, and that `owner` can count on being done. */
export function hasRunBefore(catalog: Catalog, sourceId: number, runId: number, owner: Owner): boolean {
  const sql = `SELECT 1 FROM runs WHERE source_id = @sourceId AND +id < @runId AND +finished_at IS NULL
    AND (@owner IS NULL OR +owner IS NOT NULL)`;
  return catalog.get(sql, { sourceId, runId, owner }) !== undefined;
}

/** The source of one of the open runs that a process has. */
export function openSourceOf(catalog: Catalog, owner: string): number | undefined {
  const sql = "SELECT source_id AS id FROM runs WHERE finished_at IS NULL AND owner = ? LIMIT 1";
  return catalog.get<{ id: number }>(sql, owner)?.id;
}

export function ownersOfOpenRuns(catalog: Catalog): string[] {
  const sql = "SELECT DISTINCT owner FROM runs WHERE finished_at IS NULL AND owner IS NOT NULL";
  return catalog.all<{ owner: string }>(sql).map(({ owner }) => owner);
}

/** Gives a process's runs back to the queue. */
export function releaseRuns(catalog: Catalog, owner: string, crashed: boolean): void {
  catalog.run(
    `UPDATE runs SET crashes = crashes + (? AND status = 'running'), status = 'queued', owner = NULL
     WHERE finished_at IS NULL AND owner = ?`,
    ...[Number(crashed), owner],
  );
}

/** Takes over the unowned runs that stand before an open run of this source, and that run too. */
export function adoptRuns(catalog: Catalog, sourceId: number, owner: string): void {
  catalog.run(
    `UPDATE runs SET owner = ? WHERE finished_at IS NULL AND +owner IS NULL
       AND lane IN (SELECT lane FROM runs WHERE source_id = ? AND +finished_at IS NULL)`,
    ...[owner, sourceId],
  );
}

/** How many open runs have this status, and when the oldest was queued. */
export function queueLoad(catalog: Catalog, status: "queued" | "running"): { count: number; since: number | null } {
  const sql = `SELECT count, (SELECT queued_at FROM runs WHERE id = oldest) AS since
    FROM (SELECT count(*) AS count, min(id) AS oldest FROM runs INDEXED BY runs_open_by_owner
      WHERE finished_at IS NULL AND status = ?)`;
  return catalog.all<{ count: number; since: number | null }>(sql, status)[0];
}
