import { open } from "node:fs/promises";
import { join } from "node:path";
import {
  asyncBufferFromFile,
  type ColumnChunk,
  type ColumnMetaData,
  parquetMetadataAsync,
  type SchemaElement,
} from "hyparquet";
import type { DataType } from "../../table/schema.ts";
import type { SegmentFile } from "../../table/stored.ts";
import { checksumFile } from "../disk/checksum.ts";
import { writeRowNumberChunk } from "./chunk.ts";
import { type Chunk, Encoding, MAGIC, type SegmentField, writeFooter } from "./metadata.ts";
import { ByteSink } from "./sink.ts";

/** The Parquet types that have another name here. */
const RENAMED_TYPES: Record<string, DataType> = {
  BOOLEAN: "BOOL",
  FLOAT: "FLOAT32",
  DOUBLE: "FLOAT64",
  UTF8: "STRING",
  TIMESTAMP_MILLIS: "TIMESTAMP",
};

/** The bounds of a time column go back into the footer as the integers that they are. */
const RAW_TIMES = { parsers: { timestampFromMilliseconds: (milliseconds: bigint) => milliseconds } };

function fieldOf({ name, type, converted_type }: SchemaElement): SegmentField {
  return { name, dataType: RENAMED_TYPES[String(converted_type ?? type)] ?? type };
}

function chunkOf({ meta_data }: ColumnChunk): Chunk {
  const { statistics = {}, ...metadata } = meta_data as ColumnMetaData;
  return {
    offset: Number(metadata.dictionary_page_offset ?? metadata.data_page_offset),
    dataOffset: Number(metadata.data_page_offset),
    size: Number(metadata.total_compressed_size),
    uncompressedSize: Number(metadata.total_uncompressed_size),
    compressed: metadata.codec !== "UNCOMPRESSED",
    encoding: Encoding[metadata.encodings[0] as keyof typeof Encoding],
    nullCount: Number(statistics.null_count),
    min: statistics.min_value as Chunk["min"],
    max: statistics.max_value as Chunk["max"],
  };
}

/**
 * Makes a finished segment what `finish(column)` would have made it. The numbers are in the file already, so only
 * the footer changes. That happens in place: the segment must not be committed yet.
 */
export async function addRowNumbers(directory: string, segment: SegmentFile, column: string): Promise<SegmentFile> {
  const path = join(directory, segment.name);
  const file = await open(path, "r+");
  try {
    const footer = await parquetMetadataAsync(await asyncBufferFromFile(path), RAW_TIMES);
    // The footer is followed by its length, in four bytes.
    const start = segment.bytes - MAGIC.length - 4 - footer.metadata_length;
    const sink = new ByteSink();
    let offset = MAGIC.length;
    let firstRow = 0;
    const groups = footer.row_groups.map((group) => {
      const rowCount = Number(group.num_rows);
      const chunks = [writeRowNumberChunk(sink, offset, firstRow, rowCount), ...group.columns.map(chunkOf)];
      offset += chunks.reduce((sum, chunk) => sum + chunk.size, 0);
      firstRow += rowCount;
      return { rowCount, chunks };
    });
    if (offset !== start) throw new Error(`Segment ${segment.name} has row numbers already.`);
    sink.length = 0;
    writeFooter(sink, [{ name: column, dataType: "INT64" }, ...footer.schema.slice(1).map(fieldOf)], groups);
    for (let done = 0; done < sink.length; ) {
      done += (await file.write(sink.bytes, done, sink.length - done, start + done)).bytesWritten;
    }
    await file.sync();
    return {
      ...segment,
      columnCount: segment.columnCount + 1,
      bytes: start + sink.length,
      checksum: await checksumFile(path),
    };
  } finally {
    await file.close();
  }
}
