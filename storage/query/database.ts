// Importing this module loads DuckDB, which takes 70 ms: import it only when a query is about to run.
import "./allocator.ts";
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
}

/** A `quick` call reads a few row groups at most. A `long` one may take any time. */
export type Lane = "quick" | "long";

// A call holds one of libuv's four threads. These leave one for files, and keep a page from waiting for a sort.
const LANES: Record<Lane, Gate> = { quick: new Gate(1), long: new Gate(2) };
const THREADS = Math.min(8, availableParallelism());
// Each thread of a sort needs its own share. What does not fit is spilled.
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

  static async open({
    scratchDirectory,
    directories = [],
    files = [],
    memoryBytes,
  }: DatabaseOptions): Promise<Database> {
    const instance = await DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: "false",
      autoload_known_extensions: "false",
      allow_community_extensions: "false",
      allow_persistent_secrets: "false",
      memory_limit: `${memoryBytes ?? DEFAULT_MEMORY_BYTES}B`,
      temp_directory: scratchDirectory,
      threads: String(THREADS),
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
  async session(signal?: AbortSignal, lane: Lane = "long"): Promise<Session> {
    return new Session(await this.#instance.connect(), this.#scratchDirectory, lane, signal);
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
  readonly #lane: Lane;
  readonly #signal: AbortSignal | undefined;
  readonly #stopping = new AbortController();
  readonly #stop = (): void => this.#stopping.abort(this.#signal?.reason);
  #running: Promise<unknown> | undefined;

  constructor(connection: DuckDBConnection, scratchDirectory: string, lane: Lane, signal?: AbortSignal) {
    this.#lane = lane;
    this.connection = connection;
    this.scratchDirectory = scratchDirectory;
    this.#signal = signal;
    if (signal?.aborted) this.#stop();
    signal?.addEventListener("abort", this.#stop, { once: true });
  }

  async run(sql: string): Promise<void> {
    await this.beforeStatement?.();
    await this.#call(this.#lane, () => this.connection.run(sql));
  }

  /** The whole result, which must be small enough to hold. */
  async read(sql: string, lane: Lane = this.#lane): Promise<Batch> {
    await this.beforeStatement?.();
    const result = await this.#call(lane, () => this.connection.run(sql));
    const dataTypes = dataTypesOf(result);
    const pieces: Batch[] = [];
    for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
      pieces.push(batchOfChunk(chunk.chunk, dataTypes));
    }
    if (pieces.length > 0) return joinBatches(pieces);
    return { rowCount: 0, vectors: dataTypes.map((dataType) => vectorOf(dataType, [])) };
  }

  /** The result in batches of up to 2,048 rows, computed as they are taken. It ends at its true end, or throws. */
  async *stream(sql: string): AsyncGenerator<Batch> {
    await this.beforeStatement?.();
    const result = await this.#call(this.#lane, () => this.connection.stream(sql));
    const dataTypes = dataTypesOf(result);
    for (;;) {
      const chunk = await this.#call(this.#lane, () => result.fetchChunk());
      if (!chunk?.rowCount) break;
      yield batchOfChunk(chunk.chunk, dataTypes);
    }
    if (result.returnType !== ResultReturnType.INVALID) return;
    // A stream that fails just ends, and the bindings keep the reason to themselves. A second run tells it.
    await this.run(`SELECT max(hash(COLUMNS(*))) FROM (${sql}\n)`);
    throw new Error("A query failed after its first rows.");
  }

  /** A statement that is still running is interrupted, and the connection closes once that has ended. */
  close(): void {
    this.#signal?.removeEventListener("abort", this.#stop);
    this.#stopping.abort(new Error("The session is closed."));
    if (this.#running) void this.#running.then(() => this.connection.closeSync());
    else this.connection.closeSync();
  }

  #call<Result>(lane: Lane, call: () => Promise<Result>): Promise<Result> {
    const { signal } = this.#stopping;
    return LANES[lane].pass(async () => {
      // DuckDB forgets an interrupt that comes before the statement has begun.
      let timer: NodeJS.Timeout | undefined;
      const interrupt = (): void => {
        timer = setInterval(() => this.connection.interrupt(), INTERRUPT_EVERY_MS);
      };
      signal.addEventListener("abort", interrupt, { once: true });
      try {
        const result = call();
        this.#running = result.catch(() => {});
        return await result;
      } finally {
        this.#running = undefined;
        clearInterval(timer);
        signal.removeEventListener("abort", interrupt);
        signal.throwIfAborted();
      }
    }, signal);
  }
}
