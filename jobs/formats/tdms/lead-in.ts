import type { FileReader } from "./file-reader.ts";

export const LEAD_IN_BYTES = 28;
export const READ_AHEAD = 1 << 14;
const SEARCH_AHEAD = 1 << 18;
const TAG = Buffer.from("TDSm");
const TAG_WORD = TAG.readUInt32LE();
const VERSIONS = [4711, 4712, 4713];
const [HAS_METADATA, NEW_LIST, HAS_DATA, INTERLEAVED, BIG_ENDIAN, HAS_DAQMX] = [1, 2, 3, 5, 6, 7].map(
  (bit) => 1 << bit,
);

/** What the first bytes of a segment say of it. Positions count from the file's start. */
export interface LeadIn {
  version: number;
  hasMetadata: boolean;
  /** Its metadata replaces the list of objects, and does not add to it. */
  newList: boolean;
  hasData: boolean;
  interleaved: boolean;
  bigEndian: boolean;
  metadataStart: number;
  dataStart: number;
  /** A writer that crashed leaves every bit of the length set, so this may lie far past the file's end. */
  end: number;
}

/** The lead-in at `position`, if a whole one stands there. */
export function leadInAt(file: FileReader, position: number, ahead: number = READ_AHEAD): LeadIn | undefined {
  const metadataStart = position + LEAD_IN_BYTES;
  if (metadataStart > file.size) return undefined;
  const at = file.load(position, LEAD_IN_BYTES, ahead);
  const { view } = file;
  if (view.getUint32(at, true) !== TAG_WORD) return undefined;
  const flags = view.getUint32(at + 4, true);
  const bigEndian = (flags & BIG_ENDIAN) !== 0;
  return {
    version: view.getUint32(at + 8, !bigEndian),
    hasMetadata: (flags & HAS_METADATA) !== 0,
    newList: (flags & NEW_LIST) !== 0,
    hasData: (flags & (HAS_DATA | HAS_DAQMX)) !== 0,
    interleaved: (flags & INTERLEAVED) !== 0,
    bigEndian,
    metadataStart,
    dataStart: metadataStart + Number(view.getBigUint64(at + 20, !bigEndian)),
    end: metadataStart + Number(view.getBigUint64(at + 12, !bigEndian)),
  };
}

/** Where the first lead-in between two positions starts, trying every `step`th byte. */
export function findLeadIn(file: FileReader, from: number, to: number, step = 1): number | undefined {
  for (let position = from; position + LEAD_IN_BYTES <= to; ) {
    const leadIn = leadInAt(file, position, step < READ_AHEAD ? Math.min(SEARCH_AHEAD, to - position) : 0);
    // Samples may spell the tag by chance, but hardly a version as well.
    if (leadIn && VERSIONS.includes(leadIn.version)) return position;
    if (step > 1) position += step;
    else {
      const candidate = file.bytes.indexOf(TAG[0], position - file.start + 1);
      position = candidate < 0 ? file.end : Math.min(file.end, file.start + candidate);
    }
  }
  return undefined;
}
