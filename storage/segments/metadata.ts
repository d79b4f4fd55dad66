// Parquet's page headers and footer, in Thrift's compact protocol. A wide table has tens of thousands of each, and a
// general Thrift serializer spends longer on them than the values take. Field numbers are those of parquet.thrift.
import type { DataType } from "../../table/schema.ts";
import type { ByteSink } from "./sink.ts";

export const Encoding = { PLAIN: 0, RLE: 3, DELTA_BINARY_PACKED: 5, RLE_DICTIONARY: 8 } as const;
export const MAGIC: Uint8Array = new TextEncoder().encode("PAR1");
const PHYSICAL_TYPES: Record<DataType, number> = {
  BOOL: 0,
  INT32: 1,
  INT64: 2,
  TIMESTAMP: 2,
  FLOAT32: 4,
  FLOAT64: 5,
  STRING: 6,
};
const CONVERTED_TIMESTAMP = 9;

export interface SegmentField {
  name: string;
  dataType: DataType;
  /** Null marks times that are a clock's readings, and not UTC. */
  timeZone?: string | null;
}

/** One column of one row group: a data page, after a dictionary page if it has one. Offsets are within the file. */
export interface Chunk {
  offset: number;
  dataOffset: number;
  size: number;
  uncompressedSize: number;
  compressed: boolean;
  encoding: number;
  nullCount: number;
  min: number | bigint | undefined;
  max: number | bigint | undefined;
}

export interface RowGroup {
  rowCount: number;
  chunks: Chunk[];
}

const [TRUE, FALSE, I32, I64, BINARY, LIST, STRUCT] = [1, 2, 5, 6, 8, 9, 12];
const [DATA_PAGE, DICTIONARY_PAGE, OPTIONAL, CONVERTED_UTF8] = [0, 2, 1, 0];

/** Writes structs field by field. Field numbers rise within a struct, by 15 at most. */
class Thrift {
  #sink!: ByteSink;
  #lastField = 0;
  readonly #outerFields: number[] = [];

  into(sink: ByteSink): this {
    this.#sink = sink;
    return this.begin();
  }

  begin(): this {
    this.#outerFields.push(this.#lastField);
    this.#lastField = 0;
    return this;
  }

  end(): this {
    this.#sink.byte(0);
    this.#lastField = this.#outerFields.pop() as number;
    return this;
  }

  field(id: number, type: number): this {
    this.#sink.byte(((id - this.#lastField) << 4) | type);
    this.#lastField = id;
    return this;
  }

  struct(id: number): this {
    return this.field(id, STRUCT).begin();
  }

  list(id: number, type: number, count: number): this {
    this.field(id, LIST).#sink.byte((Math.min(count, 15) << 4) | type);
    if (count >= 15) this.#sink.varint(count);
    return this;
  }

  integer(value: number): this {
    this.#sink.zigzag(value);
    return this;
  }

  bytes(value: Uint8Array): this {
    this.#sink.varint(value.length);
    this.#sink.append(value);
    return this;
  }

  i32(id: number, value: number): this {
    return this.field(id, I32).integer(value);
  }

  i64(id: number, value: number): this {
    return this.field(id, I64).integer(value);
  }

  /** A statistic: the value's little-endian bytes. */
  bound(id: number, value: number | bigint, size: number): this {
    const sink = this.field(id, BINARY).#sink;
    sink.byte(size);
    sink.reserve(8);
    sink.view.setBigInt64(sink.length, BigInt(value), true);
    sink.length += size;
    return this;
  }
}

const thrift = new Thrift();
const ROOT_NAME = Buffer.from("schema");
const CREATED_BY = Buffer.from("tabledrop version 1");

export function writeDataPageHeader(
  sink: ByteSink,
  rowCount: number,
  encoding: number,
  uncompressedSize: number,
  size: number,
): void {
  thrift.into(sink).i32(1, DATA_PAGE).i32(2, uncompressedSize).i32(3, size);
  thrift.struct(5).i32(1, rowCount).i32(2, encoding).i32(3, Encoding.RLE).i32(4, Encoding.RLE).end().end();
}

