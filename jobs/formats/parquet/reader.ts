import { brotliDecompressSync, gunzipSync } from "node:zlib";
import {
  type AsyncBuffer,
  type ColumnMetaData,
  type Compressors,
  type DecodedArray,
  type FileMetaData,
  parquetMetadataAsync,
  parquetScan,
  parquetSchema,
  type SchemaElement,
  type SchemaTree,
} from "hyparquet";
import { parquetHeader, readPage } from "hyparquet/src/column.js";
import { DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import { uncompressSync } from "snappy";
import { ZSTDDecoder } from "zstddec";
import { messageOf } from "../../../runtime/system-error.ts";
import { counted, UserError } from "../../../table/errors.ts";
import type { ByteSource } from "../byte-source.ts";
import { isFaultOfFile } from "../faults.ts";

/** One column of one row group is decoded at once. */
const MOST_CHUNK_BYTES = 2 ** 30;
const MOST_CHUNK_VALUES = 50_000_000;

/** Some rows of a column. With `codes`, each row is null or a position in `values`, which later pages may share. */
export interface Page {
  values: DecodedArray;
  codes?: DecodedArray;
}

export async function blamingFile<Result>(what: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!isFaultOfFile(error)) throw error;
    throw new UserError({
      problem: `The Parquet file is cut short, damaged or encrypted: its ${what} cannot be read (${messageOf(error)})`,
      fix: "Copy the file again from its source, or write it again.",
    });
  }
}

function bufferOf(source: ByteSource): AsyncBuffer {
  return {
    byteLength: source.size,
    slice: (start, end = source.size) => source.bytesAt(start, end - start).buffer as ArrayBuffer,
  };
}

async function decompressorsFor({ row_groups }: FileMetaData): Promise<Compressors> {
  const codecs = new Set(row_groups.flatMap(({ columns }) => columns.map(({ meta_data }) => meta_data?.codec)));
  const zstd = new ZSTDDecoder();
  if (codecs.has("ZSTD")) await zstd.init();
  const lz4 = codecs.has("LZ4") || codecs.has("LZ4_RAW") ? await import("hyparquet-compressors") : undefined;
  return {
    SNAPPY: (packed) => uncompressSync(packed) as Buffer,
    GZIP: (packed, length) => gunzipSync(packed, { maxOutputLength: length + 1 }),
    BROTLI: (packed, length) => brotliDecompressSync(packed, { maxOutputLength: length + 1 }),
    ZSTD: (packed, length) => zstd.decode(packed, length),
    LZ4: lz4?.decompressLz4,
    LZ4_RAW: lz4?.decompressLz4Raw,
  };
}

/** hyparquet is left to decode geometries, and the keys of maps, which become the keys of an object. */
export function isDecoded({ name, converted_type, logical_type }: SchemaElement): boolean {
  return logical_type?.type?.startsWith("GEO") || (name === "key" && converted_type === "UTF8");
}

/** Without their annotations, values arrive as they are stored: hyparquet would round decimals and times. */
function unannotated(element: SchemaElement): SchemaElement {
  if (element.num_children || isDecoded(element)) return element;
  return { ...element, converted_type: undefined, logical_type: undefined };
}

function checkSizes({ row_groups }: FileMetaData): void {
  for (const { meta_data: chunk } of row_groups.flatMap(({ columns }) => columns)) {
    if (!chunk || (chunk.total_uncompressed_size <= MOST_CHUNK_BYTES && chunk.num_values <= MOST_CHUNK_VALUES))
      continue;
    throw new UserError({
      kind: "too-large",
      column: chunk.path_in_schema.join("."),
      problem: `One row group has more than ${counted(MOST_CHUNK_VALUES, "value")} or ${MOST_CHUNK_BYTES >> 30} GB in this column`,
      fix: "Write the file with smaller row groups.",
    });
  }
}

/** Reads a Parquet file's top-level columns, one row group at a time, as their physical values. */
export class ParquetReader {
  readonly metadata: FileMetaData;
  readonly root: SchemaTree;
  private readonly source: ByteSource;
  private readonly compressors: Compressors;

