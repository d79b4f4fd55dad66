// What the catalog says should be on disk, and whether it agrees with itself.
import { quote } from "../../table/errors.ts";
import type { RowsFile } from "../../table/stored.ts";
import type { Catalog } from "./catalog.ts";
import type { Folder } from "./garbage.ts";
import { latestRunOf, type RunRow } from "./runs.ts";
import type { Span } from "./segments.ts";

/** A file that the catalog names. */
export interface CatalogedFile {
  folder: Folder;
  name: string;
  bytes: number;
  checksum: string;
  /** For a stored copy: the name of its original. */
  originalName: string;
}

const ROWS_FILES = `SELECT name, row_count, bytes, checksum FROM segments WHERE bundle_id IS NULL
  UNION ALL SELECT name, row_count, bytes, checksum FROM bundles`;
/** The segment of this name, or those in the bundle of this name. */
const IN_FILE = "(s.name = @name OR bundle_id = (SELECT id FROM bundles WHERE name = @name))";

export function catalogedFiles(catalog: Catalog): CatalogedFile[] {
  return catalog.all(
    `SELECT 'segments' AS folder, name, bytes, checksum, '' AS originalName FROM (${ROWS_FILES})
     UNION ALL SELECT 'files', stored_name, size, checksum, name FROM files WHERE packed_id IS NULL`,
  );
}

const SEGMENTS_AT_ONCE = 100;

/**
 * Every file of rows, a few at a time. It starts at a random one and goes round, so that a process which is restarted often
 * does not always see the same ones.
 */
export function* eachSegment(catalog: Catalog): Generator<RowsFile> {
  const start = catalog.get<{ name: string }>("SELECT name FROM segments ORDER BY random() LIMIT 1")?.name ?? "";
  for (const [from, upTo] of [
    [start, null],
    ["", start],
  ]) {
    const sql = `SELECT name, row_count AS rowCount, bytes, checksum FROM (${ROWS_FILES})
      WHERE name > ? AND name <= coalesce(?, name) ORDER BY name LIMIT ${SEGMENTS_AT_ONCE}`;
    for (let rows = catalog.all<RowsFile>(sql, from, upTo); rows.length > 0; ) {
      yield* rows;
      rows = catalog.all<RowsFile>(sql, rows[rows.length - 1].name, upTo);
    }
  }
}

/** The sources of the rows in a segment's file or a bundle. */
export function spansOf(catalog: Catalog, name: string): Span[] {
  const rows = catalog.all<{ spans: string }>(`SELECT spans FROM segments s WHERE ${IN_FILE}`, { name });
  return rows.flatMap(({ spans }): Span[] => JSON.parse(spans));
}

/** Whether all of these rows can be read again from stored files. */
export function canRebuild(catalog: Catalog, spans: readonly Span[]): boolean {
  const sql = "SELECT 1 FROM sources JOIN files ON files.id = file_id WHERE sources.id = ?";
  return spans.every(([sourceId]) => catalog.get(sql, sourceId) !== undefined);
}

/** The run to retry so that a segment's rows are read again, if they all can be. */
export function rebuildingRun(catalog: Catalog, segmentName: string): RunRow | undefined {
  const spans = spansOf(catalog, segmentName);
  return spans.length > 0 && canRebuild(catalog, spans) ? latestRunOf(catalog, spans[0][0] as number) : undefined;
}

/** The tables that have rows in a segment's file or a bundle. */
export function tablesIn(catalog: Catalog, name: string): { id: string; name: string }[] {
  return catalog.all(`SELECT t.id, t.name FROM segments s JOIN tables t ON t.id = table_id WHERE ${IN_FILE}`, { name });
}

/** Each query gives the tables that break its rule. */
const RULES: [problem: string, sql: string][] = [
  [
    "has another row count than its segments",
    "SELECT id FROM tables t WHERE row_count <> (SELECT total(row_count) FROM segments WHERE table_id = t.id)",
  ],
  [
    "is gone, and has left segments",
    "SELECT DISTINCT table_id AS id FROM segments WHERE table_id NOT IN (SELECT id FROM tables)",
  ],
  [
    "has rows in a bundle that is gone, or that counts other rows",
    `SELECT min(table_id) AS id FROM segments WHERE bundle_id IS NOT NULL GROUP BY bundle_id
     HAVING sum(row_count) IS NOT (SELECT live_count FROM bundles WHERE id = bundle_id)`,
  ],
  [
    "has a segment whose rows do not add up by source",
    "SELECT DISTINCT table_id AS id FROM segments WHERE row_count <> (SELECT total(value ->> 1) FROM json_each(spans))",
  ],
  [
    "has more or fewer rows of a file than its run stored",
    `SELECT DISTINCT table_id AS id FROM (
       SELECT table_id, value ->> 0 AS source_id, value ->> 1 AS row_count FROM segments, json_each(spans)
       UNION ALL SELECT table_id, source_id, -row_count FROM contributions WHERE table_id IS NOT NULL)
     WHERE source_id IS NOT NULL GROUP BY table_id, source_id HAVING sum(row_count) <> 0`,
  ],
];

/** Call it inside `catalog.read`. */
export function contradictionsIn(catalog: Catalog): string[] {
  const pages = catalog.all<{ integrity_check: string }>("PRAGMA integrity_check").map((row) => row.integrity_check);
  if (pages[0] !== "ok") return pages.map((text) => `SQLite finds it damaged: ${text}`);
  return RULES.flatMap(([problem, sql]) =>
    catalog.all<{ id: string }>(sql).map(({ id }) => `The table ${quote(id)} ${problem}`),
  );
}
