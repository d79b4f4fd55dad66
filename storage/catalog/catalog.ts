import { randomUUID } from "node:crypto";
import { codeOf } from "../../runtime/system-error.ts";
import { UserError } from "../../table/errors.ts";
import { FORMAT_VERSION, MIGRATIONS } from "./migrations.ts";
import { APPLICATION_ID, SCHEMA } from "./schema.ts";
import { Database, type Statement } from "./sqlite.ts";

const BUSY_TIMEOUT_MS = 30_000;
const ALL_PAGES = 2 ** 31 - 1;

/** 24 hex digits, the form of a table's or a file's id. The time leads, so that new ids share their pages in an index. */
export function newId(): string {
  return Date.now().toString(16).padStart(12, "0") + randomUUID().slice(-12);
}

/** The connection to a store's SQLite database. The other files in this folder hold its statements. */
export class Catalog {
  readonly #database: Database;
  readonly #statements = new Map<string, Statement>();
  readonly #transaction: ReturnType<Database["transaction"]>;

  constructor(path: string) {
    this.#database = new Database(path, { timeout: BUSY_TIMEOUT_MS });
    this.#transaction = this.#database.transaction((work: unknown) => (work as () => unknown)());
    try {
      this.#prepareFormat(path);
    } catch (error) {
      this.#database.close();
      if (codeOf(error) !== "SQLITE_NOTADB") throw error;
      throw notACatalog(path);
    }
  }

  #prepareFormat(path: string): void {
    const setting = (name: string): unknown => this.#database.pragma(name, { simple: true });
    // Savepoints keep their undo pages in a temporary file otherwise.
    this.#database.exec("PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY");
    if (setting("user_version") === 0) {
      this.#enterWalMode();
      this.write(() => {
        if (setting("user_version") !== 0) return;
        this.#database.exec(SCHEMA);
        this.#database.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${FORMAT_VERSION}`);
      });
    }
    if (setting("application_id") !== APPLICATION_ID) throw notACatalog(path);
    const version = setting("user_version") as number;
    if (version < FORMAT_VERSION) this.#migrate();
    if (version <= FORMAT_VERSION) return;
    throw new UserError({
      file: path,
      problem: `This store has format ${version}, and this version of Tabledrop reads up to format ${FORMAT_VERSION}`,
      fix: "Upgrade Tabledrop.",
    });
  }

  /** One transaction, so a store that is killed meanwhile keeps its old format. */
  #migrate(): void {
    this.write(() => {
      // Another process may have done it while this one waited for the lock.
      const version = this.#database.pragma("user_version", { simple: true }) as number;
      for (const migration of MIGRATIONS.slice(version - 1)) this.#database.exec(migration);
      this.#database.exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
    });
  }

  /** SQLite does not wait for the lock that this takes, and two commands may create one store at the same moment. */
  #enterWalMode(): void {
    for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ; ) {
      try {
        this.#database.pragma("journal_mode = WAL");
        return;
      } catch (error) {
        if (codeOf(error) !== "SQLITE_BUSY" || Date.now() > deadline) throw error;
      }
    }
  }

  statement(sql: string): Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#database.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.statement(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.statement(sql).all(...values) as Row[];
  }

  /** Returns how many rows changed. */
  run(sql: string, ...values: unknown[]): number {
    return this.statement(sql).run(...values).changes;
  }

  /** Returns the new row's integer key. */
  insert(sql: string, ...values: unknown[]): number {
    return Number(this.statement(sql).run(...values).lastInsertRowid);
  }

  get inTransaction(): boolean {
    return this.#database.inTransaction;
  }

  /** Runs `work` on one unchanging view of the catalog. */
  read<Result>(work: () => Result): Result {
    return this.#transaction.deferred(work) as Result;
  }

  /** Runs `work` all or nothing, and durably. Inside another write it is a savepoint. */
  write<Result>(work: () => Result): Result {
    return this.#transaction.immediate(work) as Result;
  }

  /** A write that a power cut may take back, which saves a sync. The next durable write covers it. */
  writeLazily<Result>(work: () => Result): Result {
    this.#database.exec("PRAGMA synchronous = NORMAL");
    try {
      return this.write(work);
    } finally {
      this.#database.exec("PRAGMA synchronous = FULL");
    }
  }

  /** Writes the catalog as it is at one moment. In one step, because another's write between two would start it over. */
  async copyTo(path: string): Promise<void> {
    await this.#database.backup(path, { progress: () => ALL_PAGES });
  }

  close(): void {
    this.#database.close();
  }
}

function notACatalog(path: string): UserError {
  return new UserError({
    file: path,
    problem: "This is not a Tabledrop catalog",
    fix: "Point --data at another folder, or restore the store from a backup.",
  });
}
