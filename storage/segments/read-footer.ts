// A finished segment's footer, back in the form that `writeFooter` takes.
import {
  asyncBufferFromFile,
  type ColumnChunk,
  type ColumnMetaData,
  type FileMetaData,
  parquetMetadataAsync,
  type SchemaElement,
} from "hyparquet";
import type { DataType } from "../../table/schema.ts";
import { type Chunk, Encoding, MAGIC, type RowGroup, type SegmentField } from "./metadata.ts";

export interface Footer {
  fields: SegmentField[];
  groups: RowGroup[];
}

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

/** `start` is where it begins in the file. */
export async function readFooter(path: string): Promise<Footer & { start: number; metadata: FileMetaData }> {
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file, RAW_TIMES);
  return {
    // The footer is followed by its length, in four bytes.
    start: file.byteLength - MAGIC.length - 4 - metadata.metadata_length,
    metadata,
    fields: metadata.schema.slice(1).map(fieldOf),
    groups: metadata.row_groups.map((group) => ({
      rowCount: Number(group.num_rows),
      chunks: group.columns.map(chunkOf),
    })),
  };
}
