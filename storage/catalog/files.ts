import type { Catalog } from "./catalog.ts";
import { retire } from "./garbage.ts";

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

/** Records a copy of a file from a folder. Its bytes and its name must be durable by now. */
export function insertFile(catalog: Catalog, { id, name, storedName, size, checksum }: StoredFile): void {
  const sql = "INSERT INTO files VALUES (?, ?, ?, ?, ?, 'folder', ?)";
  catalog.run(sql, id, name, storedName, size, checksum, Date.now());
}

export function getFile(catalog: Catalog, id: string): StoredFile | undefined {
  return catalog.get("SELECT id, name, stored_name AS storedName, size, checksum FROM files WHERE id = ?", id);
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
