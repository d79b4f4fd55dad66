// Signs that a file is still arriving. They stand apart from the readers, which a watcher has no need to load.
import { open } from "node:fs/promises";
import type { FileEnds } from "./format.ts";

const BLANK_END = "its end is still blank (NUL bytes)";
const ZIP_END = Buffer.from("PK\x05\x06", "latin1");
const ZIP_END_BYTES = 22;
const LONGEST_ZIP_COMMENT = 0xffff;
const TDMS_LEAD_IN_BYTES = 28;
const TDMS_BIG_ENDIAN = 1 << 6;
const XML_END = /<\/(?:\w+:)?(?:Workbook|Reports?|TSReport|TestResults(?:Collection)?)\s*>/;
const WINDOW_BYTES = 1 << 16;

/** Some copy programs reserve the full size first. Text never ends in two NULs, unless it has some throughout. */
export function whyTextUnfinished({ head, tail, size }: FileEnds): string | undefined {
  if (head.length < size && head.every((byte) => byte === 0)) return "its start is still blank (NUL bytes)";
  const nulCount = tail.length - 1 - tail.findLastIndex((byte) => byte !== 0);
  const written = head.subarray(0, head.findLastIndex((byte) => byte !== 0) + 1);
  return nulCount === tail.length || (nulCount >= 2 && !written.includes(0)) ? BLANK_END : undefined;
}

export async function whyZipUnfinished({ path, size }: FileEnds): Promise<string | undefined> {
  const tail = Buffer.alloc(Math.min(size, ZIP_END_BYTES + LONGEST_ZIP_COMMENT));
  const handle = await open(path);
  await handle.read(tail, 0, tail.length, size - tail.length).finally(() => handle.close());
  const at = tail.lastIndexOf(ZIP_END);
  return at >= 0 && at + ZIP_END_BYTES <= tail.length ? undefined : "its zip directory has not arrived";
}

/**
 * Zeros within a segment are samples, and a last segment that is cut short can be read as far as it goes. So a TDMS
 * file waits only if it is blank where its next segment should begin.
 */
export async function whyTdmsUnfinished(file: FileEnds, signal?: AbortSignal): Promise<string | undefined> {
  if (file.tail.at(-1) !== 0) return undefined;
  const buffer = Buffer.allocUnsafe(WINDOW_BYTES);
  const handle = await open(file.path);
  try {
    let window = buffer.subarray(0, 0);
    for (let position = 0; position < file.size; ) {
      if (window.length < TDMS_LEAD_IN_BYTES) {
        signal?.throwIfAborted();
        window = buffer.subarray(0, (await handle.read(buffer, 0, buffer.length, position)).bytesRead);
      }
      if (window[0] === 0) return BLANK_END;
      if (window.length < TDMS_LEAD_IN_BYTES || window.toString("latin1", 0, 4) !== "TDSm") return undefined;
      const rest = window[4] & TDMS_BIG_ENDIAN ? window.readBigUInt64BE(12) : window.readBigUInt64LE(12);
      const length = TDMS_LEAD_IN_BYTES + Number(rest);
      position += length;
      window = window.subarray(length);
    }
    return undefined;
  } finally {
    await handle.close();
  }
}

export function whyParquetUnfinished({ tail, size }: FileEnds): string | undefined {
  return size > 8 && /PAR[1E]$/.test(tail.toString("latin1")) ? undefined : "its Parquet footer has not arrived";
}

/** Records may end in a few NULs. A file that is cut short can be read up to its last whole part. */
export function whyStdfUnfinished({ tail }: FileEnds): string | undefined {
  return tail.every((byte) => byte === 0) ? BLANK_END : undefined;
}

export function whyXmlUnfinished(file: FileEnds): string | undefined {
  return whyTextUnfinished(file) ?? (XML_END.test(file.tail.toString("latin1")) ? undefined : "its XML has not ended");
}
