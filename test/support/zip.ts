import { crc32, deflateRawSync } from "node:zlib";

export interface ZipQuirks {
  stored?: boolean;
  zip64?: boolean;
  /** Sizes and checksums to state in place of the true ones, by file name. */
  sizes?: Record<string, number>;
  checksums?: Record<string, number>;
}

function fields(...values: [bytes: 2 | 4 | 8, value: number][]) {
  return Buffer.concat(
    values.map(([bytes, value]) => Buffer.from(new BigUint64Array([BigInt(value)]).buffer).subarray(0, bytes)),
  );
}

export function zipOf(files: Record<string, string | Buffer>, quirks: ZipQuirks = {}) {
  const body: Buffer[] = [];
  const directory: Buffer[] = [];
  let offset = 0;
  const narrow = (value: number) => (quirks.zip64 ? 0xffffffff : value);
  for (const [path, content] of Object.entries(files)) {
    const [name, data] = [Buffer.from(path), Buffer.from(content)];
    const packed = quirks.stored ? data : deflateRawSync(data, { level: 1 });
    const size = quirks.sizes?.[path] ?? data.length;
    const extra = quirks.zip64 ? fields([2, 1], [2, 24], [8, size], [8, packed.length], [8, offset]) : Buffer.alloc(0);
    const common = Buffer.concat([
      fields([2, 45], [2, 0], [2, quirks.stored ? 0 : 8], [4, 0], [4, quirks.checksums?.[path] ?? crc32(data)]),
      fields([4, narrow(packed.length)], [4, narrow(size)], [2, name.length], [2, extra.length]),
    ]);
    const local = Buffer.concat([fields([4, 0x04034b50]), common, name, extra, packed]);
    directory.push(
      fields([4, 0x02014b50], [2, 45]),
      common,
      Buffer.alloc(10),
      fields([4, narrow(offset)]),
      name,
      extra,
    );
    body.push(local);
    offset += local.length;
  }
  const listing = Buffer.concat(directory);
  const count = body.length;
  body.push(listing);
  if (quirks.zip64) {
    body.push(
      fields([4, 0x06064b50], [8, 44], [4, 45], [8, 0], [8, count], [8, count], [8, listing.length], [8, offset]),
    );
    body.push(fields([4, 0x07064b50], [4, 0], [8, offset + listing.length], [4, 1]));
  }
  body.push(fields([4, 0x06054b50], [4, 0], [2, count], [2, count], [4, listing.length], [4, narrow(offset)], [2, 0]));
  return Buffer.concat(body);
}
