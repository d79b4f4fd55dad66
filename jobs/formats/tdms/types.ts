type Numbers =
  Int8Array | Uint8Array | Int16Array | Uint16Array | Int32Array | Uint32Array | Float32Array | Float64Array;
export type NumberArray = Numbers | BigInt64Array | BigUint64Array;

export interface RawType {
  kind: "number" | "complex" | "extended" | "time" | "boolean" | "line" | "string";
  /** Bytes per value. Strings have none. */
  size: number;
  /** For a number, or each half of a complex one. */
  array?: { new (buffer: ArrayBuffer): NumberArray; BYTES_PER_ELEMENT: number };
  /** For a digital line, its bit in the byte. */
  bit?: number;
}

function numberType(array: NonNullable<RawType["array"]>): RawType {
  return { kind: "number", size: array.BYTES_PER_ELEMENT, array };
}

const [I8, I16, I32, I64] = [Int8Array, Int16Array, Int32Array, BigInt64Array].map(numberType);
const [U8, U16, U32, U64] = [Uint8Array, Uint16Array, Uint32Array, BigUint64Array].map(numberType);
const [F32, F64] = [Float32Array, Float64Array].map(numberType);
const EXTENDED: RawType = { kind: "extended", size: 10 };
const TIME: RawType = { kind: "time", size: 16 };

/** By their codes in NI's "TDMS File Format Internal Structure". */
export const TYPES = new Map<number, RawType>([
  ...[I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, EXTENDED].map((type, at) => [1 + at, type] as const),
  ...[F32, F64, EXTENDED].map((type, at) => [0x19 + at, type] as const),
  [0x20, { kind: "string", size: 0 }],
  [0x21, { kind: "boolean", size: 1 }],
  [0x44, TIME],
  [0x08000c, { kind: "complex", size: 8, array: Float32Array }],
  [0x10000d, { kind: "complex", size: 16, array: Float64Array }],
]);

/** DAQmx numbers its types in another way. */
export const DAQMX_TYPES = new Map([...[U8, I8, U16, I16, U32, I32, U64, I64, F32, F64].entries(), [0xffffffff, TIME]]);

export const LINE_TYPES = Array.from({ length: 8 }, (_, bit): RawType => ({ kind: "line", size: 1, bit }));

/** Turns big-endian values into little-endian ones, in place. */
export function swapBytes(bytes: Uint8Array, start: number, end: number, type: RawType): void {
  const size = type.array?.BYTES_PER_ELEMENT ?? type.size;
  for (let value = start; value < end; value += size) {
    for (let low = value, high = value + size - 1; low < high; low++, high--) {
      const byte = bytes[low];
      bytes[low] = bytes[high];
      bytes[high] = byte;
    }
  }
}
