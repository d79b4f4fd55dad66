import { counted, type Finding, UserError } from "../../../table/errors.ts";
import { damaged, type FileReader } from "./file-reader.ts";
import { findLeadIn, LEAD_IN_BYTES, type LeadIn, leadInAt, READ_AHEAD } from "./lead-in.ts";
import { Metadata } from "./metadata.ts";
import type { Objects } from "./objects.ts";
import { RawDataMapper } from "./raw-data.ts";

const MOST_METADATA_BYTES = 256 << 20;
const MOST_RUNS = 50_000_000;
/** NI's unbuffered writers pad the metadata, so that the data starts at a sector of the disk. */
const SECTOR_BYTES = 512;

/** What can be wrong with a segment that is read all the same. */
const FLAWS = {
  overlong: "the stated length runs into the next segment. The data was read up to there.",
  spareMetadata: "the metadata is longer than what it describes. Properties or samples may be missing.",
  unclaimed: "there is data that the metadata gives to no channel. It was not read.",
  uneven:
    "the data is not as long as the metadata says. Samples from there on may be missing, or in the wrong channel.",
};

function checkTag(file: FileReader): void {
  const length = Math.min(4, file.size);
  file.load(0, length, READ_AHEAD);
  const tag = file.bytes.toString("latin1", 0, length);
  if (tag === "TDSm") return;
  if (tag !== "TDSh") throw damaged("it does not begin with a segment");
  throw new UserError({
    problem: "The file is the index of a TDMS file (.tdms_index), and holds no samples",
    fix: "Use the .tdms file of the same name. It does not need its index.",
  });
}

function tooScattered(): UserError {
  return new UserError({
    kind: "too-large",
    problem: `The channels lie in more than ${counted(MOST_RUNS, "uneven block")}, which is the limit`,
    fix: "Rewrite the file with LabVIEW's TDMS Defragment.",
  });
}

/** TDMS has no checksum, so damage shows only where two of a file's statements disagree. This holds each to the others. */
class SegmentReader {
  readonly metadata: Metadata;
  /** Where the next segment should start. */
  position = 0;
  /** The file ends within the last segment's data. */
  private isCut = false;
  private readonly file: FileReader;
  private readonly growing: boolean;
  private readonly mapper: RawDataMapper;
  private readonly flaws = new Map<string, { first: number; count: number }>();

  constructor(file: FileReader, growing: boolean) {
    this.file = file;
    this.growing = growing;
    this.metadata = new Metadata(file);
    this.mapper = new RawDataMapper(file);
  }

  /** Reads the segment at `position`. False if there is none with whole metadata. */
  next(): boolean {
    const leadIn = leadInAt(this.file, this.position);
    if (!leadIn || (leadIn.end > this.file.size && leadIn.dataStart > this.file.size)) return false;
    this.readMetadata(leadIn);
    this.position = this.mapData(leadIn);
    if (this.mapper.runCount > MOST_RUNS) throw tooScattered();
    return true;
  }

  /** What the user must be told, once `next` has returned false. */
  messages(): string[] {
    const flaws = Array.from(
      this.flaws,
      ([flaw, { first, count }]) => `In ${counted(count, "segment")}, the first at offset ${first}, ${flaw}`,
    );
    const ending = this.ending();
    return ending ? [ending, ...flaws] : flaws;
  }

  private ending(): string | undefined {
    const { file, position } = this;
    if (position === file.size && !this.isCut) return undefined;
    const rest = counted(file.size - position, "byte");
    // Segments describe themselves by what has changed, so those behind a lost one cannot be read safely.
    if (findLeadIn(file, position + 1, file.size) !== undefined) {
      return (
        `The file is damaged at offset ${position}. Its last ${rest} were not read, though they hold more segments. ` +
        "Check the last samples that were kept."
      );
    }
    if (this.growing) return undefined;
    if (this.metadata.objects.groups.size === 0) throw damaged("it is cut short before its first channel");
    return position + LEAD_IN_BYTES > file.size || leadInAt(file, position)
      ? "The file is cut short, or its writer did not close it. Every whole sample before its end was kept."
      : `The file's last ${rest} are no TDMS segment, and were not read. It may be damaged.`;
  }

  private readMetadata({ hasMetadata, newList, bigEndian, metadataStart, dataStart, end }: LeadIn): void {
    const { file } = this;
    const length = dataStart - metadataStart;
    if (dataStart > end || length > MOST_METADATA_BYTES) throw damaged("a segment's metadata is too long");
    const at = file.load(metadataStart, length, READ_AHEAD);
    const used = hasMetadata ? this.metadata.read(at, length, bigEndian, newList) : 0;
    if (used === length) return;
    const spare = file.bytes.subarray(at + used, at + length);
    if (spare.includes("/'")) throw damaged("a segment describes more groups or channels than it counts");
    if (dataStart % SECTOR_BYTES !== 0 || spare.some((byte) => byte !== 0)) this.note(FLAWS.spareMetadata);
  }

  /** Returns where the segment really ends. */
  private mapData({ hasData, interleaved, bigEndian, dataStart, end: statedEnd }: LeadIn): number {
    const { file, mapper } = this;
    let end = Math.min(statedEnd, file.size);
    this.isCut = end < statedEnd;
    if (end === dataStart) return end;
    const channels = hasData ? this.metadata.channelsWithData() : [];
    // Without this, many such segments would each cost the time of all channels. A digital line takes one bit.
    if (!this.isCut && channels.length > (end - dataStart) * 8) throw damaged("a segment has too little data");
    const chunkBytes = mapper.layOut(channels, interleaved);

    // A length that is too great would turn the following segments into samples.
    const isWholeChunks = !this.isCut && (end - dataStart) % chunkBytes === 0;
    const swallowed = findLeadIn(file, dataStart, end, isWholeChunks ? chunkBytes : 1);
    if (swallowed !== undefined) {
      this.note(FLAWS.overlong);
      this.isCut = false;
      end = swallowed;
    }

    // Half a chunk of a growing file would give rows whose later channels are filled in afterwards. And where no
    // segment follows, the length is in doubt, and with it the channel that half a chunk's values belong to.
    const keepsHalfChunk = this.isCut ? !this.growing : end === file.size || leadInAt(file, end) !== undefined;
    const cut = end < statedEnd;
    const data = { position: dataStart, length: end - dataStart, bigEndian, cut, keepsHalfChunk };
    if (end > dataStart && chunkBytes === 0) this.note(FLAWS.unclaimed);
    else if (end > dataStart && !mapper.add(data) && !this.isCut) this.note(FLAWS.uneven);
    return end;
  }

  private note(flaw: string): void {
    const { first, count } = this.flaws.get(flaw) ?? { first: this.position, count: 0 };
    this.flaws.set(flaw, { first, count: count + 1 });
  }
}

/** Walks a file's segments, reading their metadata and noting where the values lie. */
export function readSegments(file: FileReader, growing: boolean): { objects: Objects; findings: Finding[] } {
  checkTag(file);
  const reader = new SegmentReader(file, growing);
  while (reader.next());
  return { objects: reader.metadata.objects, findings: reader.messages().map((message) => ({ message })) };
}
