import { isUtf8 } from "node:buffer";
import { closeSync, createReadStream, fstatSync, mkdirSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { type Finding, UserError } from "../table/errors.ts";
import type { InputFile } from "./formats/format.ts";
import { type FormatName, recognize, startsWith } from "./formats/list.ts";
import { refuseUnreadable } from "./formats/unreadable.ts";
import { MAX_FILE_BYTES } from "./limits.ts";

/** A file that is ready for its reader: unpacked, and in an encoding that can be read in place. Plain JSON. */
export interface Input {
  file: InputFile;
  /** Absent for delimited text. */
  format?: FormatName;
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
const MOST_GZIP_LAYERS = 2;

export function scratchPath(directory: string, name: string): string {
  mkdirSync(directory, { recursive: true });
  return join(directory, name);
}

function peek(path: string, growing: boolean): { file: InputFile; head: Buffer } {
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
    const head = Buffer.allocUnsafe(Math.min(size, HEAD_BYTES));
    return { file: { path, size, growing }, head: head.subarray(0, readSync(descriptor, head, 0, head.length, 0)) };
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

async function isUtf8Throughout(path: string): Promise<boolean> {
  let carried: Buffer = Buffer.alloc(0);
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) {
    const bytes: Buffer = carried.length > 0 ? Buffer.concat([carried, chunk]) : chunk;
    const whole = wholeCharacters(bytes);
    if (!isUtf8(whole)) return false;
    carried = bytes.subarray(whole.length);
  }
  return true;
}

async function decodedInput(file: InputFile, head: Buffer, request: InputRequest): Promise<Input> {
  const { convertToUtf8, detectEncoding, isCodePage } = await import("./formats/encoding.ts");
  const encoding = request.encoding ?? (await detectEncoding(file.path));
  if (isCodePage(encoding) && !recognize(head, true)) {
    await refuseUnreadable(file.path, head);
    return { file, start: 0, encoding, codePage: encoding, findings: [] };
  }
  const path = scratchPath(request.scratchDirectory, "utf-8");
  const findings = await convertToUtf8(file.path, encoding, path);
  const converted = peek(path, file.growing);
  await refuseUnreadable(file.path, converted.head);
  return { file: converted.file, format: recognize(converted.head, true), start: 0, encoding, findings };
}

/** Finds out what a file is, by its content. */
export async function prepareInput(request: InputRequest): Promise<Input> {
  let { file, head } = peek(request.path, request.growing);
  for (let layer = 0; layer < MOST_GZIP_LAYERS && startsWith(head, "\x1f\x8b"); layer++) {
    const path = scratchPath(request.scratchDirectory, `unpacked-${layer}`);
    await (await import("./formats/gzip.ts")).gunzip(file, path);
    ({ file, head } = peek(path, request.growing));
  }
  const binary = recognize(head, false);
  if (binary) return { file, format: binary, start: 0, findings: [] };

  const isGivenOther = request.encoding !== undefined && !/^utf-?8$/i.test(request.encoding);
  const hasWideMark = startsWith(head, "\xff\xfe") || startsWith(head, "\xfe\xff") || startsWith(head, "\0\0\xfe\xff");
  if (!isGivenOther && !hasWideMark) await refuseUnreadable(file.path, head);
  const format = recognize(head, true);
  // Delimited text is checked as it is read, which costs no pass of its own.
  const mayBeUtf8 = !isGivenOther && !request.isNotUtf8 && isUtf8(wholeCharacters(head));
  if (!mayBeUtf8 || (format && !(await isUtf8Throughout(file.path)))) return decodedInput(file, head, request);
  return { file, format, start: startsWith(head, "\xef\xbb\xbf") ? 3 : 0, findings: [] };
}
