// A store holds copies of files that only their owner may have been allowed to read. Whatever is made for a store is
// therefore closed to other accounts. What exists already keeps its mode, which an administrator may have chosen.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../../runtime/system-error.ts";

/** Gives the topmost folder that it had to make. Parents get the usual mode, since a watched folder may lie in one. */
export function makePrivateFolder(path: string): string | undefined {
  const parent = mkdirSync(dirname(path), { recursive: true });
  const own = mkdirSync(path, { recursive: true, mode: 0o700 });
  return parent ?? own;
}

/** Makes an empty file for SQLite to fill. Its `-wal` and `-shm` files take the same mode. */
export function makePrivateFile(path: string): void {
  try {
    writeFileSync(path, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}
