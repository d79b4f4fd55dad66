import { dropBookmark } from "./bookmarks.ts";
import type { Catalog } from "./catalog.ts";
import { clearContributions } from "./contributions.ts";
import { releaseFile, type StoredFile } from "./files.ts";
import { dropQueuedRuns, type Owner, queueRun, type RunDetails } from "./queue.ts";

/** How a file was last seen on disk. */
export interface Sighting {
  /** Differs whenever the file may have changed. */
  stamp: string;
  /** Stays the same through a rename. */
  identity: string | null;
  /** The device and the watched folder, to tell a file that is gone from a folder that is not mounted. */
  place: string | null;
}

/** A source that is `overwritten` or `ended` is `present` again if its file comes back. */
export type SourceState = "present" | "overwritten" | "ended";

/** One file's life under one routine. Size and checksum are those of its latest version. */
export interface Source {
  id: number;
  routine: string;
  /** Below the routine's watched folder, with `/`. Absolute for a file elsewhere, and null for one in no folder. */
  path: string | null;
  name: string;
  state: SourceState;
  stamp: string | null;
  identity: string | null;
  place: string | null;
  /** Where `after` has moved the file. */
  moved_to: string | null;
  version: number;
  file_id: string;
  size: number;
  checksum: string;
  /** 1 if the latest version was taken only up to its last complete record. */
  growing: number;
  /** 1 if its stored copy also holds text that the file has lost: a sliding window's earlier rows, or a log's header. */
  slides: number;
  /** The version whose rows are published, or 0. */
  committed_version: number;
  /** 1 once its rows were undone or its tables deleted. */
  withdrawn: number;
  /** The source that had this path before, while it may still turn out to be an earlier version of this one. */
  previous_id: number | null;
}

export interface Version extends RunDetails {
  file: Pick<StoredFile, "id" | "size" | "checksum">;
  growing: boolean;
}

export function getSource(catalog: Catalog, id: number): Source | undefined {
  return catalog.get("SELECT * FROM sources WHERE id = ?", id);
}

export function sourceAt(catalog: Catalog, routine: string, path: string): Source | undefined {
  return catalog.get("SELECT * FROM sources WHERE routine = ? AND path = ? AND state = 'present'", routine, path);
}

/** The source that is at a path, and then up to `most` of those that were there before, the latest first. */
export function sourcesEverAt(catalog: Catalog, routine: string, path: string, most: number): Source[] {
  const sql = `SELECT * FROM sources WHERE routine = @routine AND path = @path AND state = 'present' UNION ALL
    SELECT * FROM (SELECT * FROM sources WHERE routine = @routine AND path = @path AND state <> 'present'
      ORDER BY id DESC LIMIT +@most)`;
  return catalog.all(sql, { routine, path, most });
}

/** As `sourcesEverAt`, for several paths, of which most never had a file. */
export function sourcesAtAnyOf(catalog: Catalog, routine: string, paths: readonly string[], most: number): Source[] {
  const sql = `SELECT value AS path FROM json_each(@paths)
    WHERE EXISTS (SELECT 1 FROM sources WHERE routine = @routine AND path = value AND state = 'present')
       OR EXISTS (SELECT 1 FROM sources WHERE routine = @routine AND path = value AND state <> 'present')`;
  const used = catalog.all<{ path: string }>(sql, { routine, paths: JSON.stringify(paths) });
  return used.flatMap(({ path }) => sourcesEverAt(catalog, routine, path, most));
}

/** The latest earlier source whose path extends this one's, as `log.csv.1` does `log.csv`. */
export function renamedFrom(catalog: Catalog, { routine, path, id }: Source): Source | undefined {
  // The character after the dot is the slash.
  const sql = `SELECT * FROM sources WHERE routine = @routine AND state = 'present'
    AND path > @path || '.' AND path < @path || '/' AND +id < @id ORDER BY +id DESC LIMIT 1`;
  return catalog.get(sql, { routine, path, id });
}

export function sourceWithIdentity(catalog: Catalog, routine: string, identity: string): Source | undefined {
  const sql = "SELECT * FROM sources WHERE identity = ? AND +routine = ? ORDER BY id DESC LIMIT 1";
  return catalog.get(sql, identity, routine);
}

/** Units that measure the same can be many, and each new file is compared with those that this gives. */
const MOST_WITH_ONE_CHECKSUM = 50;

