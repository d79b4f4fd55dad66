import { answering } from "../../runtime/answering.ts";
import { Database } from "./sqlite.ts";

export interface ScanTask {
  path: string;
  sql: string;
  values: Record<string, unknown>;
}

let database: Database | undefined;
let checkCurrent: () => void;

function open(path: string): Database {
  return (
    new Database(path, { readonly: true })
      .function("wanted", () => {
        checkCurrent();
        return 1;
      })
      // SQLite's own know only ASCII.
      .function("lower", { deterministic: true }, (text: string | null) => text?.toLowerCase() ?? null)
      .function("upper", { deterministic: true }, (text: string | null) => text?.toUpperCase() ?? null)
  );
}

export default answering(({ path, sql, values }: ScanTask, checkWanted): unknown[] => {
  checkCurrent = checkWanted;
  database ??= open(path);
  return database.prepare(sql).all(values);
});