export function writeDictionaryPageHeader(sink: ByteSink, count: number, uncompressedSize: number, size: number): void {
  thrift.into(sink).i32(1, DICTIONARY_PAGE).i32(2, uncompressedSize).i32(3, size);
  thrift.struct(7).i32(1, count).i32(2, Encoding.PLAIN).end().end();
}

function writeSchemaElement(name: Uint8Array, { dataType, timeZone }: SegmentField): void {
  thrift.begin().i32(1, PHYSICAL_TYPES[dataType]).i32(3, OPTIONAL).field(4, BINARY).bytes(name);
  if (dataType === "STRING") thrift.i32(6, CONVERTED_UTF8).struct(10).struct(1).end().end();
  if (dataType === "TIMESTAMP") {
    const isUtc = timeZone !== null;
    if (isUtc) thrift.i32(6, CONVERTED_TIMESTAMP);
    // The logical type: a timestamp, whether it is adjusted to UTC, and milliseconds.
    thrift
      .struct(10)
      .struct(8)
      .field(1, isUtc ? TRUE : FALSE);
    thrift.struct(2).struct(1).end().end().end().end();
  }
  thrift.end();
}

function writeChunkMetadata(chunk: Chunk, name: Uint8Array, dataType: DataType, rowCount: number): void {
  const hasDictionary = chunk.encoding === Encoding.RLE_DICTIONARY;
  thrift.begin().i64(2, 0).struct(3).i32(1, PHYSICAL_TYPES[dataType]);
  thrift.list(2, I32, hasDictionary ? 3 : 2).integer(chunk.encoding);
  thrift.integer(Encoding.RLE);
  if (hasDictionary) thrift.integer(Encoding.PLAIN);
  thrift.list(3, BINARY, 1).bytes(name).i32(4, Number(chunk.compressed)).i64(5, rowCount);
  thrift.i64(6, chunk.uncompressedSize).i64(7, chunk.size).i64(9, chunk.dataOffset);
  if (hasDictionary) thrift.i64(11, chunk.offset);
  thrift.struct(12).i64(3, chunk.nullCount);
  if (chunk.min !== undefined && chunk.max !== undefined) {
    const size = dataType === "INT32" ? 4 : 8;
    thrift.bound(5, chunk.max, size).bound(6, chunk.min, size);
  }
  thrift.end().end().end();
}

/** Writes all that follows the last row group. */
export function writeFooter(
  sink: ByteSink,
  fields: readonly SegmentField[],
  groups: readonly RowGroup[],
  metadata?: ReadonlyMap<string, string>,
): void {
  const start = sink.length;
  const names = fields.map(({ name }) => Buffer.from(name));
  thrift.into(sink).i32(1, 2);
  thrift.list(2, STRUCT, fields.length + 1);
  thrift.begin().field(4, BINARY).bytes(ROOT_NAME).i32(5, fields.length).end();
  for (let at = 0; at < fields.length; at++) writeSchemaElement(names[at], fields[at]);
  const total = groups.reduce((sum, group) => sum + group.rowCount, 0);
  thrift.i64(3, total).list(4, STRUCT, groups.length);
  for (const { rowCount, chunks } of groups) {
    thrift.begin().list(1, STRUCT, chunks.length);
    let size = 0;
    for (let at = 0; at < chunks.length; at++) {
      writeChunkMetadata(chunks[at], names[at], fields[at].dataType, rowCount);
      size += chunks[at].uncompressedSize;
    }
    thrift.i64(2, size).i64(3, rowCount).end();
  }
  if (metadata) {
    thrift.list(5, STRUCT, metadata.size);
    for (const [key, value] of metadata) {
      thrift.begin().field(1, BINARY).bytes(Buffer.from(key)).field(2, BINARY).bytes(Buffer.from(value)).end();
    }
  }
  // Readers trust a column's statistics only when its sort order is named.
  thrift.field(6, BINARY).bytes(CREATED_BY).list(7, STRUCT, fields.length);
  for (let at = 0; at < fields.length; at++) thrift.begin().struct(1).end().end();
  thrift.end();
  sink.uint32(sink.length - start);
  sink.append(MAGIC);
}
