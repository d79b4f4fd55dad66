type Field = (isLittleEndian: boolean) => Buffer;
export type StdfRecord = [type: number, subtype: number, ...fields: Field[]];

function number(bytes: number, write: (view: DataView, isLittleEndian: boolean) => void): Field {
  return (isLittleEndian) => {
    const view = new DataView(new ArrayBuffer(bytes));
    write(view, isLittleEndian);
    return Buffer.from(view.buffer);
  };
}

export const u1 =
  (...values: number[]): Field =>
  () =>
    Buffer.from(values);
export const u2 = (value: number) => number(2, (view, order) => view.setUint16(0, value, order));
export const u4 = (value: number) => number(4, (view, order) => view.setUint32(0, value, order));
export const r4 = (value: number) => number(4, (view, order) => view.setFloat32(0, value, order));
export const cn = (text: string) => u1(Buffer.byteLength(text), ...Buffer.from(text));

export function stdf(records: StdfRecord[], isLittleEndian = true) {
  const far: StdfRecord = [0, 10, u1(isLittleEndian ? 2 : 1, 4)];
  return Buffer.concat(
    [far, ...records].flatMap(([type, subtype, ...fields]) => {
      const body = Buffer.concat(fields.map((field) => field(isLittleEndian)));
      return [u2(body.length)(isLittleEndian), Buffer.of(type, subtype), body];
    }),
  );
}

/** The lot starts at noon on 1 July 2026. */
export const mir = (lot = "L1"): StdfRecord => [
  1,
  10,
  u4(0),
  u4(1782907200),
  u1(1, 80, 32, 32),
  u2(65535),
  u1(32),
  ...[lot, "CHIP", "node7", "T", "sort"].map(cn),
];
export const mrr: StdfRecord = [1, 20, u4(1782910800)];
export const pir = (site = 0): StdfRecord => [5, 10, u1(1, site)];
export const prr = (id: string, { site = 0, flags = 0, bin = 1, x = -3 } = {}): StdfRecord => [
  5,
  20,
  u1(1, site, flags),
  u2(1),
  u2(bin),
  u2(65535),
  u2(x),
  u2(-32768),
  u4(250),
  cn(id),
];

export const limits = (low: number, high: number, options = 0) => [cn(""), u1(options, 3, 3, 3), r4(low), r4(high)];

export function ptr(
  test: number,
  value: number,
  rest: Field[] = [],
  { site = 0, flags = 0, parameter = 0 } = {},
): StdfRecord {
  return [15, 10, u4(test), u1(1, site, flags, parameter), r4(value), ...rest];
}

/** A whole part with one result. */
export const part = (id: string, flags = 0): StdfRecord[] => [
  pir(),
  ptr(1, 0.5, [cn("Vdd"), ...limits(0, 1), cn("V")]),
  prr(id, { flags }),
];
