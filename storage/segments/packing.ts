// Parquet's encodings of small integers: bit packing, its hybrid with runs, and deltas.
import type { ByteSink } from "./sink.ts";

const HYBRID_BLOCK = 256;
const DELTA_BLOCK = 256;

/** How many words past its last value an array needs, because the encoders pad it to a whole block. */
export const PADDING = DELTA_BLOCK;

/** Packs `values[start..end] - base` in `width` bits each, up to 31. */
export function packBits(
  sink: ByteSink,
  values: Int32Array,
  start: number,
  end: number,
  base: number,
  width: number,
): void {
  const size = Math.ceil(((end - start) * width) / 8);
  sink.reserve(size + 4);
  const { view } = sink;
  let out = sink.length;
  let word = 0;
  let used = 0;
  for (let at = start; at < end; at++) {
    const value = (values[at] - base) | 0;
    word |= value << used;
    used += width;
    if (used >= 32) {
      view.setInt32(out, word, true);
      out += 4;
      used -= 32;
      word = value >> (width - used);
    }
  }
  view.setInt32(out, word, true);
  sink.length += size;
}

/** `count` copies of one value, in the hybrid encoding. */
export function writeRun(sink: ByteSink, value: number, count: number, width: number): void {
  sink.varint(count * 2);
  for (let shift = 0; shift < width; shift += 8) sink.byte(value >> shift);
}

/** The hybrid of runs and bit packing, which holds definition levels and dictionary codes. */
export function writeHybrid(sink: ByteSink, values: Int32Array, count: number, width: number): void {
  for (let start = 0; start < count; ) {
    let end = start + 1;
    while (end < count && values[end] === values[start]) end++;
    if (end - start >= 32) {
      writeRun(sink, values[start], end - start, width);
    } else {
      end = start + Math.min(HYBRID_BLOCK, (count - start + 7) & ~7);
      if (end > count) values.fill(0, count, end);
      sink.varint(((end - start) >> 2) | 1);
      packBits(sink, values, start, end, 0, width);
    }
    start = end;
  }
}

/** The greatest step, up or down, that `writeDeltas` takes. */
export const LARGEST_DELTA = 2 ** 30 - 1;

/** DELTA_BINARY_PACKED for `count` values, of which `deltas[i]` leads from value `i` to the next. */
export function writeDeltas(sink: ByteSink, first: number | bigint, deltas: Int32Array, count: number): void {
  // With one miniblock to a block, a single look at the deltas gives both their base and their width.
  for (const number of [DELTA_BLOCK, 1, count]) sink.varint(number);
  sink.longZigzag(BigInt(first));
  for (let start = 0; start < count - 1; start += DELTA_BLOCK) {
    const end = Math.min(start + DELTA_BLOCK, count - 1);
    let least = deltas[start];
    let greatest = least;
    for (let at = start; at < end; at++) {
      const delta = deltas[at];
      if (delta < least) least = delta;
      if (delta > greatest) greatest = delta;
    }
    const width = 32 - Math.clz32(greatest - least);
    sink.zigzag(least);
    sink.byte(width);
    if (width > 0)
      packBits(sink, deltas.fill(least, end, start + DELTA_BLOCK), start, start + DELTA_BLOCK, least, width);
  }
}
