import { type FileHandle, open } from "node:fs/promises";
import { join } from "node:path";
import { deserializeTCompactProtocol } from "hyparquet/src/thrift.js";
import { DATA_TYPES, type DataType } from "../../table/schema.ts";
import type { SegmentFile } from "../../table/stored.ts";
import { checksumFile } from "../disk/checksum.ts";
import { writeRowNumberChunk } from "./chunk.ts";
import { type Chunk, CONVERTED_TIMESTAMP, MAGIC, PHYSICAL_TYPES, type SegmentField, writeFooter } from "./metadata.ts";
import { ByteSink } from "./sink.ts";

// biome-ignore lint/suspicious/noExplicitAny: Thrift structs, keyed by the field numbers that `writeFooter` uses.
type Struct = Record<`field_${number}`, any>;

async function readFooter(file: FileHandle, fileSize: number): Promise<{ start: number; footer: Struct }> {
  const tail = await file.read(Buffer.alloc(4), 0, 4, fileSize - 8);
  const size = tail.buffer.readUInt32LE();
  const start = fileSize - 8 - size;
  const { buffer } = await file.read(new Uint8Array(size), 0, size, start);
  return { start, footer: deserializeTCompactProtocol({ view: new DataView(buffer.buffer), offset: 0 }) };
}

function fieldOf(element: Struct): SegmentField {
  const plainType = DATA_TYPES.find((dataType) => PHYSICAL_TYPES[dataType] === element.field_1) as DataType;
  return {
    name: Buffer.from(element.field_4).toString(),
    dataType: element.field_6 === CONVERTED_TIMESTAMP ? "TIMESTAMP" : plainType,
  };
}

function boundOf(bytes: Uint8Array | undefined): number | bigint | undefined {
  if (bytes === undefined) return undefined;
  return bytes.length === 4 ? Buffer.from(bytes).readInt32LE() : Buffer.from(bytes).readBigInt64LE();
}

function chunkOf({ field_3: metadata }: Struct): Chunk {
  return {
    offset: Number(metadata.field_11 ?? metadata.field_9),
    dataOffset: Number(metadata.field_9),
    size: Number(metadata.field_7),
    uncompressedSize: Number(metadata.field_6),
    compressed: metadata.field_4 !== 0,
    encoding: metadata.field_2[0],
    nullCount: Number(metadata.field_12.field_3),
    min: boundOf(metadata.field_12.field_6),
    max: boundOf(metadata.field_12.field_5),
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
    const { start, footer } = await readFooter(file, segment.bytes);
    const sink = new ByteSink();
    let offset = MAGIC.length;
    let firstRow = 0;
    const groups = (footer.field_4 as Struct[]).map((group) => {
      const rowCount = Number(group.field_3);
      const chunks = [writeRowNumberChunk(sink, offset, firstRow, rowCount), ...group.field_1.map(chunkOf)];
      offset += chunks.reduce((sum, chunk) => sum + chunk.size, 0);
      firstRow += rowCount;
      return { rowCount, chunks };
    });
    if (offset !== start) throw new Error(`Segment ${segment.name} has row numbers already.`);
    sink.length = 0;
    writeFooter(sink, [{ name: column, dataType: "INT64" }, ...footer.field_2.slice(1).map(fieldOf)], groups);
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
