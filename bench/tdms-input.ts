import { appendFileSync } from "node:fs";

const CHANNELS = 8;
const SEGMENT_ROWS = 10_000;
const DOUBLE = 10;
const [HAS_METADATA, HAS_NEW_OBJECTS, HAS_RAW_DATA] = [2, 4, 8];

function words(...values: number[]): Buffer {
  return Buffer.from(Uint32Array.from(values).buffer);
}

/** Eight channels of doubles, in segments as a logger writes them. `rows` is rounded up to whole segments. */
export function writeTdms(path: string, rows: number, random: () => number): void {
  const channels = Array.from({ length: CHANNELS }, (_, at) => {
    const name = Buffer.from(`/'run'/'ai${at}'`);
    return Buffer.concat([words(name.length), name, words(20, DOUBLE, 1, SEGMENT_ROWS, 0, 0)]);
  });
  for (let row = 0; row < rows; row += SEGMENT_ROWS) {
    const metadata = row === 0 ? Buffer.concat([words(CHANNELS), ...channels]) : Buffer.alloc(0);
    const samples = Buffer.from(Float64Array.from({ length: SEGMENT_ROWS * CHANNELS }, random).buffer);
    const flags = row === 0 ? HAS_METADATA | HAS_NEW_OBJECTS | HAS_RAW_DATA : HAS_RAW_DATA;
    const leadIn = words(flags, 4713, metadata.length + samples.length, 0, metadata.length, 0);
    appendFileSync(path, Buffer.concat([Buffer.from("TDSm"), leadIn, metadata, samples]));
  }
}
