import type { FileReader } from "./file-reader.ts";
import type { SeriesCursor } from "./series.ts";
import { swapBytes } from "./types.ts";

/** From this size on, a block is worth a system call of its own. */
const DIRECT_BYTES = 2048;
const SMALLEST_WINDOW = 1 << 12;
const LARGEST_WINDOW = 1 << 18;

/** Collects the next values of one series. */
class Collector {
  readonly bytes: Uint8Array<ArrayBuffer>;
  private readonly view: DataView;
  private readonly cursor: SeriesCursor;
  private readonly size: number;
  private filled = 0;

  constructor(cursor: SeriesCursor, rows: number) {
    this.cursor = cursor;
    this.size = cursor.series.type.size;
    this.view = new DataView(Buffer.allocUnsafeSlow(Math.min(rows, cursor.left) * this.size).buffer);
    this.bytes = new Uint8Array(this.view.buffer as ArrayBuffer);
  }

  /** Where its next value lies, or Infinity if it has all it wants. */
  get position(): number {
    const { cursor } = this;
    return this.filled < this.bytes.length ? cursor.blockPosition + cursor.taken * cursor.run.stride : Infinity;
  }

  /** Copies values for as long as they lie in the loaded bytes. Returns the file position after the last one copied. */
  collect(file: FileReader): number {
    const { cursor, size, bytes } = this;
    let reached = 0;
    for (let { position } = this; position !== Infinity; position = this.position) {
      const { stride, bigEndian } = cursor.run;
      let count = Math.min(cursor.leftInBlock, (bytes.length - this.filled) / size);
      if (stride === size && count * size >= DIRECT_BYTES) file.readInto(bytes, this.filled, count * size, position);
      else {
        if (position < file.start || position + size > file.end) break;
        count = Math.min(count, Math.floor((file.end - size - position) / stride) + 1);
        copyValues(file.view, position - file.start, stride, this.view, this.filled, size, count);
        reached = position + (count - 1) * stride + size;
      }
      if (bigEndian) swapBytes(bytes, this.filled, this.filled + count * size, cursor.series.type);
      this.filled += count * size;
      cursor.advance(count);
    }
    return reached;
  }
}

function copyValues(
  source: DataView,
  start: number,
  stride: number,
  target: DataView,
  offset: number,
  size: number,
  count: number,
): void {
  const end = (offset + count * size) | 0;
  const width = size % 4 === 0 ? 4 : size % 2 === 0 ? 2 : 1;
  for (let part = 0; part < size; part += width) {
    let from = (start + part) | 0;
    let to = (offset + part) | 0;
    if (width === 4)
      for (; to < end; to += size, from += stride) target.setInt32(to, source.getInt32(from, true), true);
    else if (width === 2) {
      for (; to < end; to += size, from += stride) target.setInt16(to, source.getInt16(from, true), true);
    } else for (; to < end; to += size, from += stride) target.setInt8(to, source.getInt8(from));
  }
}

/**
 * The next `rows` values of each series, or as many as it has, packed and little-endian. Each stretch of the file is
 * loaded once, and every series copies its values from it, so that finely interleaved channels cost no extra reads.
 */
export function readFixed(file: FileReader, cursors: readonly SeriesCursor[], rows: number): ArrayBuffer[] {
  const collectors = cursors.map((cursor) => new Collector(cursor, rows));
  for (let window = SMALLEST_WINDOW; ; ) {
    let next = Infinity;
    let reached = 0;
    for (const collector of collectors) {
      reached = Math.max(reached, collector.collect(file));
      next = Math.min(next, collector.position);
    }
    if (next === Infinity) return collectors.map(({ bytes }) => bytes.buffer);
    // Long gaps hold the data of other groups, which is not worth reading.
    const isDense = next - reached < SMALLEST_WINDOW;
    window = isDense ? Math.min(LARGEST_WINDOW, window * 2) : Math.max(SMALLEST_WINDOW, window / 2);
    file.load(next, Math.min(window, file.size - next), window);
  }
}
