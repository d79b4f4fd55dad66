import { Database } from "../sqlite.ts";

export interface ScanTask {
  path: string;
  sql: string;
  values: Record<string, unknown>;
  /** Shared with the caller, who sets its one byte to stop the statement. */
  cancelled: Uint8Array;
}

let database: Database | undefined;
let current: ScanTask;

function open(path: string): Database {
  return (
    new Database(path, { readonly: true })
      .function("wanted", () => {
        if (Atomics.load(current.cancelled, 0) !== 0) throw new Error("The scan was cancelled.");
        return 1;
      })
      // SQLite's own know only ASCII.
      .function("lower", { deterministic: true }, (text: string | null) => text?.toLowerCase() ?? null)
      .function("upper", { deterministic: true }, (text: string | null) => text?.toUpperCase() ?? null)
  );
}

export default function scan(task: ScanTask): unknown[] {
  current = task;
  database ??= open(task.path);
  return database.prepare(task.sql).all(task.values);
}
