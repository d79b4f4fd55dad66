// Importing this module loads DuckDB, which takes 70 ms: import it only when a query is about to run.
import { type Value, valueAt } from "../../table/batch.ts";
import "./allocator.ts";
import { addAbortListener } from "node:events";
import { availableParallelism } from "node:os";
import { sep } from "node:path";
import { type DuckDBConnection, DuckDBInstance, type DuckDBResult, ResultReturnType } from "@duckdb/node-api";
import { Gate } from "../../runtime/gate.ts";
import { type Batch, joinBatches, vectorOf } from "../../table/batch.ts";
import type { DataType } from "../../table/schema.ts";
import { batchOfChunk, STORED_AS } from "./chunks.ts";
import { sqlText } from "./sql-text.ts";

export interface DatabaseOptions {
  /** Where DuckDB spills what does not fit its memory. Its parent must exist. Give each database its own. */
  scratchDirectory: string;
  /** Folders that SQL may read, and also write. For SQL that a user wrote, list `files`. */
  directories?: readonly string[];
  files?: readonly string[];
  memoryBytes?: number;
  threads?: number;
}

/** A `quick` call reads a few row groups at most. A `long` one may take any time. */
export type Duration = "quick" | "long";

// A call to DuckDB holds one of libuv's four threads. These limits leave one free for file access, and reserve one for
// quick calls, so that a page of rows does not wait behind long sorts.
const GATES: Record<Duration, Gate> = { quick: new Gate(1), long: new Gate(2) };
const THREADS = Math.min(8, availableParallelism());
// Each thread of a sort needs memory of its own. What does not fit is spilled to disk.
const DEFAULT_MEMORY_BYTES = Math.max(4, THREADS + 2) * 2 ** 27;
const INTERRUPT_EVERY_MS = 20;

/**
 * A DuckDB in memory that reaches only the given paths, loads no extension, and whose settings are locked.
 * It remembers the footer of each Parquet file, so a file that it has read must not be rewritten under the same name.
 */
export class Database {
  readonly #instance: DuckDBInstance;
  readonly #scratchDirectory: string;

  private constructor(instance: DuckDBInstance, scratchDirectory: string) {
    this.#instance = instance;
    this.#scratchDirectory = scratchDirectory;
  }

  static async open(options: DatabaseOptions): Promise<Database> {
    const { scratchDirectory, directories = [], files = [], memoryBytes = DEFAULT_MEMORY_BYTES } = options;
    const instance = await DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: "false",
      autoload_known_extensions: "false",
      allow_community_extensions: "false",
      allow_persistent_secrets: "false",
      memory_limit: `${memoryBytes}B`,
      temp_directory: scratchDirectory,
      threads: String(options.threads ?? THREADS),
    });
    const connection = await instance.connect();
    await connection.run(`
      SET GLOBAL TimeZone = 'UTC';
      SET GLOBAL Calendar = 'gregorian';
      SET GLOBAL parquet_metadata_cache = true;
      SET enable_external_file_cache = false;
      SET validate_external_file_cache = 'NO_VALIDATION';
      SET allowed_directories = [${directories.map((directory) => sqlText(directory + sep)).join()}];
      SET allowed_paths = [${files.map(sqlText).join()}];
      SET enable_external_access = false;
      SET lock_configuration = true`);
    connection.closeSync();
    return new Database(instance, scratchDirectory);
  }

  /** `signal` interrupts whatever the session is running, which then rejects with the signal's reason. */
  async session(signal?: AbortSignal, duration: Duration = "long"): Promise<Session> {
    return new Session(await this.#instance.connect(), this.#scratchDirectory, duration, signal);
  }

  close(): void {
    this.#instance.closeSync();
  }
}

function dataTypesOf(result: DuckDBResult): DataType[] {
  return Array.from({ length: result.columnCount }, (_, position) => {
    const dataType = STORED_AS.get(result.columnTypeId(position));
    if (dataType === undefined) throw new Error(`A batch cannot hold ${result.columnType(position)}: cast it first.`);
    return dataType;
  });
}

