import { damaged, type FileReader } from "./file-reader.ts";
import { type Channel, lengthOf, type RawIndex, timingOf } from "./objects.ts";
import type { Run, Series } from "./series.ts";

/** The raw data of one segment: chunks of one layout, end to end. */
export interface RawData {
  position: number;
  length: number;
  bigEndian: boolean;
  /** Its end is missing. */
  cut: boolean;
  /** Whether to read a last chunk that is not complete, where the channels follow one another in it. */
  keepsHalfChunk: boolean;
}

/** Values that share rows of `width` bytes: one ordinary channel, all interleaved ones, or a DAQmx buffer. */
interface Block {
  rows: number;
  width: number;
  bytes: number;
  lanes: { series: Series; offset: number }[];
}

function interleavedBlock(indexes: RawIndex[]): Block {
  const block: Block = { rows: indexes[0].count, width: 0, bytes: 0, lanes: [] };
  for (const { count, lanes } of indexes) {
    const [{ series }] = lanes;
    if (count !== block.rows || series.type.kind === "string") throw damaged("its interleaved channels do not line up");
    block.lanes.push({ series, offset: block.width });
    block.width += series.type.size;
  }
  block.bytes = block.rows * block.width;
  return block;
}

function daqmxBlocks(indexes: RawIndex[]): Block[] {
  const blocks = (indexes[0].widths ?? []).map((width): Block => ({ rows: 0, width, bytes: 0, lanes: [] }));
  for (const { count, widths, lanes } of indexes) {
    if (!widths || lanes.some(({ buffer }) => widths[buffer] !== blocks[buffer]?.width)) {
      throw damaged("its DAQmx channels disagree about their buffers");
    }
    for (const lane of lanes) {
      const block = blocks[lane.buffer];
      block.rows = Math.max(block.rows, count);
      block.bytes = block.rows * block.width;
      block.lanes.push(lane);
    }
  }
  return blocks.filter(({ rows }) => rows > 0);
}

function blocksOf(channels: Channel[], interleaved: boolean): Block[] {
  const indexes = channels.map(({ index }) => index as RawIndex);
  if (indexes.some(({ widths }) => widths)) return daqmxBlocks(indexes);
  if (interleaved && indexes.length > 1) return [interleavedBlock(indexes)];
  return indexes.map(({ count, bytes, lanes }) => ({ rows: count, width: lanes[0].series.type.size, bytes, lanes }));
}

/** Notes, segment by segment, where each channel's values lie. */
export class RawDataMapper {
  runCount = 0;
  private readonly file: FileReader;
  private channels: Channel[] = [];
  private interleaved = false;
  private blocks: Block[] = [];
  private chunkBytes = 0;

  constructor(file: FileReader) {
    this.file = file;
  }

  /** Adds data of the current layout. Returns whether it is as long as that layout asks. */
  add(data: RawData): boolean {
    const { blocks, chunkBytes } = this;
    const chunks = Math.floor(data.length / chunkBytes);
    if (chunks > 0) {
      let { position } = data;
      for (const block of blocks) {
        this.addBlock(block, data, position, block.rows, chunks, block.bytes);
        position += block.bytes;
      }
    }
    const rest = data.length - chunks * chunkBytes;
    if (rest === 0) return true;
    if (data.keepsHalfChunk || blocks.length === 1) this.addShortChunk(data, rest);
    return blocks.length === 1 && rest % blocks[0].width === 0;
  }

  /** Sets the channels of the data to come, and returns the bytes of one chunk. */
  layOut(channels: Channel[], interleaved: boolean): number {
    if (channels === this.channels && interleaved === this.interleaved) return this.chunkBytes;
    this.channels = channels;
    this.interleaved = interleaved;
    this.blocks = blocksOf(channels, interleaved);
    this.chunkBytes = this.blocks.reduce((sum, { bytes }) => sum + bytes, 0);
    for (const channel of channels) {
      const timing = channel.retimed && timingOf(channel, channel.timings.length === 0 ? 0 : lengthOf(channel));
      if (timing) channel.timings.push(timing);
      channel.retimed = false;
    }
    return this.chunkBytes;
  }

  /** A chunk that was cut off holds its first channels. One that its writer closed early holds the same fraction of each. */
  private addShortChunk(data: RawData, length: number): void {
    const { blocks, chunkBytes } = this;
    const isProportional =
      !data.cut && blocks.every(({ rows, width }) => width > 0 && (rows * length) % chunkBytes === 0);
    const end = data.position + data.length;
    let position = end - length;
    for (const block of blocks) {
      if (position >= end) break;
      const bytes = isProportional ? (block.bytes * length) / chunkBytes : Math.min(block.bytes, end - position);
      const rows = block.width > 0 ? Math.floor(bytes / block.width) : this.wholeStrings(data, block, position, bytes);
      this.addBlock(block, data, position, rows, 1, bytes);
      position += bytes;
    }
  }

  private wholeStrings({ bigEndian }: RawData, { rows }: Block, position: number, bytes: number): number {
    let count = 0;
    for (; count < rows && rows * 4 <= bytes; count++) {
      const at = this.file.load(position + count * 4, 4, 1 << 16);
      if (rows * 4 + this.file.view.getUint32(at, !bigEndian) > bytes) break;
    }
    return count;
  }

  private addBlock(block: Block, data: RawData, position: number, count: number, repeats: number, bytes: number): void {
    const isText = block.width === 0;
    const run: Run = {
      position,
      count,
      repeats,
      step: this.chunkBytes,
      stride: isText ? bytes : block.width,
      bigEndian: data.bigEndian,
      offsets: isText ? block.rows : 0,
    };
    for (const { series, offset } of block.lanes) {
      run.position = position + offset;
      this.runCount -= series.runCount;
      series.add(run);
      this.runCount += series.runCount;
    }
  }
}
