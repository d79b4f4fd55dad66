import { UserError } from "../../table/errors.ts";
import { type Catalog, newId } from "./catalog.ts";
import { getFile, insertFile, releaseDeletedFiles, type StoredFile, type UploadDetails } from "./files.ts";
import { latestRunOf, noteRepeat } from "./runs.ts";
import { getSource, rerunSource, type Source, sourcesWithContent, startSource } from "./sources.ts";

/** Makes an id that a client chose free for use. A retry of the file that had it before must not read the new one. */
export function claimFileId(catalog: Catalog, id: string): void {
  releaseDeletedFiles(catalog);
  if (getFile(catalog, id)) {
    throw new UserError({ kind: "conflict", problem: `Another file has the id ${id}`, fix: "Leave the id out." });
  }
  const values = { id, other: newId() };
  catalog.run(
    "UPDATE runs SET file_id = @other WHERE source_id IN (SELECT id FROM sources WHERE file_id = @id)",
    values,
  );
  catalog.run("UPDATE sources SET file_id = @other WHERE file_id = @id", values);
}

export interface UploadedSource {
  id: number;
  /** The same upload had come before, so this one adds no rows. */
  isRepeat: boolean;
}

/** An upload with other properties may be another unit that measured the same. */
function earlierUpload(catalog: Catalog, routine: string, file: StoredFile): Source | undefined {
  const differs = `SELECT 1 FROM files earlier, files later WHERE earlier.id = ? AND later.id = ?
    AND (earlier.workspace <> later.workspace OR earlier.properties <> later.properties)`;
  return sourcesWithContent(catalog, routine, file.checksum, file.name.replace(/^.*\//s, "")).find(
    ({ path, name, file_id }) => path === null && name === file.name && !catalog.get(differs, file_id, file.id),
  );
}

/** The latest upload of this name that still stands as failed. The new one may be its correction. */
function failedUpload(catalog: Catalog, routine: string, name: string): number | undefined {
  const sql = `SELECT source_id FROM runs INDEXED BY runs_failed JOIN sources ON sources.id = source_id
    WHERE status = 'failed' AND sources.routine = ? AND path IS NULL AND name = ? AND committed_version = 0
    ORDER BY runs.id DESC LIMIT 1`;
  return catalog.get<{ source_id: number }>(sql, routine, name)?.source_id;
}

function sourceForUpload(catalog: Catalog, routine: string, file: StoredFile): UploadedSource {
  const earlier = earlierUpload(catalog, routine, file);
  if (!earlier) {
    const source = { routine, path: null, name: file.name, previous_id: failedUpload(catalog, routine, file.name) };
    return { id: startSource(catalog, source, { file, growing: false }, null), isRepeat: false };
  }
  const { id, withdrawn, version, committed_version } = earlier;
  // The earlier copy may have been deleted.
  catalog.run("UPDATE sources SET file_id = ? WHERE id = ?", file.id, id);
  const isRepeat = !withdrawn && (committed_version === version || latestRunOf(catalog, id)?.finished_at === null);
  if (isRepeat) noteRepeat(catalog, id);
  else rerunSource(catalog, getSource(catalog, id) as Source, null);
  return { id, isRepeat };
}

/** Records an upload, and queues a run for each of these routines that does not have its rows already. */
export function recordUpload(
  catalog: Catalog,
  file: StoredFile,
  details: UploadDetails,
  routines: string[],
): UploadedSource[] {
  insertFile(catalog, file, details);
  return routines.map((routine) => sourceForUpload(catalog, routine, file));
}

/** Puts the tables that an upload made into its workspace. */
export function joinWorkspace(catalog: Catalog, fileId: string, tableIds: readonly string[]): void {
  const sql = `UPDATE tables SET workspace = files.workspace FROM files
    WHERE files.id = ? AND tables.id = ? AND tables.workspace <> files.workspace`;
  for (const tableId of tableIds) catalog.run(sql, fileId, tableId);
}
