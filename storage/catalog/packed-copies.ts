// Small stored copies, deflated and kept in the catalog. As files, each would take a whole block of the disk.
import type { Catalog } from "./catalog.ts";
import { FILE_FIELDS, type StoredFile } from "./files.ts";
import { retire } from "./garbage.ts";

const IS_AT_REST = `NOT EXISTS (SELECT 1 FROM runs WHERE finished_at IS NULL AND file_id = files.id)
  AND NOT EXISTS (SELECT 1 FROM sources WHERE file_id = files.id AND growing)`;

export interface Packable {
  mostBytes: number;
  /** A copy must have been stored before this time, or by the process with this id. */
  before: number;
  owner?: string;
}

/** The small copies that are still files, and that no run is about to read. The oldest first. */
export function packableFiles(catalog: Catalog, { mostBytes, before, owner }: Packable): StoredFile[] {
  return catalog.all(
    `SELECT ${FILE_FIELDS} FROM files INDEXED BY files_loose
     WHERE packed_id IS NULL AND size <= ? AND NOT deleted AND (created_at < ? OR instr(stored_name, ?) = 1)
       AND ${IS_AT_REST} ORDER BY rowid`,
    ...[mostBytes, before, owner ?? null],
  );
}

/** Takes the bytes in place of the file, unless that has gone or is needed by now. */
export function packFile(catalog: Catalog, { id, storedName }: StoredFile, deflated: Uint8Array): void {
  const sql = `SELECT 1 FROM files WHERE id = ? AND stored_name = ? AND packed_id IS NULL AND ${IS_AT_REST}`;
  if (!catalog.get(sql, id, storedName)) return;
  const packedId = catalog.insert("INSERT INTO packed_copies (bytes) VALUES (?)", deflated);
  catalog.run("UPDATE files SET packed_id = ? WHERE id = ?", packedId, id);
  retire(catalog, "files", storedName);
}

/** A copy's deflated bytes, if it is packed. */
export function packedBytesOf(catalog: Catalog, fileId: string): Buffer | undefined {
  const sql = "SELECT bytes FROM packed_copies WHERE id = (SELECT packed_id FROM files WHERE id = ?)";
  return catalog.get<{ bytes: Buffer }>(sql, fileId)?.bytes;
}

export function packedFiles(catalog: Catalog): StoredFile[] {
  return catalog.all(`SELECT ${FILE_FIELDS} FROM files WHERE packed_id NOT NULL`);
}

/** Gives a copy a new file, in place of one that was lost or of packed bytes that were damaged. */
export function replaceCopy(catalog: Catalog, id: string, storedName: string): void {
  catalog.run("DELETE FROM packed_copies WHERE id = (SELECT packed_id FROM files WHERE id = ?)", id);
  catalog.run("UPDATE files SET stored_name = ?, packed_id = NULL WHERE id = ?", storedName, id);
}
