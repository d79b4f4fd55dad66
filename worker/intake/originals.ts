// A stored copy that `keepFilesDays` or a user has deleted can be made again, if the user's file still has its bytes.
import type { Routine } from "../../config/config.ts";
import { getFile, insertFile } from "../../storage/catalog/files.ts";
import { replaceCopy } from "../../storage/catalog/packed-copies.ts";
import type { Source } from "../../storage/catalog/sources.ts";
import { digest } from "../../storage/disk/digest.ts";
import type { DurableFile } from "../../storage/disk/durable-file.ts";
import { syncFolder } from "../../storage/disk/sync-folder.ts";
import type { Store } from "../../storage/store.ts";
import { FileCopy, hasCopy } from "../../storage/stored-files.ts";
import { withOriginal } from "../capture/capture.ts";
import { pathOf } from "./versions.ts";

/** Whether the user's file begins with the source's latest bytes. They are written to `copy` on the way. */
async function hasOriginal(source: Source, routines: readonly Routine[], copy?: DurableFile): Promise<boolean> {
  const routine = routines.find(({ name }) => name === source.routine);
  const path = source.slides ? undefined : pathOf(source, routine);
  if (path === undefined) return false;
  const { size, checksum } = source;
  const checksums = await withOriginal(path, undefined, ({ descriptor }) => digest(descriptor, size, { copy }));
  return checksums instanceof Map && checksums.get(size) === checksum;
}

/** Whether a source's rows could be made again, from its stored copy or from the user's file. */
export async function canReadAgain(store: Store, routines: readonly Routine[], source: Source): Promise<boolean> {
  return hasCopy(store, source.file_id) || hasOriginal(source, routines);
}

/** Makes sure that a source has its stored copy. False if that is gone for good. */
export async function restoreCopy(store: Store, routines: readonly Routine[], source: Source): Promise<boolean> {
  const { catalog } = store;
  const { file_id: id, name, size, checksum } = source;
  if (hasCopy(store, id)) return true;
  await using copy = new FileCopy(store, name);
  if (!(await hasOriginal(source, routines, copy.file))) return false;
  await copy.file.finish();
  syncFolder(store.filesDirectory);
  catalog.write(() => {
    // The catalog may still name a copy that has been lost from the disk.
    if (getFile(catalog, id)) replaceCopy(catalog, id, copy.storedName);
    else insertFile(catalog, { id, name, storedName: copy.storedName, size, checksum });
  });
  copy.keep();
  return true;
}
