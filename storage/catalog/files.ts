import type { Properties } from "../../table/schema.ts";
import type { Catalog } from "./catalog.ts";
import { retire } from "./garbage.ts";
import { DEFAULT_WORKSPACE } from "./schema.ts";

/** The store's own, unchanging copy of a file. */
export interface StoredFile {
  id: string;
  /** What the user calls it. */
  name: string;
  /** Its name within the store's files folder. */
  storedName: string;
  size: number;
  checksum: string;
}

export const FILE_FIELDS = "id, name, stored_name AS storedName, size, checksum";

/** What an upload says of its file. The name is not among the properties. */
export interface UploadDetails {
  workspace?: string;
  properties?: Properties;
}

/** Records a copy of a file from a folder, or an upload. Its bytes and its name must be durable by now. */
export function insertFile(catalog: Catalog, file: StoredFile, upload?: UploadDetails): void {
  const { workspace = DEFAULT_WORKSPACE, properties = {} } = upload ?? {};
  const now = Date.now();
  catalog.run(
    `INSERT INTO files (id, name, stored_name, size, checksum, origin, workspace, properties, created_at, updated_at)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[file.id, file.name, file.storedName, file.size, file.checksum, upload ? "upload" : "folder"],
    ...[workspace, JSON.stringify(properties), now, now],
  );
}

export function getFile(catalog: Catalog, id: string): (StoredFile & { isPacked: number }) | undefined {
  return catalog.get(`SELECT ${FILE_FIELDS}, packed_id NOT NULL AS isPacked FROM files WHERE id = ?`, id);
}

/** Lets a copy go, unless it is a source's latest version or a run has yet to read it. */
export function releaseFile(catalog: Catalog, id: string): void {
  const released = catalog.get<{ stored_name: string }>(
    `DELETE FROM files WHERE id = @id AND origin = 'folder'
       AND NOT EXISTS (SELECT 1 FROM sources WHERE file_id = @id)
       AND NOT EXISTS (SELECT 1 FROM runs WHERE finished_at IS NULL AND file_id = @id)
     RETURNING stored_name`,
    { id },
  );
  if (released) retire(catalog, "files", released.stored_name);
}

const IS_UNNEEDED = `NOT EXISTS (SELECT 1 FROM runs WHERE finished_at IS NULL AND file_id = files.id)
  AND NOT EXISTS (SELECT 1 FROM sources WHERE file_id = files.id AND (growing OR EXISTS (
    SELECT 1 FROM contributions WHERE source_id = sources.id AND skipped_count > 0 AND table_id IS NOT NULL)))`;

/**
 * Lets the copies of deleted files go. One stays, unlisted, while a run has yet to read it or may be queued without
 * anybody asking: for a last line that was left for later, or for rows that it skipped as another file's duplicates.
 */
export function releaseDeletedFiles(catalog: Catalog): void {
  const unneeded = `FROM files WHERE deleted AND ${IS_UNNEEDED}`;
  if (!catalog.get(`SELECT 1 ${unneeded}`)) return;
  catalog.write(() => {
    const released = catalog.all<{ stored_name: string }>(`DELETE ${unneeded} RETURNING stored_name`);
    for (const { stored_name } of released) retire(catalog, "files", stored_name);
  });
}

/**
 * Deletes up to `most` files that were stored before `time`, and says how many. One stays while it is the only form of
 * its data: no routine took it, or its run has not succeeded.
 */
export function expireFiles(catalog: Catalog, time: number, most: number): number {
  const expired = catalog.all<{ id: string }>(
    `SELECT id FROM files WHERE created_at < ? AND NOT deleted AND ${IS_UNNEEDED}
       AND (SELECT min(committed_version = version OR withdrawn) FROM sources WHERE file_id = files.id) LIMIT ?`,
    ...[time, most],
  );
  if (expired.length === 0) return 0;
  catalog.write(() => {
    for (const { id } of expired) catalog.run("UPDATE files SET deleted = 1 WHERE id = ?", id);
    releaseDeletedFiles(catalog);
  });
  return expired.length;
}
