import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, sep } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { isIgnoredFile, isIgnoredFolder } from "../../table/ignored-names.ts";
import { nameFromBytes, onDisk } from "../capture/raw-names.ts";
import { statsAt } from "../capture/sighting.ts";

/** Work on a backlog stops after this long, to let a file that is changing go first. */
export const SLICE_MS = 4;
const byName = new Intl.Collator("en", { numeric: true }).compare;

export interface Visitor {
  /** Called before the folder is listed. Return false to pass it over. */
  folder?(path: string): boolean;
  file(path: string): void;
  /** A folder could not be listed. */
  error(path: string, error: unknown): void;
  /** Sorts names as people would, `run-9` before `run-10`. */
  sorted?: boolean;
  signal?: AbortSignal;
}

interface Entry {
  name: string;
  kind: "file" | "folder" | "other";
}

/** Not `readdirSync`: a share that has stopped answering would stop the whole thread. */
async function entriesOf(folder: string): Promise<Entry[]> {
  const entryOf = (name: string, listed: Dirent<string | Buffer>): Entry => {
    // Windows lists every reparse point as a link, also the files of OneDrive and of deduplicated disks.
    const type = listed.isSymbolicLink() ? statsAt(join(folder, name)) : listed;
    return { name, kind: type?.isFile() ? "file" : type?.isDirectory() ? "folder" : "other" };
  };
  const entries = await readdir(onDisk(folder), { withFileTypes: true });
  if (!entries.some(({ name }) => name.includes("\uFFFD"))) return entries.map((entry) => entryOf(entry.name, entry));
  const raw = await readdir(onDisk(folder), { withFileTypes: true, encoding: "buffer" });
  return raw.map((entry) => entryOf(nameFromBytes(entry.name), entry));
}

/** Visits the plain files below a folder, without those that are ignored. It follows no link. */
export async function walk(folder: string, visitor: Visitor): Promise<void> {
  if (visitor.folder?.(folder) === false) return;
  const entries = await entriesOf(folder).catch((error) => visitor.error(folder, error));
  if (visitor.sorted) entries?.sort((a, b) => byName(a.name, b.name));
  const prefix = folder.endsWith(sep) ? folder : folder + sep;
  let resumedAt = performance.now();
  for (const { name, kind } of entries ?? []) {
    if (performance.now() - resumedAt > SLICE_MS) {
      await breathe();
      resumedAt = performance.now();
    }
    if (visitor.signal?.aborted) return;
    if (kind === "file" && !isIgnoredFile(name)) visitor.file(prefix + name);
    else if (kind === "folder" && !isIgnoredFolder(name)) await walk(prefix + name, visitor);
  }
}
