import {
  Batch as ArrowBatch,
  type DataType as ArrowType,
  bool,
  Column,
  float32,
  float64,
  int32,
  int64,
  Table,
  TimeUnit,
  tableToIPC,
  timestamp,
  utf8,
} from "@uwdata/flechette";
import { type Batch, bitsOf, gathered, type Vector, vectorOf, wholeTimes } from "../../table/batch.ts";
import type { RowColumn, Rows } from "../../table/query.ts";
import { fileMetadata, metadataOf, withUniqueNames } from "./metadata.ts";

type Schema = Table["schema"];

const TYPES = { BOOL: bool, INT32: int32, INT64: int64, FLOAT32: float32, FLOAT64: float64, STRING: utf8 };
const RECORD_BATCH_BYTES = 4 << 20;
/** What an IPC file has before its stream, and after its footer's length. */
const FILE_START = Buffer.from("ARROW1\0\0");
const FILE_END = Buffer.from("ARROW1");
const END_OF_STREAM_BYTES = 8;
const BLOCK_BYTES = 24;

function typeOf({ dataType, timeZone = "UTC" }: RowColumn): ArrowType {
  return dataType === "TIMESTAMP" ? timestamp(TimeUnit.MILLISECOND, timeZone) : TYPES[dataType]();
}

function schemaOf(rows: Rows, metadata: Map<string, string>): Schema {
  const fields = withUniqueNames(rows.columns).map((column) => ({
    name: column.name,
    type: typeOf(column),
    nullable: true,
    metadata: metadataOf(column.properties),
  }));
  return { fields, metadata };
}

function buffersOf(vector: Vector): object {
  if (vector.dataType === "STRING") {
    const { bytes, offsets } = vector;
    const [first] = offsets;
    return { values: bytes.subarray(first, offsets.at(-1)), offsets: offsets.map((offset) => offset - first) };
  }
  if (vector.dataType === "BOOL") return { values: bitsOf(vector.values, false) };
  return { values: vector.dataType === "TIMESTAMP" ? wholeTimes(vector.values, vector.nulls, 1n) : vector.values };
}

/** The schema, then the batch if there is one, as a whole IPC stream or file. */
function encoded(schema: Schema, batch: Batch | undefined, format: "stream" | "file"): Buffer {
  const columns = schema.fields.map(({ type }, at) => {
    if (!batch) return new Column([], type);
    const { nulls } = batch.vectors[at];
    const nullCount = nulls?.reduce((count, flag) => count + Number(flag !== 0), 0) ?? 0;
    const validity = nulls && nullCount > 0 ? bitsOf(nulls, true) : new Uint8Array(0);
    return new Column(
      [new ArrowBatch({ length: batch.rowCount, nullCount, type, validity, ...buffersOf(batch.vectors[at]) })],
      type,
    );
  });
  const { buffer, byteOffset, length } = tableToIPC(new Table(schema, columns), { format }) as Uint8Array;
  return Buffer.from(buffer, byteOffset, length);
}

/** The schema with its units, properties and zones, as Arrow's readers look for it in a Parquet footer. */
export function arrowSchemaText(rows: Rows, metadata: Map<string, string>): string {
  const stream = encoded(schemaOf(rows, metadata), undefined, "stream");
  return stream.subarray(0, -END_OF_STREAM_BYTES).toString("base64");
}

/** Where a record batch's message lies in the file, as the footer lists it. */
function blockOf(offset: number, message: Buffer): Buffer {
  const block = Buffer.alloc(BLOCK_BYTES);
  const headLength = 8 + message.readInt32LE(4);
  block.writeBigInt64LE(BigInt(offset), 0);
  block.writeInt32LE(headLength, 8);
  block.writeBigInt64LE(BigInt(message.length - headLength), 16);
  return block;
}

/**
 * flechette writes a footer only for batches that are all in memory. So this takes its footer for one empty batch,
 * adds the true list of blocks at the end, and points the footer's field `recordBatches` at that.
 */
function footerOf(schema: Schema, empty: Batch, blocks: Buffer[]): Buffer {
  const file = encoded(schema, empty, "file");
  const end = file.length - FILE_END.length - 4;
  const footer = file.subarray(end - file.readInt32LE(end), end);
  const root = footer.readInt32LE(0);
  const fieldOffsets = root - footer.readInt32LE(root) + 4;
  const recordBatches = root + footer.readUInt16LE(fieldOffsets + 2 * 3);
  // A list is its length and then its items, which must begin at a multiple of 8.
  const listHead = Buffer.alloc((-footer.length & 7) + 8);
  listHead.writeInt32LE(blocks.length, listHead.length - 4);
  footer.writeInt32LE(footer.length + listHead.length - 4 - recordBatches, recordBatches);
  const length = Buffer.alloc(4);
  length.writeInt32LE(footer.length + listHead.length + blocks.length * BLOCK_BYTES);
  return Buffer.concat([footer, listHead, ...blocks, length, FILE_END]);
}

/** An Arrow IPC file, also called Feather, a few megabytes at a time. */
export async function* arrowChunks(rows: Rows): AsyncGenerator<Uint8Array> {
  const schema = schemaOf(rows, fileMetadata(rows));
  const head = encoded(schema, undefined, "stream");
  const headLength = head.length - END_OF_STREAM_BYTES;
  const blocks: Buffer[] = [];
  let offset = FILE_START.length + headLength;
  yield Buffer.concat([FILE_START, head], offset);
  for await (const batch of gathered(rows.batches, RECORD_BATCH_BYTES)) {
    const message = encoded(schema, batch, "stream").subarray(headLength, -END_OF_STREAM_BYTES);
    blocks.push(blockOf(offset, message));
    offset += message.length;
    yield message;
  }
  const empty = { rowCount: 0, vectors: rows.columns.map(({ dataType }) => vectorOf(dataType, [])) };
  yield Buffer.concat([head.subarray(headLength), footerOf(schema, empty, blocks)]);
}