/**
 * One connection, which runs one statement at a time. Result columns must have one of `SQL_TYPES`, or TIMESTAMP,
 * which is cut to the millisecond; `describeSelect` casts any other.
 */
export class Session {
  readonly connection: DuckDBConnection;
  readonly scratchDirectory: string;
  /** Awaited before each statement, which does not run if it rejects. */
  beforeStatement?: () => Promise<void>;
  readonly #duration: Duration;
  readonly #closing = new AbortController();
  readonly #signal: AbortSignal;
  #running: Promise<unknown> | undefined;

  constructor(connection: DuckDBConnection, scratchDirectory: string, duration: Duration, signal?: AbortSignal) {
    this.#duration = duration;
    this.connection = connection;
    this.scratchDirectory = scratchDirectory;
    this.#signal = AbortSignal.any([this.#closing.signal, signal ?? []].flat());
  }

  async run(sql: string): Promise<void> {
    await this.beforeStatement?.();
    await this.#call(this.#duration, () => this.connection.run(sql));
  }

  /** The whole result, which must be small enough to hold. */
  async read(sql: string, duration: Duration = this.#duration): Promise<Batch> {
    await this.beforeStatement?.();
    const result = await this.#call(duration, () => this.connection.run(sql));
    const dataTypes = dataTypesOf(result);
    // The rows are all there, and `fetchChunk` would take each through another thread.
    const batches = Array.from({ length: result.chunkCount }, (_, at) =>
      batchOfChunk(result.getChunk(at).chunk, dataTypes),
    );
    if (batches.length > 0) return joinBatches(batches);
    return { rowCount: 0, vectors: dataTypes.map((dataType) => vectorOf(dataType, [])) };
  }

  /** The values in the first column of the result, which must be small enough to hold. */
  async readColumn(sql: string, duration?: Duration): Promise<Value[]> {
    const { rowCount, vectors } = await this.read(sql, duration);
    return Array.from({ length: rowCount }, (_, row) => valueAt(vectors[0], row));
  }

  /** The result in batches of up to 2,048 rows, computed as they are taken. It ends at its true end, or throws. */
  async *stream(sql: string): AsyncGenerator<Batch> {
    await this.beforeStatement?.();
    const result = await this.#call(this.#duration, () => this.connection.stream(sql));
    const dataTypes = dataTypesOf(result);
    for (;;) {
      const chunk = await this.#call(this.#duration, () => result.fetchChunk());
      if (!chunk?.rowCount) break;
      yield batchOfChunk(chunk.chunk, dataTypes);
    }
    if (result.returnType !== ResultReturnType.INVALID) return;
    // A stream that fails just ends, and the bindings give no error. Running the query again, unstreamed, throws it.
    await this.run(`SELECT max(hash(COLUMNS(*))) FROM (${sql}\n)`);
    throw new Error("A query failed after its first rows.");
  }

  /** A statement that is still running is interrupted, and the connection closes once that has ended. */
  close(): void {
    this.#closing.abort(new Error("The session is closed."));
    if (this.#running) void this.#running.then(() => this.connection.closeSync());
    else this.connection.closeSync();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #call<Result>(duration: Duration, call: () => Promise<Result>): Promise<Result> {
    const signal = this.#signal;
    return GATES[duration].pass(async () => {
      // DuckDB forgets an interrupt that comes before the statement has begun.
      let timer: NodeJS.Timeout | undefined;
      using _listener = addAbortListener(signal, () => {
        timer = setInterval(() => this.connection.interrupt(), INTERRUPT_EVERY_MS);
      });
      try {
        const result = call();
        this.#running = result.catch(() => {});
        return await result;
      } finally {
        this.#running = undefined;
        clearInterval(timer);
        signal.throwIfAborted();
      }
    }, signal);
  }
}