  private constructor(source: ByteSource, metadata: FileMetaData, compressors: Compressors) {
    this.source = source;
    this.metadata = metadata;
    this.compressors = compressors;
    this.root = parquetSchema(metadata);
  }

  static open(source: ByteSource): Promise<ParquetReader> {
    return blamingFile("footer", async () => {
      const metadata = await parquetMetadataAsync(bufferOf(source), { initialFetchSize: 1 << 16 });
      checkSizes(metadata);
      const rowCount = metadata.row_groups.reduce((sum, group) => sum + group.num_rows, 0n);
      // Some writers leave the total at 0.
      if (metadata.num_rows !== 0n && rowCount !== metadata.num_rows) throw new Error("its counts of rows disagree");
      return new ParquetReader(source, metadata, await decompressorsFor(metadata));
    });
  }

  /** The values of a top-level column in a row group. Times of the type INT96 come as nanoseconds. */
  async *read(groupAt: number, top: SchemaTree): AsyncGenerator<Page> {
    const group = this.metadata.row_groups[groupAt];
    const column = top.element.name;
    const rowCount = Number(group.num_rows);
    const columns = group.columns.filter(({ meta_data }) => meta_data?.path_in_schema[0] === column);
    if (!columns.some(({ meta_data }) => (meta_data?.num_values ?? 0) >= rowCount)) throw new Error("it lacks rows");
    const { type, repetition_type } = top.element;
    if (top.children.length === 0 && repetition_type !== "REPEATED" && type !== "INT96" && !isDecoded(top.element)) {
      yield* this.pagesOf(columns[0].meta_data as ColumnMetaData, top, rowCount);
      return;
    }
    // hyparquet plans for all that it is shown, so it is shown a file of this one chunk.
    const elementsOf = (node: SchemaTree): SchemaElement[] => [
      unannotated(node.element),
      ...node.children.flatMap(elementsOf),
    ];
    const schema = [{ ...this.root.element, num_children: 1 }, ...elementsOf(top)];
    const scan = await parquetScan({
      file: bufferOf(this.source),
      metadata: { ...this.metadata, schema, num_rows: group.num_rows, row_groups: [{ ...group, columns }] },
      compressors: this.compressors,
      utf8: false,
      useOffsetIndex: false,
      parsers: { timestampFromNanoseconds: (nanoseconds: bigint) => nanoseconds },
    });
    const values = await scan.readColumn({ column, rowStart: 0, rowEnd: rowCount });
    if (values.length !== rowCount) throw new Error("it lacks rows");
    yield { values };
  }

  /** A flat column page by page, with its dictionary kept apart. Joined and looked up, each value would be an object. */
  private *pagesOf(chunk: ColumnMetaData, top: SchemaTree, rowCount: number): Generator<Page> {
    const bytes = this.source.bytesAt(
      Number(chunk.dictionary_page_offset || chunk.data_page_offset),
      Number(chunk.total_compressed_size),
    );
    const reader = { view: new DataView(bytes.buffer), offset: 0 };
    const element = unannotated(top.element);
    const schemaPath = [this.root, { ...top, element }];
    const decoder = {
      pathInSchema: top.path,
      type: chunk.type,
      codec: chunk.codec,
      element,
      schemaPath,
      compressors: this.compressors,
      parsers: DEFAULT_PARSERS,
      utf8: false,
    };
    if (chunk.type !== element.type) throw new Error("its types disagree");
    let dictionary: DecodedArray | undefined;
    for (let left = rowCount; left > 0; ) {
      const header = parquetHeader(reader);
      const { encoding = "", num_values = 0 } = header.data_page_header ?? header.data_page_header_v2 ?? {};
      if (num_values > left || !(header.uncompressed_page_size <= MOST_CHUNK_BYTES))
        throw new Error("a page is too long");
      const { data: values = [] } = readPage(reader, header, decoder, undefined, 0);
      if (header.type === "DICTIONARY_PAGE") {
        dictionary = values;
        continue;
      }
      if (values.length !== num_values) throw new Error("a page lacks rows");
      left -= num_values;
      yield encoding.endsWith("_DICTIONARY") ? { values: dictionary ?? [], codes: values } : { values };
    }
  }
}
