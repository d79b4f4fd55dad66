// Makes INT32 columns of a finished segment FLOAT64. The other columns are copied as bytes, and never decoded.
import { join } from "node:path";
import { asyncBufferFromFile, type DecodedArray, parquetScan } from "hyparquet";
import type { Vector } from "../../table/batch.ts";
import type { SegmentFile } from "../../table/stored.ts";
import { Checksum } from "../disk/checksum.ts";
import { bytesOfFile, openFile, readBytes } from "../disk/open-file.ts";
import { freshHistory, writeChunk } from "./chunk.ts";
import { writeFooter } from "./metadata.ts";
import { Outflow } from "./outflow.ts";
import { readFooter } from "./read-footer.ts";
import { ByteSink } from "./sink.ts";

/** A file with a double for each row from `firstRow` on. They replace what the segment has there, but for its nulls. */
export interface Fractions {
  path: string;
  firstRow: number;
}

export interface WidenedColumn {
  name: string;
  fractions?: Fractions;
}

const DOUBLE_BYTES = 8;
const COPIED_BYTES = 1 << 18;

/** The rows of one group, which begins at `firstRow`. */
function floatsOf(integers: DecodedArray, firstRow: number, fractions: Fractions | undefined): Vector {
  const values = new Float64Array(integers.length);
  let nulls: Uint8Array | undefined;
  for (let row = 0; row < values.length; row++) {
    if (integers[row] !== null) values[row] = integers[row];
    else {
      nulls ??= new Uint8Array(values.length);
      nulls[row] = 1;
    }
  }
  if (fractions && fractions.firstRow < firstRow + values.length) {
    const from = Math.max(0, fractions.firstRow - firstRow);
    const start = (firstRow + from - fractions.firstRow) * DOUBLE_BYTES;
    const bytes = bytesOfFile(fractions.path, start, start + (values.length - from) * DOUBLE_BYTES);
    if (bytes.length < (values.length - from) * DOUBLE_BYTES) throw new Error(`${fractions.path} lacks rows.`);
    new Uint8Array(values.buffer).set(bytes, from * DOUBLE_BYTES);
  }
  return { dataType: "FLOAT64", values, nulls };
}

/** Writes the segment again as `name`. Changing it in place would leave the old chunks in it, and the new out of order. */
export async function widenColumns(
  directory: string,
  segment: SegmentFile,
  name: string,
  widened: readonly WidenedColumn[],
): Promise<SegmentFile> {
  const path = join(directory, segment.name);
  const { fields, groups, metadata, start } = await readFooter(path);
  using source = openFile(path);
  const scan = await parquetScan({
    file: await asyncBufferFromFile(path),
    metadata,
    columns: widened.map((column) => column.name),
  });
  const byName = new Map(widened.map((column) => [column.name, { history: freshHistory(), ...column }]));
  const [outflow, checksum, sink] = [new Outflow(join(directory, name), false), new Checksum(), new ByteSink()];
  const buffer = Buffer.allocUnsafe(COPIED_BYTES);
  const put = (bytes: Uint8Array): void => {
    checksum.update(bytes);
    outflow.add(bytes);
  };
  /** How far the old file has been copied, or passed over. */
  let done = 0;
  const copyUntil = (end: number): void => {
    for (; done < end; done = Math.min(end, done + COPIED_BYTES))
      put(readBytes(source.descriptor, done, buffer.subarray(0, end - done)));
  };
  try {
    let firstRow = 0;
    for (const { rowCount, chunks } of groups) {
      for (const [at, chunk] of chunks.entries()) {
        const column = byName.get(fields[at].name);
        if (!column) {
          const shift = outflow.length - done;
          chunks[at] = { ...chunk, offset: chunk.offset + shift, dataOffset: chunk.dataOffset + shift };
          continue;
        }
        copyUntil(chunk.offset);
        const integers = await scan.readColumn({
          column: column.name,
          rowStart: firstRow,
          rowEnd: firstRow + rowCount,
        });
        sink.length = 0;
        chunks[at] = writeChunk(sink, outflow.length, floatsOf(integers, firstRow, column.fractions), column.history);
        put(sink.written());
        done += chunk.size;
      }
      firstRow += rowCount;
    }
    copyUntil(start);
    sink.length = 0;
    writeFooter(
      sink,
      fields.map((field) => (byName.has(field.name) ? { ...field, dataType: "FLOAT64" } : field)),
      groups,
    );
    put(sink.written());
    await outflow.finish();
  } catch (error) {
    await outflow.close();
    throw error;
  }
  return { ...segment, name, bytes: outflow.length, checksum: checksum.digest() };
}
