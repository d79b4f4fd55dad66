import { findRun, latestRunOf, type Run, type RunRow, type RunStatus, runOf } from "../../storage/catalog/runs.ts";
import { UserError } from "../../table/errors.ts";
import type { Service } from "../service.ts";
import { scanning } from "../store/scanner.ts";

export interface ListedRun extends Run {
  /** False once a retry or a later version of the file has followed it. */
  latest: boolean;
}

export interface RunQuery {
  /** Any of these. */
  status?: readonly RunStatus[];
  routine?: string;
  /** A part of the file's name, in any case. */
  file?: string;
  fileId?: string;
  /** The runs of the files that have rows in this table. */
  tableId?: string;
  latest?: boolean;
  /** Those that have findings or rejected rows, and were not undone. */
  hasFindings?: boolean;
  take: number;
  continuationToken?: string;
}

export interface RunPage {
  runs: ListedRun[];
  totalCount: number;
  continuationToken: string | null;
}

const CONDITIONS = {
  status: "status IN (SELECT value FROM json_each(@status))",
  routine: "routine = @routine",
  file: "instr(lower(file), lower(@file))",
  fileId: "(file_id = @fileId OR source_id IN (SELECT id FROM sources WHERE file_id = @fileId))",
  tableId: "source_id IN (SELECT source_id FROM contributions WHERE table_id = @tableId)",
  hasFindings: "@hasFindings = ((findings <> '[]' OR reject_count > 0) AND undone_at IS NULL)",
  latest: "@latest = (id = (SELECT max(id) FROM runs later WHERE later.source_id = runs.source_id))",
};

export function listedRun({ store }: Service, row: RunRow): ListedRun {
  return { ...runOf(row), latest: latestRunOf(store.catalog, row.source_id)?.id === row.id };
}

export function getListedRun(service: Service, id: string): ListedRun {
  return listedRun(service, findRun(service.store.catalog, id));
}

/** Newest first. */
export async function pageOfRuns(service: Service, query: RunQuery, signal?: AbortSignal): Promise<RunPage> {
  const { take, continuationToken, status, latest, hasFindings } = query;
  if (continuationToken && !/^\d{1,15}$/.test(continuationToken)) {
    throw new UserError({ problem: "The continuation token is not one that this route gave" });
  }
  const values = {
    ...query,
    status: status?.length ? JSON.stringify(status) : undefined,
    latest: latest === undefined ? undefined : Number(latest),
    hasFindings: hasFindings === undefined ? undefined : Number(hasFindings),
    before: Number(continuationToken || Number.MAX_SAFE_INTEGER),
  };
  const conditions = Object.entries(CONDITIONS).filter(([key]) => values[key as keyof typeof CONDITIONS] !== undefined);
  const where = conditions.map(([, sql]) => sql).join(" AND ") || "TRUE";
  const scan = scanning(service, signal);
  const [{ count }] = await scan<{ count: number }>(`SELECT count(*) AS count FROM runs WHERE ${where}`, values);
  const sql = `SELECT * FROM runs WHERE id < @before AND ${where} ORDER BY id DESC LIMIT @take + 1`;
  const rows = await scan<RunRow>(sql, values);
  const runs = rows.slice(0, take).map((row) => listedRun(service, row));
  const token = rows.length > take ? (runs.at(-1)?.id ?? String(values.before)) : null;
  return { runs, totalCount: count, continuationToken: token };
}