/** The latest sources that have these bytes, and a name that ends in `baseName`. */
export function sourcesWithContent(catalog: Catalog, routine: string, checksum: string, baseName: string): Source[] {
  const sql = `SELECT * FROM sources WHERE checksum = @checksum AND base_name = @baseName AND +routine = @routine
    ORDER BY id DESC LIMIT ${MOST_WITH_ONE_CHECKSUM}`;
  return catalog.all(sql, { routine, checksum, baseName });
}

/** The sources that have rows in a table, the oldest first. */
export function sourcesOfTable(catalog: Catalog, tableId: string): Source[] {
  const sql = "SELECT * FROM sources WHERE id IN (SELECT source_id FROM contributions WHERE table_id = ?) ORDER BY id";
  return catalog.all(sql, tableId);
}

/** The other sources that may have skipped rows because one of these had brought them first. */
export function sourcesRelyingOn(catalog: Catalog, sourceIds: readonly number[]): Source[] {
  if (sourceIds.length === 0) return [];
  // Each table's contributions are read once, however many of the sources have rows in it.
  return catalog.all(
    `WITH own AS MATERIALIZED (
       SELECT table_id, low, high FROM contributions WHERE source_id IN (SELECT value FROM json_each(@ids)) AND row_count > 0)
     SELECT * FROM sources WHERE id IN (
       SELECT source_id FROM contributions other
       WHERE table_id IN (SELECT table_id FROM own) AND skipped_count > 0
         AND source_id NOT IN (SELECT value FROM json_each(@ids))
         AND EXISTS (SELECT 1 FROM own WHERE own.table_id = other.table_id
           AND (own.low IS NULL OR other.low <= own.high AND other.high >= own.low)))
     ORDER BY id`,
    { ids: JSON.stringify(sourceIds) },
  );
}

export type WatchedSource = Pick<Source, "stamp" | "identity" | "place" | "growing"> & { path: string };

export function presentSources(catalog: Catalog, routine: string): Iterable<WatchedSource> {
  const sql = `SELECT path, stamp, identity, place, growing FROM sources
    WHERE routine = ? AND state = 'present' AND path IS NOT NULL`;
  return catalog.statement(sql).iterate(routine) as Iterable<WatchedSource>;
}

/** The latest sources whose files `after` has moved, the oldest of them first. */
export function movedSources(catalog: Catalog, most: number): Source[] {
  const sql = "SELECT * FROM sources INDEXED BY sources_moved WHERE moved_to IS NOT NULL ORDER BY id DESC LIMIT ?";
  return catalog.all<Source>(sql, most).reverse();
}

export type NewSource = Pick<Source, "routine" | "path" | "name"> &
  Partial<Pick<Source, "state" | "stamp" | "identity" | "place" | "moved_to" | "previous_id">>;

/** Starts a source and queues its first run. */
export function startSource(catalog: Catalog, given: NewSource, version: Version, owner: Owner): number {
  const { routine, path, name, state = "present", stamp = null, identity = null, place = null } = given;
  const { id: file_id, size, checksum } = version.file;
  const growing = Number(version.growing);
  const id = catalog.insert(
    `INSERT INTO sources (routine, path, name, state, stamp, identity, place, moved_to, previous_id,
       version, file_id, size, checksum, growing) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 1, ?, ?, ?, ?)`,
    ...[routine, path, name, state, stamp, identity, place, given.moved_to ?? null, given.previous_id ?? null],
    ...[file_id, size, checksum, growing],
  );
  queueRun(catalog, { id, routine, path, name, version: 1, file_id, size, growing }, owner, version);
  return id;
}

/** Notes where and how a source's file was seen. */
export function sightSource(catalog: Catalog, source: Source): void {
  const sql = `UPDATE sources SET state = @state, path = @path, name = @name, stamp = @stamp, identity = @identity,
    place = @place, moved_to = @moved_to WHERE id = @id`;
  catalog.run(sql, source);
}

export function latestVersion({ file_id, size, checksum, growing }: Source): Version {
  return { file: { id: file_id, size, checksum }, growing: growing === 1 };
}

