// Adds columns to a finished segment, in place and without reading its rows. It must not be committed yet.
import { open } from "node:fs/promises";
import { join } from "node:path";
import { sparseStrings } from "../../table/batch.ts";
import type { SegmentFile } from "../../table/stored.ts";
import { checksumFile } from "../disk/checksum.ts";
import { freshHistory, writeChunk, writeRowNumberChunk } from "./chunk.ts";
import { type Chunk, MAGIC, type RowGroup, writeFooter } from "./metadata.ts";
import { type Footer, readFooter } from "./read-footer.ts";
import { ByteSink } from "./sink.ts";

/** A column of text that is null but in a few rows, which rise. */
export interface SparseColumn {
  name: string;
  rows: number[];
  texts: string[];
}

/** Replaces the footer. `change` may first add chunks to `sink`, whose bytes go into the file at `start`. */
async function amend(
  directory: string,
  segment: SegmentFile,
  change: (footer: Footer, sink: ByteSink, start: number) => Footer,
): Promise<SegmentFile> {
  const path = join(directory, segment.name);
  await using file = await open(path, "r+");
  const footer = await readFooter(path);
  const { start } = footer;
  const sink = new ByteSink();
  const { fields, groups } = change(footer, sink, start);
  writeFooter(sink, fields, groups);
  for (let done = 0; done < sink.length; ) {
    done += (await file.write(sink.bytes, done, sink.length - done, start + done)).bytesWritten;
  }
  await file.truncate(start + sink.length);
  await file.sync();
  return { ...segment, columnCount: fields.length, bytes: start + sink.length, checksum: await checksumFile(path) };
}

/** Makes a segment what `finish(column)` would have made it. The numbers stand before each row group already. */
export function addRowNumbers(directory: string, segment: SegmentFile, column: string): Promise<SegmentFile> {
  return amend(directory, segment, ({ fields, groups }) => {
    if (groups[0].chunks[0].offset === MAGIC.length)
      throw new Error(`Segment ${segment.name} has row numbers already.`);
    let firstRow = 0;
    for (const { rowCount, chunks } of groups) {
      const { size } = writeRowNumberChunk(new ByteSink(), 0, firstRow, rowCount);
      chunks.unshift(writeRowNumberChunk(new ByteSink(), chunks[0].offset - size, firstRow, rowCount));
      firstRow += rowCount;
    }
    return { fields: [{ name: column, dataType: "INT64" }, ...fields], groups };
  });
}

function chunksOf({ rows, texts }: SparseColumn, groups: readonly RowGroup[], sink: ByteSink, start: number): Chunk[] {
  const history = freshHistory();
  let firstRow = 0;
  let next = 0;
  return groups.map(({ rowCount }) => {
    const first = next;
    while (rows[next] < firstRow + rowCount) next++;
    const inGroup = rows.slice(first, next).map((row) => row - firstRow);
    firstRow += rowCount;
    const vector = sparseStrings(rowCount, inGroup, (at) => {
      const bytes = Buffer.from(texts[first + at]);
      return [bytes, 0, bytes.length];
    });
    return writeChunk(sink, start + sink.length, vector, history);
  });
}

/** Adds these columns, or replaces those of their names. `names` is the order of all columns but the row numbers. */
export function putTextColumns(
  directory: string,
  segment: SegmentFile,
  names: readonly string[],
  added: readonly SparseColumn[],
): Promise<SegmentFile> {
  const emptyColumns = segment.emptyColumns?.filter((name) => !added.some((column) => column.name === name));
  return amend(directory, { ...segment, emptyColumns }, ({ fields, groups }, sink, start) => {
    const columns = new Map(
      fields.map((field, at) => [field.name, { field, chunks: groups.map(({ chunks }) => chunks[at]) }]),
    );
    for (const column of added) {
      const field = { name: column.name, dataType: "STRING" } as const;
      columns.set(column.name, { field, chunks: chunksOf(column, groups, sink, start) });
    }
    const order = names.includes(fields[0].name) ? names : [fields[0].name, ...names];
    const ordered = order.flatMap((name) => columns.get(name) ?? []);
    return {
      fields: ordered.map(({ field }) => field),
      groups: groups.map(({ rowCount }, at) => ({ rowCount, chunks: ordered.map(({ chunks }) => chunks[at]) })),
    };
  });
}
