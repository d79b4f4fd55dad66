import { isUtf8 } from "node:buffer";
import { closeSync, fstatSync, mkdirSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { type Finding, UserError } from "../../table/errors.ts";
import { SLACK } from "../formats/delimited/text-cursor.ts";
import type { InputFile } from "../formats/format.ts";
import { FORMATS, type Format, type FormatName, isGzip, recognize, startsWith } from "../formats/list.ts";
import { MAX_FILE_BYTES } from "../limits.ts";
import { refuseUnreadable } from "./unreadable.ts";

/** A file that is ready for its reader: unpacked, and in an encoding that can be read in place. Plain JSON. */
export interface Input {
  file: InputFile;
  /** Absent for delimited text. */
  format?: FormatName;
  /** Whether it can be cut into ranges of lines. */
  hasLines: boolean;
  /** Where the text starts, after a byte order mark. */
  start: number;
  /** The file's own encoding, if that is not UTF-8. */
  encoding?: string;
  /** Set if `file` is still in that encoding. */
  codePage?: string;
  findings: Finding[];
}

export interface InputRequest {
  path: string;
  growing: boolean;
  scratchDirectory: string;
  /** An encoding's name, or that the text has shown itself not to be UTF-8. */
  encoding?: string;
  isNotUtf8?: boolean;
}

const HEAD_BYTES = 4096;
const MOST_HELD_BYTES = 1 << 18;
const CHECKED_BYTES = 1 << 18;
const MOST_GZIP_LAYERS = 2;

export function scratchPath(directory: string, name: string): string {
  mkdirSync(directory, { recursive: true });
  return join(directory, name);
}

export function peek(path: string, growing: boolean): { file: InputFile; head: Buffer } {
  const descriptor = openSync(path, "r");
  try {
    const { size } = fstatSync(descriptor);
    if (size > MAX_FILE_BYTES) {
      throw new UserError({
        kind: "too-large",
        problem: `The file is larger than ${MAX_FILE_BYTES / 2 ** 30} GB`,
        fix: "Split it into several files.",
      });
    }
    const isSmall = size <= MOST_HELD_BYTES;
    const length = isSmall ? size : HEAD_BYTES;
    const bytes = Buffer.allocUnsafe(length + SLACK).fill(0, length);
    if (readSync(descriptor, bytes, 0, length, 0) < length)
      throw new Error(`${path} became shorter while it was read.`);
    return {
      file: { path, size, growing, bytes: isSmall ? bytes : undefined },
      head: bytes.subarray(0, Math.min(length, HEAD_BYTES)),
    };
  } finally {
    closeSync(descriptor);
  }
}

/** The bytes up to a character that their end may have cut in two. */
function wholeCharacters(bytes: Buffer): Buffer {
  let end = bytes.length;
  while (end > 0 && end > bytes.length - 3 && (bytes[end - 1] & 0xc0) === 0x80) end--;
  return bytes.subarray(0, end > 0 && bytes[end - 1] >= 0xc0 ? end - 1 : bytes.length);
}

function isUtf8Throughout({ path, size }: InputFile): boolean {
  const bytes = Buffer.allocUnsafe(Math.min(size, CHECKED_BYTES));
  const descriptor = openSync(path, "r");
  try {
    for (let at = 0; ; ) {
      const whole = wholeCharacters(bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, at)));
      if (whole.length === 0 || !isUtf8(whole)) return whole.length === 0;
      at += whole.length;
    }
  } finally {
    closeSync(descriptor);
  }
}

function textFormatOf(head: Buffer): Pick<Input, "format" | "hasLines"> {
  const format = recognize(head, true);
  return { format, hasLines: format === undefined || ((FORMATS[format] as Format).hasLines?.(head) ?? false) };
}

async function decodedInput(file: InputFile, head: Buffer, request: InputRequest): Promise<Input> {
  const { convertToUtf8, isCodePage } = await import("./encoding.ts");
  const { encoding, findings } =
    request.encoding === undefined
      ? await (await import("./name-encoding.ts")).nameEncoding(file.path)
      : { encoding: request.encoding, findings: [] as Finding[] };
  if (isCodePage(encoding) && !recognize(head, true)) {
    await refuseUnreadable(file.path, head);
    return { file, hasLines: true, start: 0, encoding, codePage: encoding, findings };
  }
  const path = scratchPath(request.scratchDirectory, "utf-8");
  findings.push(...(await convertToUtf8(file.path, encoding, path)));
  const converted = peek(path, file.growing);
  await refuseUnreadable(file.path, converted.head);
  return { file: converted.file, ...textFormatOf(converted.head), start: 0, encoding, findings };
}

/** Finds out what a file is, by its content. */
export async function prepareInput(request: InputRequest): Promise<Input> {
  let { file, head } = peek(request.path, request.growing);
  for (let layer = 0; layer < MOST_GZIP_LAYERS && isGzip(head); layer++) {
    const path = scratchPath(request.scratchDirectory, `unpacked-${layer}`);
    await (await import("./gzip.ts")).gunzip(file, path);
    ({ file, head } = peek(path, request.growing));
  }
  const binary = recognize(head, false);
  if (binary) return { file, format: binary, hasLines: false, start: 0, findings: [] };

  const isGivenOther = request.encoding !== undefined && !/^utf-?8$/i.test(request.encoding);
  const mayBeWide = !isGivenOther && (head.includes(0) || head[0] >= 0xfe);
  const wide = mayBeWide && (await import("./name-encoding.ts")).wideEncoding(head);
  if (wide) return decodedInput(file, head, { ...request, encoding: wide });
  if (!isGivenOther) await refuseUnreadable(file.path, head);
  const { format, hasLines } = textFormatOf(head);
  // Delimited text is checked as it is read, which costs no pass of its own.
  const mayBeUtf8 = !isGivenOther && !request.isNotUtf8 && isUtf8(wholeCharacters(head));
  const hasMark = startsWith(head, "\xef\xbb\xbf");
  if (mayBeUtf8 && (!format || isUtf8Throughout(file)))
    return { file, format, hasLines, start: hasMark ? 3 : 0, findings: [] };
  return decodedInput(file, head, hasMark ? { ...request, encoding: request.encoding ?? "utf-8" } : request);
}
