// When files came, for noticing that they have stopped.
import type { Catalog } from "./catalog.ts";

/** A run that has ended, and that read bytes which no run had read before. */
export interface Arrived {
  routine: string;
  /** Null for an upload. */
  path: string | null;
  at: number;
  /** 1 if a file was at this path before. */
  isAgain: number;
  /** The kind of its largest table. Null if it failed. */
  kindId: string | null;
}

/** Those whose runs any process has changed after a mark, in their order. A run may be given more than once. */
export function arrivalsAfter(catalog: Catalog, mark: number): Arrived[] {
  // Only a source's latest runs are kept, so nothing shows whether the oldest of those was a retry. It is left out.
  return catalog.all(
    `SELECT runs.routine, path, queued_at AS at,
       runs.version > 1 OR EXISTS (SELECT 1 FROM sources past WHERE past.routine = sources.routine
         AND past.path = sources.path AND past.state <> 'present' AND past.id <> sources.id)
       OR EXISTS (SELECT 1 FROM runs earlier WHERE earlier.source_id = runs.source_id AND earlier.id < runs.id) AS isAgain,
       (SELECT kind_id FROM contributions JOIN tables ON tables.id = table_id
         WHERE source_id = runs.source_id AND runs.status = 'succeeded' ORDER BY contributions.row_count DESC) AS kindId
     FROM runs JOIN sources ON sources.id = runs.source_id
     WHERE runs.id IN (SELECT CAST(id AS INTEGER) FROM changes WHERE seq > ? AND kind = 'run')
       AND (runs.version = 1 OR runs.id > (SELECT min(id) FROM runs own WHERE own.source_id = runs.source_id))
       AND finished_at IS NOT NULL AND undone_at IS NULL AND NOT EXISTS (
         SELECT 1 FROM runs earlier WHERE earlier.source_id = runs.source_id AND earlier.id < runs.id
           AND +earlier.file_id = runs.file_id)
     ORDER BY runs.id`,
    mark,
  );
}

/** Whether a file that came before `time` still waits to be read: one at this path, or else any of the routine's. */
export function hasUnreadArrival(catalog: Catalog, routine: string, path: string | undefined, time: number): boolean {
  const lanes = path === undefined ? [`${routine}\n`, `${routine}\v`] : [`${routine}\n${path}`, `${routine}\n${path}`];
  const sql = "SELECT 1 FROM runs WHERE finished_at IS NULL AND lane BETWEEN ? AND ? AND queued_at <= ?";
  return catalog.get(sql, ...lanes, time) !== undefined;
}

/** When the newest table of a kind last got rows. */
export function lastRowsOfKind(catalog: Catalog, kindId: string, routine: string): number {
  const sql = "SELECT rows_modified_at AS at FROM tables WHERE kind_id = ? AND routine = ? ORDER BY seq DESC LIMIT 1";
  return catalog.get<{ at: number }>(sql, kindId, routine)?.at ?? 0;
}

export function loadRhythms<Kept>(catalog: Catalog): Map<string, Kept> {
  const rows = catalog.all<{ key: string; rhythm: string }>("SELECT * FROM rhythms");
  return new Map(rows.map(({ key, rhythm }) => [key, JSON.parse(rhythm)]));
}

/** One that is undefined is deleted. */
export function saveRhythms(catalog: Catalog, changed: readonly [key: string, rhythm: object | undefined][]): void {
  catalog.writeLazily(() => {
    for (const [key, rhythm] of changed) {
      if (rhythm) catalog.run("INSERT OR REPLACE INTO rhythms VALUES (?, ?)", key, JSON.stringify(rhythm));
      else catalog.run("DELETE FROM rhythms WHERE key = ?", key);
    }
  });
}