/** Gives a source its next version and, unless it was withdrawn, a run in place of any that still waits. */
export function addVersion(catalog: Catalog, before: Source, version: Version, owner: Owner): void {
  const { file, growing, isUrgent, findings = [] } = version;
  const [source] = catalog.all<Source>(
    "UPDATE sources SET version = version + 1, file_id = ?, size = ?, checksum = ?, growing = ? WHERE id = ? RETURNING *",
    ...[file.id, file.size, file.checksum, Number(growing), before.id],
  );
  const dropped = dropQueuedRuns(catalog, source.id);
  const details = { isUrgent, findings: [...dropped.flatMap((run) => run.findings), ...findings] };
  if (!source.withdrawn) queueRun(catalog, source, owner, details);
  for (const id of new Set([before.file_id, ...dropped.map((run) => run.fileId)])) releaseFile(catalog, id);
}

/** Queues the latest version again, also when it was undone or its tables were deleted. */
export function rerunSource(catalog: Catalog, source: Source, owner: Owner): void {
  catalog.run("UPDATE sources SET withdrawn = 0 WHERE id = ?", source.id);
  dropBookmark(catalog, source.id);
  catalog.run("DELETE FROM contributions WHERE source_id = ? AND table_id IS NULL", source.id);
  addVersion(catalog, source, latestVersion(source), owner);
}

/** Takes a last line that was left for later, because nothing more will be added to it. */
export function completeSource(catalog: Catalog, source: Source, owner: Owner): void {
  if (source.growing) addVersion(catalog, source, { ...latestVersion(source), growing: false, isUrgent: true }, owner);
}

/** The file is no longer at its path. */
export function endSource(catalog: Catalog, source: Source, owner: Owner): void {
  sightSource(catalog, { ...source, state: "ended" });
  completeSource(catalog, source, owner);
}

export function markMoved(catalog: Catalog, id: number, to: string): void {
  catalog.run("UPDATE sources SET state = 'ended', moved_to = ? WHERE id = ?", to, id);
}

/** Takes back `markMoved` for a file that has stayed, unless another source has taken its path meanwhile. */
export function unmarkMoved(catalog: Catalog, id: number): void {
  catalog.run("UPDATE OR IGNORE sources SET state = 'present', moved_to = NULL WHERE id = ?", id);
}

/** The source that this one may continue. One that lives on under another name was rotated, not overwritten. */
export function predecessorOf(catalog: Catalog, { previous_id }: Source): Source | undefined {
  const previous = previous_id === null ? undefined : getSource(catalog, previous_id);
  return previous?.state === "present" && previous.path !== null ? undefined : previous;
}

export function setPredecessor(catalog: Catalog, id: number, previousId: number | null): void {
  catalog.run("UPDATE sources SET previous_id = ? WHERE id = ?", previousId, id);
}

/** Has a source, and its open run, read a copy that also holds the rows which have slid out of its file. */
export function adoptJoinedCopy(catalog: Catalog, source: Source, fileId: string): void {
  catalog.run("UPDATE sources SET file_id = ?, slides = 1 WHERE id = ?", fileId, source.id);
  catalog.run("UPDATE runs SET file_id = ? WHERE source_id = ? AND +finished_at IS NULL", fileId, source.id);
  releaseFile(catalog, source.file_id);
}

/** Makes a source's history part of another's, which holds all that it held. */
export function absorbSource(catalog: Catalog, absorbed: Source, intoId: number): void {
  const values = { id: absorbed.id, intoId };
  clearContributions(catalog, absorbed.id);
  catalog.run("UPDATE runs SET source_id = @intoId, version = 0 WHERE source_id = @id", values);
  catalog.run("UPDATE OR REPLACE removed SET source_id = @intoId WHERE source_id = @id", values);
  catalog.run("UPDATE sources SET previous_id = iif(id > @intoId, @intoId, NULL) WHERE previous_id = @id", values);
  catalog.run("DELETE FROM sources WHERE id = ?", absorbed.id);
  dropBookmark(catalog, absorbed.id);
  releaseFile(catalog, absorbed.file_id);
}

export function markCommitted(catalog: Catalog, id: number, version: number, withdrawn: boolean): void {
  catalog.run("UPDATE sources SET committed_version = ?, withdrawn = ? WHERE id = ?", version, Number(withdrawn), id);
}

export function withdrawSource(catalog: Catalog, id: number): void {
  catalog.run("UPDATE sources SET withdrawn = 1 WHERE id = ?", id);
  dropBookmark(catalog, id);
  catalog.run("UPDATE contributions SET table_id = NULL WHERE source_id = ?", id);
}
