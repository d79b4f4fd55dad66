import { readdir } from "node:fs/promises";
import { sep } from "node:path";
import { setImmediate as breathe, setTimeout as delay } from "node:timers/promises";
import { isIgnoredFile, isIgnoredFolder } from "../match.ts";

const ENTRIES_BETWEEN_BREATHS = 256;
const BUSY_MS = 20;
const byName = new Intl.Collator("en", { numeric: true }).compare;

export interface Visitor {
  /** Called before the folder is listed. Return false to pass it over. */
  folder?(path: string): boolean;
  file(path: string): void;
  /** A folder could not be listed. */
  error(path: string, error: unknown): void;
  /** While this says yes, the walk waits. */
  isBusy?(): boolean;
  /** Sorts names as people would, `run-9` before `run-10`. */
  sorted?: boolean;
  signal?: AbortSignal;
}

/** Visits the plain files below a folder, without those that are ignored. It follows no link. */
export async function walk(folder: string, visitor: Visitor): Promise<void> {
  if (visitor.folder?.(folder) === false) return;
  // Not `readdirSync`: a share that has stopped answering would stop the whole process.
  const entries = await readdir(folder, { withFileTypes: true }).catch((error) => visitor.error(folder, error));
  if (visitor.sorted) entries?.sort((a, b) => byName(a.name, b.name));
  const prefix = folder.endsWith(sep) ? folder : folder + sep;
  for (const [at, entry] of entries?.entries() ?? []) {
    if (at % ENTRIES_BETWEEN_BREATHS === ENTRIES_BETWEEN_BREATHS - 1) await breathe();
    while (visitor.isBusy?.()) await delay(BUSY_MS);
    if (visitor.signal?.aborted) return;
    if (entry.isFile() && !isIgnoredFile(entry.name)) visitor.file(prefix + entry.name);
    else if (entry.isDirectory() && !isIgnoredFolder(entry.name)) await walk(prefix + entry.name, visitor);
  }
}
