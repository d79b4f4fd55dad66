import { constants, existsSync, renameSync, rmSync } from "node:fs";
import { copyFile, open } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Catalog } from "../../storage/catalog/catalog.ts";
import type { CatalogedFile } from "../../storage/catalog/inventory.ts";
import { makePrivateFile, makePrivateFolder } from "../../storage/disk/private.ts";
import { syncFolder } from "../../storage/disk/sync-folder.ts";
import { namesIn } from "../../storage/processes/presence.ts";
import { CATALOG_FILE, type Store } from "../../storage/store.ts";
import { UserError } from "../../table/errors.ts";
import { nameBelow } from "../../worker/match.ts";
import { watchedFolders } from "../../worker/watch/folders.ts";
import type { Service } from "../service.ts";
import { type Checked, type CheckOptions, catalogFaults, checkFiles, existingStore } from "./verify.ts";

const FOLDERS = ["segments", "files"];
const UNFINISHED_CATALOG = `${CATALOG_FILE}.part`;
/** A disk does many syncs in little more time than one. */
const SYNCS_AT_ONCE = 64;

async function syncFile(path: string): Promise<void> {
  await using file = await open(path, "r+");
  await file.sync();
}

function checkTarget({ config }: Service, target: string): void {
  const fix = "Give a new or empty folder elsewhere.";
  const around = [config.dataDir, ...watchedFolders(config.routines)].find(
    (folder) => folder === target || nameBelow(folder, target) !== undefined,
  );
  if (around) throw new UserError({ file: target, problem: `A backup cannot lie in ${around}`, fix });
  if (namesIn(target).some((name) => name !== "lost+found"))
    throw new UserError({ kind: "conflict", file: target, problem: "This folder is not empty", fix });
}

async function copyStore(store: Store, target: string, options: CheckOptions): Promise<Checked> {
  const copied: string[] = [];
  const copy = async ({ folder, name }: CatalogedFile): Promise<string> => {
    const [from, to] = [store.directory, target].map((root) => join(root, folder, name));
    if (!existsSync(from)) return to;
    await copyFile(from, to, constants.COPYFILE_FICLONE);
    copied.push(to);
    return to;
  };
  await store.catalog.copyTo(join(target, UNFINISHED_CATALOG));
  const catalog = new Catalog(join(target, UNFINISHED_CATALOG));
  try {
    // The copy has no processes, and none of the files that were on their way out.
    catalog.write(() => {
      catalog.run("UPDATE runs SET status = 'queued', owner = NULL WHERE finished_at IS NULL AND owner IS NOT NULL");
      catalog.run("DELETE FROM garbage");
    });
    const checked = await checkFiles(catalog, copy, options);
    while (copied.length > 0) await Promise.all(copied.splice(-SYNCS_AT_ONCE).map(syncFile));
    return { ...checked, damage: [...catalogFaults(catalog), ...checked.damage] };
  } finally {
    catalog.close();
  }
}

/**
 * Copies the store as it is at one moment, while it may be in use, and checks the copy. The catalog gets its name last,
 * so a backup that was cut off cannot be opened.
 */
export async function backUpStore(service: Service, folder: string, options: CheckOptions = {}): Promise<Checked> {
  const store = existingStore(service);
  const target = resolve(folder);
  checkTarget(service, target);
  using _lease = store.lease();
  try {
    for (const name of ["", ...FOLDERS]) makePrivateFolder(join(target, name));
    makePrivateFile(join(target, UNFINISHED_CATALOG));
    const checked = await copyStore(store, target, options);
    await syncFile(join(target, UNFINISHED_CATALOG));
    for (const name of FOLDERS) syncFolder(join(target, name));
    renameSync(join(target, UNFINISHED_CATALOG), join(target, CATALOG_FILE));
    for (const path of [target, dirname(target)]) syncFolder(path);
    return checked;
  } catch (error) {
    for (const name of [...FOLDERS, UNFINISHED_CATALOG]) rmSync(join(target, name), { recursive: true, force: true });
    throw error;
  }
}
