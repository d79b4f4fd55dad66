import { UserError } from "../../table/errors.ts";
import { type Catalog, newId } from "./catalog.ts";
import { getFile, insertFile, releaseDeletedFiles, type StoredFile, type UploadDetails } from "./files.ts";
import { startSource } from "./sources.ts";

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

/** Records an upload and queues a run for each of these routines. Gives their sources' ids. */
export function recordUpload(catalog: Catalog, file: StoredFile, details: UploadDetails, routines: string[]): number[] {
  insertFile(catalog, file, details);
  return routines.map((routine) =>
    startSource(catalog, { routine, path: null, name: file.name, previous_id: null }, { file, growing: false }, null),
  );
}

/** Puts the tables that an upload made into its workspace. */
export function joinWorkspace(catalog: Catalog, fileId: string, tableIds: readonly string[]): void {
  const sql = `UPDATE tables SET workspace = files.workspace FROM files
    WHERE files.id = ? AND tables.id = ? AND tables.workspace <> files.workspace`;
  for (const tableId of tableIds) catalog.run(sql, fileId, tableId);
}
