// Parquet's encodings of small integers: bit packing, its hybrid with runs, and deltas.
import type { ByteSink } from "./sink.ts";

const HYBRID_BLOCK = 256;
const DELTA_BLOCK = 2048;
const MINIBLOCKS = 8;
const MINIBLOCK = DELTA_BLOCK / MINIBLOCKS;

/** How many words past its last value an array needs, because the encoders pad it to a whole block. */
export const PADDING = MINIBLOCK;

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
      word = value >>> (width - used);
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
export function writeDeltas(sink: ByteSink, first: number, deltas: Int32Array, count: number): void {
  for (const number of [DELTA_BLOCK, MINIBLOCKS, count]) sink.varint(number);
  sink.zigzag(first);
  for (let start = 0; start < count - 1; start += DELTA_BLOCK) {
    const end = Math.min(start + DELTA_BLOCK, count - 1);
    let least = deltas[start];
    for (let at = start; at < end; at++) if (deltas[at] < least) least = deltas[at];
    deltas.fill(least, end, start + Math.ceil((end - start) / MINIBLOCK) * MINIBLOCK);
    sink.zigzag(least);
    const widthsAt = sink.length;
    for (let block = 0; block < MINIBLOCKS; block++) sink.byte(0);
    for (let from = start, block = 0; from < end; from += MINIBLOCK, block++) {
      let bits = 0;
      for (let at = from; at < from + MINIBLOCK; at++) bits |= deltas[at] - least;
      if (bits === 0) continue;
      const width = 32 - Math.clz32(bits);
      sink.bytes[widthsAt + block] = width;
      packBits(sink, deltas, from, from + MINIBLOCK, least, width);
    }
  }
}
