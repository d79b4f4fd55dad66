import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { type Batch, batchBytes, copyOfBatch, joinBatches, type StringVector, sliceBatch } from "../../table/batch.ts";
import { holdsNoValue } from "../../table/null-words.ts";
import type { SegmentFile } from "../../table/stored.ts";
import { Checksum } from "../disk/checksum.ts";
import { type ColumnHistory, freshHistory, writeChunk, writeRowNumberChunk } from "./chunk.ts";
import { type Chunk, MAGIC, type RowGroup, type SegmentField, writeFooter } from "./metadata.ts";
import { Outflow } from "./outflow.ts";
import { ByteSink } from "./sink.ts";

const LEAST_GROUP_ROWS = 1 << 16;
const LEAST_GROUP_BYTES = 8_000_000;
// A page of a query decodes a whole row group, so groups stay small.
const MOST_GROUP_ROWS = 1 << 17;
// Little enough to be hashed and written while it is still in the processor's cache.
const FLUSH_BYTES = 1 << 18;

/** One buffer for all the writers in this thread. Each empties it before any `await`, so their bytes never mix. */
const out = new ByteSink();

interface WriterOptions {
  /** For a file that nobody is about to read. */
  bypassesCache?: boolean;
  /** Keys and values for the footer. */
  metadata?: ReadonlyMap<string, string>;
}

/** Writes one Parquet file. Every column is OPTIONAL. After an error, call `abort`. */
export class SegmentWriter {
  readonly #path: string;
  readonly #name: string;
  readonly #fields: readonly SegmentField[];
  readonly #bypassesCache: boolean;
  readonly #metadata: WriterOptions["metadata"];
  readonly #histories: ColumnHistory[];
  readonly #checksum = new Checksum();
  readonly #groups: RowGroup[] = [];
  readonly #rowNumberChunks: Chunk[] = [];
  #gathered: Batch[] = [];
  #gatheredRows = 0;
  #gatheredBytes = 0;
  #outflow: Outflow | undefined;
  #rowCount = 0;
  /** The positions of the text columns that have had no value so far. */
  #empty: number[];

  constructor(
    directory: string,
    name: string,
    fields: readonly SegmentField[],
    { bypassesCache = false, metadata }: WriterOptions = {},
  ) {
    this.#metadata = metadata;
    this.#bypassesCache = bypassesCache;
    this.#path = join(directory, name);
    this.#name = name;
    this.#fields = fields;
    this.#empty = [...fields.keys()].filter((at) => fields[at].dataType === "STRING");
    const floats = { uncompressed: 0 };
    this.#histories = fields.map(() => freshHistory(floats));
  }

  /** Keeps no reference to the batch's memory once it has resolved. */
  async write(batch: Batch): Promise<void> {
    const { vectors, rowCount } = batch;
    if (vectors.length !== this.#fields.length || vectors.some((v, at) => v.dataType !== this.#fields[at].dataType)) {
      throw new Error(`A batch does not have the columns of segment ${this.#name}.`);
    }
    if (rowCount === 0) return;
    this.#empty = this.#empty.filter((at) => holdsNoValue(vectors[at] as StringVector));
    const isLarge = rowCount >= LEAST_GROUP_ROWS || batchBytes(batch) >= LEAST_GROUP_BYTES;
    if (!isLarge) {
      this.#gathered.push(copyOfBatch(batch));
      this.#gatheredRows += rowCount;
      this.#gatheredBytes += batchBytes(batch);
      if (this.#gatheredRows < LEAST_GROUP_ROWS && this.#gatheredBytes < LEAST_GROUP_BYTES) return;
    }
    await this.#writeGathered();
    if (!isLarge) return;
    const groupRows = Math.ceil(rowCount / Math.ceil(rowCount / MOST_GROUP_ROWS));
    for (let start = 0; start < rowCount; start += groupRows) {
      const end = Math.min(rowCount, start + groupRows);
      await this.#writeGroup(groupRows === rowCount ? batch : sliceBatch(batch, start, end));
    }
  }

  /** Ends the file and syncs it, but not its folder. `rowNumberColumn` adds a first INT64 column that counts from 0. */
  async finish(rowNumberColumn?: string): Promise<SegmentFile> {
    await this.#writeGathered();
    const outflow = this.#begin();
    if (rowNumberColumn === undefined) {
      writeFooter(out, this.#fields, this.#groups, this.#metadata);
    } else {
      for (const [at, group] of this.#groups.entries()) group.chunks.unshift(this.#rowNumberChunks[at]);
      writeFooter(out, [{ name: rowNumberColumn, dataType: "INT64" }, ...this.#fields], this.#groups, this.#metadata);
    }
    this.#flush(outflow);
    await outflow.finish();
    const columnCount = this.#fields.length + Number(rowNumberColumn !== undefined);
    return {
      name: this.#name,
      rowCount: this.#rowCount,
      columnCount,
      emptyColumns: this.#empty.map((at) => this.#fields[at].name),
      bytes: outflow.length,
      checksum: this.#checksum.digest(),
    };
  }

  /** Removes whatever was written. */
  async abort(): Promise<void> {
    await this.#outflow?.close();
    await rm(this.#path, { force: true });
  }

  #begin(): Outflow {
    this.#outflow ??= new Outflow(this.#path, this.#bypassesCache);
    out.length = 0;
    if (this.#outflow.length === 0) out.append(MAGIC);
    return this.#outflow;
  }

  async #writeGathered(): Promise<void> {
    const batches = this.#gathered;
    if (batches.length === 0) return;

    this.#gathered = [];
    this.#gatheredRows = 0;
    this.#gatheredBytes = 0;
    await this.#writeGroup(joinBatches(batches));
  }

  async #writeGroup({ rowCount, vectors }: Batch): Promise<void> {
    const outflow = this.#begin();
    // Whether the table needs row numbers is known only at its end, but Spark finds a row group by where its first
    // column lies. So every group starts with them, at 2 bytes for 256 rows, and the footer may leave them out.
    this.#rowNumberChunks.push(writeRowNumberChunk(out, outflow.length + out.length, this.#rowCount, rowCount));
    const chunks: Chunk[] = [];
    for (let at = 0; at < vectors.length; at++) {
      chunks.push(writeChunk(out, outflow.length + out.length, vectors[at], this.#histories[at]));
      if (out.length < FLUSH_BYTES && at < vectors.length - 1) continue;
      this.#flush(outflow);
      if (!outflow.isFull) continue;
      await outflow.drain();
      this.#begin();
    }
    this.#groups.push({ rowCount, chunks });
    this.#rowCount += rowCount;
  }

  #flush(outflow: Outflow): void {
    const bytes = out.written();
    this.#checksum.update(bytes);
    outflow.add(bytes);
    out.length = 0;
  }
}

/** Writes all the batches to one file, or leaves none. */
export async function writeSegment(
  directory: string,
  name: string,
  fields: readonly SegmentField[],
  batches: Iterable<Batch> | AsyncIterable<Batch>,
  options?: WriterOptions,
): Promise<SegmentFile> {
  const writer = new SegmentWriter(directory, name, fields, options);
  try {
    for await (const batch of batches) {
      await writer.write(batch);
      // The compressor's buffers are freed only between two rounds of the event loop.
      await setImmediate();
    }
    return await writer.finish();
  } catch (error) {
    await writer.abort();
    throw error;
  }
}
