import { existsSync } from "node:fs";
import { codeOf } from "../../runtime/system-error.ts";
import { Database } from "../catalog/sqlite.ts";

// Node has no file locks. SQLite's work on every platform and end with their process, even on `kill -9`,
// and unlike a process id they mean the same in every container.

/** Long enough to outlast somebody's `isLocked`. */
const PATIENCE_MS = 500;

/** Takes the lock at `path`, unless it is held. Disposing of it lets it go. */
export function tryLock(path: string): Disposable | undefined {
  const database = new Database(path, { timeout: PATIENCE_MS });
  try {
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return { [Symbol.dispose]: () => void database.close() };
  } catch (error) {
    database.close();
    if (codeOf(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
}

/** In doubt it says yes, because what an unlocked process left behind gets deleted. */
export function isLocked(path: string): boolean {
  let database: Database | undefined;
  try {
    database = new Database(path, { timeout: 0, readonly: true });
    database.pragma("user_version");
    return false;
  } catch {
    return existsSync(path);
  } finally {
    database?.close();
  }
}
