import { closeSync, fsync, openSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Batch, batchBytes, concatVectors, sliceBatch, sliceVector } from "../../table/batch.ts";
import type { SegmentFile } from "../../table/stored.ts";
import { Checksum } from "../checksum.ts";
import { type ColumnHistory, writeChunk, writeRowNumberChunk } from "./chunk.ts";
import { type Chunk, MAGIC, type RowGroup, type SegmentField, writeFooter } from "./metadata.ts";
import { ByteSink } from "./sink.ts";

export { addRowNumbers } from "./row-numbers.ts";

const LEAST_GROUP_ROWS = 1 << 16;
const LEAST_GROUP_BYTES = 8_000_000;
// A page of a query decodes a whole row group, so groups stay small.
const MOST_GROUP_ROWS = 1 << 17;
// Little enough to be hashed and written while it is still in the processor's cache.
const FLUSH_BYTES = 1 << 18;

const sync = promisify(fsync);
/** Bytes on their way to a file. Each writer empties it before it lets another run. */
const out = new ByteSink();

function copyOf({ rowCount, vectors }: Batch): Batch {
  return { rowCount, vectors: vectors.map((vector) => concatVectors([vector, sliceVector(vector, 0, 0)])) };
}

/** Writes one Parquet file. Every column is OPTIONAL. After an error, call `abort`. */
export class SegmentWriter {
  readonly #path: string;
  readonly #name: string;
  readonly #fields: readonly SegmentField[];
  readonly #histories: ColumnHistory[];
  readonly #checksum = new Checksum();
  readonly #groups: RowGroup[] = [];
  readonly #rowNumberChunks: Chunk[] = [];
  #gathered: Batch[] = [];
  #gatheredRows = 0;
  #gatheredBytes = 0;
  #descriptor: number | undefined;
  #bytes = 0;
  #rowCount = 0;

  constructor(directory: string, name: string, fields: readonly SegmentField[]) {
    this.#path = join(directory, name);
    this.#name = name;
    this.#fields = fields;
    const floats = { uncompressed: 0 };
    this.#histories = fields.map(() => ({ rowsWithoutDictionary: 0, rowsWithoutCompression: 0, floats }));
  }

  /** Keeps no reference to the batch's memory. */
  async write(batch: Batch): Promise<void> {
    const { vectors, rowCount } = batch;
    if (vectors.length !== this.#fields.length || vectors.some((v, at) => v.dataType !== this.#fields[at].dataType)) {
      throw new Error(`A batch does not have the columns of segment ${this.#name}.`);
    }
    if (rowCount === 0) return;
    const bytes = batchBytes(batch);
    const isLarge = rowCount >= LEAST_GROUP_ROWS || bytes >= LEAST_GROUP_BYTES;
    if (!isLarge) {
      this.#gathered.push(copyOf(batch));
      this.#gatheredRows += rowCount;
      this.#gatheredBytes += bytes;
      if (this.#gatheredRows < LEAST_GROUP_ROWS && this.#gatheredBytes < LEAST_GROUP_BYTES) return;
    }
    this.#begin();
    this.#writeGathered();
    if (isLarge) {
      const groupRows = Math.ceil(rowCount / Math.ceil(rowCount / MOST_GROUP_ROWS));
      for (let start = 0; start < rowCount; start += groupRows) {
        const end = Math.min(rowCount, start + groupRows);
        this.#writeGroup(groupRows === rowCount ? batch : sliceBatch(batch, start, end));
      }
    }
    this.#flush();
  }

  /** Ends the file and syncs it, but not its folder. `rowNumberColumn` adds a first INT64 column that counts from 0. */
  async finish(rowNumberColumn?: string): Promise<SegmentFile> {
    this.#begin();
    this.#writeGathered();
    if (rowNumberColumn === undefined) {
      writeFooter(out, this.#fields, this.#groups);
    } else {
      for (const [at, group] of this.#groups.entries()) group.chunks.unshift(this.#rowNumberChunks[at]);
      writeFooter(out, [{ name: rowNumberColumn, dataType: "INT64" }, ...this.#fields], this.#groups);
    }
    await sync(this.#flush());
    this.#close();
    return { name: this.#name, rowCount: this.#rowCount, bytes: this.#bytes, checksum: this.#checksum.digest() };
  }

  /** Removes whatever was written. */
  async abort(): Promise<void> {
    this.#close();
    await rm(this.#path, { force: true });
  }

  #begin(): void {
    out.length = 0;
    if (this.#bytes === 0) out.append(MAGIC);
  }

  #writeGathered(): void {
    const batches = this.#gathered;
    if (batches.length === 0) return;
    const vectors = this.#fields.map((_, at) => concatVectors(batches.map((batch) => batch.vectors[at])));
    this.#writeGroup({ rowCount: this.#gatheredRows, vectors });
    this.#gathered = [];
    this.#gatheredRows = 0;
    this.#gatheredBytes = 0;
  }

  #writeGroup({ rowCount, vectors }: Batch): void {
    // Whether the table needs row numbers is known only at its end, but Spark finds a row group by where its first
    // column lies. So every group starts with them, at 9 bytes for 2,048 rows, and the footer may leave them out.
    this.#rowNumberChunks.push(writeRowNumberChunk(out, this.#bytes + out.length, this.#rowCount, rowCount));
    const chunks = vectors.map((vector, at) => {
      if (out.length >= FLUSH_BYTES) this.#flush();
      return writeChunk(out, this.#bytes + out.length, vector, this.#histories[at]);
    });
    this.#groups.push({ rowCount, chunks });
    this.#rowCount += rowCount;
  }

  #flush(): number {
    this.#descriptor ??= openSync(this.#path, "w");
    const bytes = out.written();
    this.#checksum.update(bytes);
    writeFileSync(this.#descriptor, bytes);
    this.#bytes += bytes.length;
    out.length = 0;
    return this.#descriptor;
  }

  #close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
