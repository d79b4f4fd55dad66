import { counted, type Finding, UserError } from "../../../table/errors.ts";
import { damaged, type FileReader } from "./file-reader.ts";
import { Metadata } from "./metadata.ts";
import type { Objects } from "./objects.ts";
import { RawDataMapper } from "./raw-data.ts";

const LEAD_IN_BYTES = 28;
const [DATA_TAG, INDEX_TAG] = ["TDSm", "TDSh"].map((tag) => Buffer.from(tag).readUInt32LE());
const [HAS_METADATA, NEW_LIST, HAS_DATA, INTERLEAVED, BIG_ENDIAN, HAS_DAQMX] = [1, 2, 3, 5, 6, 7].map(
  (bit) => 1 << bit,
);
const READ_AHEAD = 1 << 14;
const MOST_METADATA_BYTES = 256 << 20;
const MOST_RUNS = 50_000_000;

function checkTag(file: FileReader): void {
  file.load(0, Math.min(4, file.size), READ_AHEAD);
  const tag = file.size >= 4 ? file.view.getUint32(0, true) : 0;
  if (tag === DATA_TAG) return;
  if (tag !== INDEX_TAG) throw damaged("it does not begin with a segment");
  throw new UserError({
    problem: "The file is the index of a TDMS file (.tdms_index), and holds no samples",
    fix: "Use the .tdms file of the same name. It does not need its index.",
  });
}

function tooScattered(): UserError {
  return new UserError({
    kind: "too-large",
    problem: `The channels lie in more than ${counted(MOST_RUNS, "uneven piece")}, which is the limit`,
    fix: "Rewrite the file with LabVIEW's TDMS Defragment.",
  });
}

/** Walks a file's segments, reading their metadata and noting where the values lie. */
export function readSegments(file: FileReader, growing: boolean): { objects: Objects; findings: Finding[] } {
  checkTag(file);
  const metadata = new Metadata(file);
  const mapper = new RawDataMapper(file);
  const messages: string[] = [];
  let position = 0;
  let unevenSegments = 0;
  let cut = false;
  while (position < file.size) {
    cut = position + LEAD_IN_BYTES > file.size;
    if (cut) break;
    const at = file.load(position, LEAD_IN_BYTES, READ_AHEAD);
    if (file.view.getUint32(at, true) !== DATA_TAG) {
      const rest = counted(file.size - position, "byte");
      if (!growing) messages.push(`The file's last ${rest} are no TDMS segment, and were not read. It may be damaged.`);
      break;
    }
    const contents = file.view.getUint32(at + 4, true);
    const bigEndian = (contents & BIG_ENDIAN) !== 0;
    // A writer that crashed leaves every bit of the length set.
    const length = Number(file.view.getBigUint64(at + 12, !bigEndian));
    const metadataLength = Number(file.view.getBigUint64(at + 20, !bigEndian));
    const start = position + LEAD_IN_BYTES;
    cut = start + length > file.size;
    if (cut && start + metadataLength > file.size) break;
    if (metadataLength > Math.min(length, MOST_METADATA_BYTES)) throw damaged("a segment's metadata is too long");
    if (contents & HAS_METADATA) {
      metadata.read(
        file.load(start, metadataLength, READ_AHEAD),
        metadataLength,
        bigEndian,
        (contents & NEW_LIST) !== 0,
      );
    }
    position = Math.min(start + length, file.size);
    const dataStart = start + metadataLength;
    if (position === dataStart || !(contents & (HAS_DATA | HAS_DAQMX))) continue;
    const interleaved = (contents & INTERLEAVED) !== 0;
    const data = { position: dataStart, length: position - dataStart, bigEndian, interleaved, cut, growing };
    if (!mapper.add(data, metadata.channelsWithData()) && !cut) unevenSegments++;
    if (mapper.runCount > MOST_RUNS) throw tooScattered();
  }
  if (cut && !growing) {
    if (metadata.objects.groups.size === 0) throw damaged("it is cut short before its first channel");
    messages.push("The file is cut short, or its writer did not close it. Every whole sample before its end was kept.");
  }
  if (unevenSegments > 0) {
    messages.push(
      `In ${counted(unevenSegments, "segment")} the data is not as long as the metadata says. ` +
        "Every whole sample was kept; check the last ones of each channel.",
    );
  }
  return { objects: metadata.objects, findings: messages.map((message) => ({ message })) };
}
