import { createReadStream } from "node:fs";
import { unescape as unescapeUrl } from "node:querystring";
import { pipeline, type Readable } from "node:stream";
import { crc32, createInflateRaw, inflateRawSync } from "node:zlib";
import yauzl, { type Entry, type ZipFile } from "yauzl";
import { counted, UserError } from "../../../table/errors.ts";
import { ByteSource } from "../byte-source.ts";
import { damagedWorkbook, isFaultOfFile } from "../faults.ts";

const MOST_ENTRIES = 50_000;
const CHUNK_BYTES = 1 << 20;
const SMALL_ENTRY_BYTES = 1 << 16;
const LOCAL_HEADER_BYTES = 30;
const [STORED, DEFLATED] = [0, 8];

/** Makes the error for a damaged workbook or archive. */
type Damaged = (detail: string) => UserError;

/** Part names ignore case, and some writers use backslashes, a leading slash or percent escapes. */
function partKey(name: string): string {
  return unescapeUrl(name).replaceAll("\\", "/").replace(/^\/+/, "").toLowerCase();
}

export class Zip {
  /** In the order of its directory. */
  readonly entries: Entry[] = [];
  private readonly damaged: Damaged;
  private readonly path: string;
  private readonly source: ByteSource;
  private readonly file: ZipFile;
  private readonly byName = new Map<string, Entry>();

  private constructor(path: string, file: ZipFile, damaged: Damaged) {
    this.damaged = damaged;
    this.path = path;
    this.source = new ByteSource({ path, size: file.fileSize });
    this.file = file;
  }

  static async open(path: string, damaged: Damaged = damagedWorkbook): Promise<Zip> {
    let zip: Zip | undefined;
    try {
      zip = new Zip(path, await yauzl.openPromise(path, { autoClose: false, decodeStrings: false }), damaged);
      await zip.list();
      return zip;
    } catch (error) {
      zip?.close();
      if (!isFaultOfFile(error)) throw error;
      throw new UserError({
        problem: "The file begins like a workbook or a zip archive, but is cut short or damaged",
        fix: "Copy or save it again.",
      });
    }
  }

  private async list(): Promise<void> {
    if (this.file.entryCount > MOST_ENTRIES) {
      throw new UserError({
        kind: "too-large",
        problem: `The zip archive holds ${counted(this.file.entryCount, "file")}; the limit is ${counted(MOST_ENTRIES, "file")}`,
        fix: "Unpack it, and drop the files that hold data.",
      });
    }
    for await (const entry of this.file.eachEntry()) {
      this.entries.push(entry);
      this.byName.set(partKey(entry.fileNameRaw.toString()), entry);
    }
  }

  /** The names of its files, in lower case. */
  names(): string[] {
    return [...this.byName.keys()];
  }

  find(name: string): Entry | undefined {
    return this.byName.get(partKey(name));
  }

  /** The unpacked bytes. zlib inflates the next chunk on another thread while the caller works on this one. */
  async *chunks(entry: Entry): AsyncGenerator<Buffer> {
    const { damaged } = this;
    const name = entry.fileNameRaw.toString();
    let size = 0;
    let checksum = 0;
    try {
      for await (const chunk of this.stream(entry)) {
        size += chunk.length;
        if (size > entry.uncompressedSize) throw damaged(`${name} is larger than the zip archive says`);
        checksum = crc32(chunk, checksum);
        yield chunk;
      }
    } catch (error) {
      throw isFaultOfFile(error) ? damaged(`${name} cannot be unpacked`) : error;
    }
    if (checksum !== entry.crc32) throw damaged(`${name} fails its checksum`);
  }

  private stream(entry: Entry): Readable | Buffer[] {
    if (entry.isEncrypted()) {
      throw new UserError({ problem: "The zip archive is encrypted", fix: "Save or pack it with no password." });
    }
    if (entry.compressionMethod !== STORED && entry.compressionMethod !== DEFLATED) {
      throw new UserError({
        problem: "The file is packed with another method than Deflate",
        fix: "Unpack it, or save or pack it again with the usual settings.",
      });
    }
    if (entry.compressedSize === 0) return [];
    // The local header ends with the lengths of a name and an extra field, which stand between it and the data.
    const header = this.source.bytesAt(entry.relativeOffsetOfLocalHeader, LOCAL_HEADER_BYTES);
    const start = entry.relativeOffsetOfLocalHeader + header.length + header.readUInt16LE(26) + header.readUInt16LE(28);
    // Setting up streams takes many times as long as reading a small sheet, and a workbook may have thousands.
    if (Math.max(entry.compressedSize, entry.uncompressedSize) <= SMALL_ENTRY_BYTES) {
      const packed = this.source.bytesAt(start, entry.compressedSize);
      return [
        entry.compressionMethod === STORED
          ? packed
          : inflateRawSync(packed, { maxOutputLength: 2 * SMALL_ENTRY_BYTES }),
      ];
    }
    // yauzl's own streams work in chunks of 16 KB, which leaves nothing to overlap.
    const end = start + entry.compressedSize - 1;
    const packed = createReadStream(this.path, { start, end, highWaterMark: CHUNK_BYTES });
    if (entry.compressionMethod === STORED) return packed;
    const options = { chunkSize: Math.min(CHUNK_BYTES, entry.uncompressedSize + 64), highWaterMark: 4 * CHUNK_BYTES };
    // The pipeline's errors also reach whoever reads its last stream.
    return pipeline(packed, createInflateRaw(options), () => {});
  }

  close(): void {
    this.source.close();
    this.file.close();
  }
}
