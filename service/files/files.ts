import { createReadStream } from "node:fs";
import * as files from "../../storage/catalog/file-list.ts";
import { releaseDeletedFiles } from "../../storage/catalog/files.ts";
import { copyOf, storedPath } from "../../storage/stored-files.ts";
import type { Service } from "../service.ts";
import { scanning } from "../store/scanner.ts";

export type { FileQuery, ListedFile } from "../../storage/catalog/file-list.ts";

/** A page of the uploaded files and the stored copies of watched ones. `totalCount` counts all that match. */
export function queryFiles(
  service: Service,
  query: files.FileQuery,
  signal?: AbortSignal,
): Promise<{ files: files.ListedFile[]; totalCount: number }> {
  return files.filePage(scanning(service, signal), query);
}

export function getFile({ store }: Service, id: string): files.ListedFile {
  return files.fileOf(files.findFile(store.catalog, id));
}

export function modifyFile({ store }: Service, id: string, changes: files.FileChanges): Promise<void> {
  return store.commit(() => files.modifyFile(store.catalog, id, changes));
}

/** Deletes the store's copy, never the file in a watched folder. Its tables stay, and a queued run still reads it. */
export function deleteFile({ store }: Service, id: string): Promise<void> {
  return store.commit(() => {
    files.markFileDeleted(store.catalog, id);
    releaseDeletedFiles(store.catalog);
  });
}

/** A routine's `run` program fetches its file as any client does, so a deleted one is served until that has ended. */
function awaitsProgram({ store, config }: Service, id: string): boolean {
  const sql = "SELECT routine FROM runs WHERE finished_at IS NULL AND file_id = ?";
  const waiting = store.catalog.all<{ routine: string }>(sql, id);
  return config.routines.some(({ name, run }) => run && waiting.some(({ routine }) => routine === name));
}

/** Hands over a file's bytes. They stay on disk until `consume` settles, whoever deletes the file meanwhile. */
export async function readFile(
  service: Service,
  id: string,
  consume: (file: files.ListedFile, chunks: AsyncGenerator<Uint8Array>) => Promise<void>,
): Promise<void> {
  const { store } = service;
  using _lease = store.lease();
  const row = files.fileRow(store.catalog, id);
  if (!row || (row.deleted && !awaitsProgram(service, row.id))) throw files.noSuchFile(id);
  const path = copyOf(store, row.id)?.path ?? storedPath(store, { storedName: row.stored_name });
  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield* createReadStream(path, { highWaterMark: 1 << 20 });
  }
  await consume(files.fileOf(row), chunks());
}
