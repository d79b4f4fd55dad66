import { closeSync, mkdirSync, openSync, renameSync, rmSync, unlinkSync } from "node:fs";
import { copyFile, open, utimes } from "node:fs/promises";
import { dirname, join, parse } from "node:path";
import { codeOf } from "../../runtime/system-error.ts";
import { markMoved, type Source, sourceAt, unmarkMoved } from "../../storage/catalog/sources.ts";
import { checksumFile } from "../../storage/disk/checksum.ts";
import { syncFolder } from "../../storage/disk/sync-folder.ts";
import type { Store } from "../../storage/store.ts";
import { onDisk } from "../capture/raw-names.ts";
import { hasStamp, modifiedMsOf } from "../capture/sighting.ts";
import type { Match } from "../match.ts";
import { isOpenForWriting } from "./open-files.ts";

/** Creates an empty file under the first free name, so that nobody else's is ever replaced. */
function reserve(wanted: string): string {
  const { dir, name, ext } = parse(wanted);
  mkdirSync(dir, { recursive: true });
  for (let copy = 1; ; copy++) {
    const path = copy === 1 ? wanted : join(dir, `${name} (${copy})${ext}`);
    try {
      closeSync(openSync(path, "wx"));
      return path;
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
  }
}

/** Across devices, the original goes only once its copy is durable and it has not changed. */
async function move(path: string, to: string, stamp: string): Promise<boolean> {
  if (!hasStamp(path, stamp)) return false;
  try {
    renameSync(onDisk(path), to);
    return true;
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error;
  }
  // What a writer adds to a file that has been deleted can be read by nobody.
  if (isOpenForWriting(path)) return false;
  const copy = await open(to, "r+");
  try {
    await copyFile(onDisk(path), to);
    await utimes(to, new Date(), new Date(modifiedMsOf(stamp)));
    await copy.sync();
  } finally {
    await copy.close();
  }
  syncFolder(dirname(to));
  if (!hasStamp(path, stamp)) return false;
  unlinkSync(onDisk(path));
  return true;
}

/** Moves a file away if every routine that watches it has stored it as it is. Gives its new path, if it did. */
export async function moveIfDone(
  store: Store,
  path: string,
  stamp: string,
  matches: Match[],
): Promise<string | undefined> {
  const { catalog } = store;
  const mover = matches.find(({ routine }) => routine.after);
  const isDone = (source: Source | undefined): source is Source =>
    source?.stamp === stamp && source.committed_version === source.version && !source.growing && !source.withdrawn;
  const sources = matches.map(({ routine, key }) => sourceAt(catalog, routine.name, key));
  if (!mover?.routine.after || !sources.every(isDone)) return undefined;
  if ((await checksumFile(onDisk(path))) !== sources[0].checksum) return undefined;
  const to = reserve(join(mover.routine.after.moveTo, mover.name));
  let isMoved = false;
  try {
    // Noted first, so that after a crash the next file at this path is not taken for one that overwrote it.
    await store.commit(() => sources.map(({ id }) => markMoved(catalog, id, to)));
    isMoved = await move(path, to, stamp);
    return isMoved ? to : undefined;
  } finally {
    if (!isMoved) {
      rmSync(to, { force: true });
      catalog.writeLazily(() => sources.map(({ id }) => unmarkMoved(catalog, id)));
    }
  }
}
