/** A small TDMS writer, from NI's "TDMS File Format Internal Structure". */

const CODES = {
  i8: 1,
  i16: 2,
  i32: 3,
  i64: 4,
  u8: 5,
  u16: 6,
  u32: 7,
  u64: 8,
  f32: 9,
  f64: 10,
  f80: 11,
  string: 0x20,
  bool: 0x21,
  time: 0x44,
  c32: 0x08000c,
  c64: 0x10000d,
};

export type TdmsType = keyof typeof CODES;
/** A time is `[seconds since 1904, fraction of 2^64]`, an f80 `[sign and exponent, mantissa]`, a complex `[re, im]`. */
export type TdmsValue = number | bigint | string | boolean | Buffer | (number | bigint)[];

export interface TdmsObject {
  path: string;
  type?: TdmsType;
  /** One list of values per chunk. */
  chunks?: TdmsValue[][];
  /** `same` refers to the index before, and `unlisted` leaves the channel out of the metadata. */
  index?: "same" | "unlisted";
  daqmx?: {
    count: number;
    widths: number[];
    lines?: boolean;
    scalers: { type: number; buffer?: number; offset: number }[];
  };
  properties?: Record<string, string | number | [TdmsType, TdmsValue]>;
}

export interface SegmentOptions {
  bigEndian?: boolean;
  interleaved?: boolean;
  /** Keeps the object list of the segment before. */
  incremental?: boolean;
  /** Leaves the length unset, as a writer that crashed does. */
  unclosed?: boolean;
  /** In place of the objects' values. */
  data?: Uint8Array;
}

function encode(type: TdmsType, value: TdmsValue, bigEndian = false): Buffer {
  const [first, second] = Array.isArray(value) ? value : [];
  if (type === "string") return Buffer.from(value as string);
  if (type[0] === "c")
    return Buffer.concat([first, second].map((half) => encode(type === "c32" ? "f32" : "f64", half, bigEndian)));
  let bytes: Buffer;
  if (type === "time" || type === "f80")
    bytes = Buffer.concat([encode("u64", second), encode(type === "time" ? "i64" : "u16", first)]);
  else if (type === "f32") bytes = Buffer.from(Float32Array.of(value as number).buffer);
  else if (type === "f64") bytes = Buffer.from(Float64Array.of(value as number).buffer);
  else
    bytes = Buffer.from(
      BigInt64Array.of(BigInt(value as number)).buffer,
      0,
      type === "bool" ? 1 : Number(type.slice(1)) / 8,
    );
  return bigEndian ? bytes.reverse() : bytes;
}

export function segment(objects: TdmsObject[], options: SegmentOptions = {}) {
  const put = (type: TdmsType, value: TdmsValue) => encode(type, value, options.bigEndian);
  const u32 = (value: number) => put("u32", value);
  const text = (value: TdmsValue) => [u32(put("string", value).length), put("string", value)];

  function piece(type: TdmsType, values: TdmsValue[]) {
    const encoded = values.map((value) => put(type, value));
    let end = 0;
    const ends = encoded.map(({ length }) => {
      end += length;
      return u32(end);
    });
    return Buffer.concat(type === "string" ? [...ends, ...encoded] : encoded);
  }

  function indexOf({ type, chunks, index, daqmx }: TdmsObject) {
    if (index === "same") return [u32(0)];
    if (daqmx) {
      const scalers = daqmx.scalers.flatMap(({ type, buffer = 0, offset }, id) => [
        ...[type, buffer, offset].map(u32),
        put(daqmx.lines ? "u8" : "u32", 0),
        u32(id),
      ]);
      const head = [...[daqmx.lines ? 0x126a : 0x1269, 0xffffffff, 1].map(u32), put("u64", daqmx.count)];
      return [...head, u32(daqmx.scalers.length), ...scalers, ...[daqmx.widths.length, ...daqmx.widths].map(u32)];
    }
    if (!type || !chunks) return [u32(0xffffffff)];
    const size = type === "string" ? [put("u64", piece(type, chunks[0]).length)] : [];
    return [u32(20 + size.length * 8), u32(CODES[type]), u32(1), put("u64", chunks[0].length), ...size];
  }

  function propertiesOf({ properties = {} }: TdmsObject) {
    const encoded = Object.entries(properties).flatMap(([name, given]) => {
      const [type, value] = Array.isArray(given)
        ? given
        : ([typeof given === "string" ? "string" : "f64", given] as const);
      return [...text(name), u32(CODES[type]), ...(type === "string" ? text(value) : [put(type, value)])];
    });
    return [u32(Object.keys(properties).length), ...encoded];
  }

  const listed = objects.filter(({ index }) => index !== "unlisted");
  const described = listed.flatMap((object) => [...text(object.path), ...indexOf(object), ...propertiesOf(object)]);
  const hasMetadata = listed.length > 0 || !options.incremental;
  const metadata = Buffer.concat(hasMetadata ? [u32(listed.length), ...described] : []);
  const channels = objects.flatMap(({ type, chunks }) => (type && chunks ? [{ type, chunks }] : []));
  const pieces = (channels[0]?.chunks ?? []).flatMap((values, chunk) =>
    options.interleaved
      ? values.flatMap((_, row) => channels.map(({ type, chunks }) => put(type, chunks[chunk][row])))
      : channels.map(({ type, chunks }) => piece(type, chunks[chunk])),
  );
  const data = options.data ?? Buffer.concat(pieces);
  const flags = [
    false,
    hasMetadata,
    !options.incremental,
    data.length > 0,
    false,
    options.interleaved,
    options.bigEndian,
  ];
  const contents = flags.reduce(
    (mask, flag, bit) => mask | (flag ? 1 << bit : 0),
    objects.some(({ daqmx }) => daqmx) ? 128 : 0,
  );
  const length = options.unclosed ? -1 : metadata.length + data.length;
  const leadIn = [
    Buffer.from("TDSm"),
    encode("u32", contents),
    u32(4713),
    put("u64", length),
    put("u64", metadata.length),
  ];
  return Buffer.concat([...leadIn, metadata, data]);
}
