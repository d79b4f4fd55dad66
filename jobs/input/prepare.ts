import { isAscii, isUtf8 } from "node:buffer";
import { fstatSync, readSync, statSync } from "node:fs";
import { openFile } from "../../storage/disk/open-file.ts";
import { type Finding, UserError } from "../../table/errors.ts";
import type { InnerFile, InputFile, OpenedFile, Scratch, TableFormat } from "../formats/format.ts";
import { FORMATS, formatOf } from "../formats/list.ts";
import { declaredEncoding, startsWith } from "../formats/signatures.ts";
import type { JobRequest } from "../job.ts";
import { MAX_FILE_BYTES } from "../limits.ts";
import { locate } from "./locate.ts";
import { scratchFor } from "./scratch.ts";
import { refuseBinary, refuseConvertible, refuseDocument, refuseImage } from "./unreadable.ts";

/** A file that is ready for its reader: unpacked, and converted if it is text that needs that. Plain data. */
export interface Input {
  file: InputFile;
  /** Absent for a file in an archive that is of no kind that can be read. */
  format?: string;
  /** Its path in the archive that held it. */
  part?: string;
  /** Whether it can be cut into ranges of lines. */
  hasLines: boolean;
  /** The encoding of a text that is not valid UTF-8. */
  encoding?: string;
  /** Of a detected encoding: whether the text has enough letters to be sure of it. Absent if it hardly matters. */
  showsEncoding?: boolean;
  findings: Finding[];
}

interface Peeked {
  file: InputFile;
  head: Buffer;
}

interface Preparation {
  growing: boolean;
  /** From `read.encoding`. */
  encoding: string | undefined;
  timeZone: string | undefined;
  checksAllText: boolean;
  scratch: Scratch;
}

const HEAD_BYTES = 4096;
const MOST_HELD_BYTES = 1 << 18;
const CHECKED_BYTES = 1 << 18;
const MOST_CONTAINER_DEPTH = 3;

export function peek(path: string, growing: boolean): Peeked {
  using opened = openFile(path);
  const { size } = fstatSync(opened.descriptor);
  if (size > MAX_FILE_BYTES) {
    throw new UserError({
      kind: "too-large",
      problem: `The file is larger than ${MAX_FILE_BYTES / 2 ** 30} GB`,
      fix: "Split it into several files.",
    });
  }
  const isSmall = size <= MOST_HELD_BYTES;
  const length = isSmall ? size : HEAD_BYTES;
  const bytes = Buffer.allocUnsafe(length);
  if (readSync(opened.descriptor, bytes, 0, length, 0) < length)
    throw new Error(`${path} became shorter while it was read.`);
  return {
    file: { path, size, growing, bytes: isSmall ? bytes : undefined },
    head: bytes.subarray(0, Math.min(length, HEAD_BYTES)),
  };
}

/** The bytes up to a character that their end may have cut in two. */
function wholeCharacters(bytes: Buffer): Buffer {
  let end = bytes.length;
  while (end > 0 && end > bytes.length - 3 && (bytes[end - 1] & 0xc0) === 0x80) end--;
  return bytes.subarray(0, end > 0 && bytes[end - 1] >= 0xc0 ? end - 1 : bytes.length);
}

/** Undefined if the file is UTF-8 throughout. Otherwise the first block that is not, after an earlier one for context. */
function sampleUnlessUtf8({ path, size, growing }: InputFile): Buffer | undefined {
  const buffer = Buffer.allocUnsafe(Math.min(size, CHECKED_BYTES));
  using opened = openFile(path);
  let context = Buffer.alloc(0);
  for (let at = 0; at < size; ) {
    const read = buffer.subarray(0, readSync(opened.descriptor, buffer, 0, buffer.length, at));
    const block = growing || at + read.length < size ? wholeCharacters(read) : read;
    if (block.length === 0) break;
    if (!isUtf8(block)) return Buffer.concat([context, block]);
    if (at === 0 || (!isAscii(block) && isAscii(context))) context = Buffer.from(block);
    at += block.length;
  }
  return undefined;
}

/** The encoding that a text must be converted from, if it is not valid UTF-8. */
async function encodingOf(
  { file, head }: Peeked,
  format: TableFormat,
  { encoding: given, checksAllText }: Preparation,
): Promise<Pick<Input, "encoding" | "showsEncoding" | "findings">> {
  if (given !== undefined && !/^utf-?8$/i.test(given)) return { encoding: given, findings: [] };
  await refuseImage(file.path, head);
  const utf16 = (head.includes(0) || head[0] >= 0xfe) && (await import("./detect-encoding.ts")).detectUtf16(head);
  if (utf16) return { encoding: utf16, findings: [] };
  await refuseBinary(file.path, head);
  const isCheckedLater = format.checksUtf8 && !checksAllText && isUtf8(wholeCharacters(head));
  const sample = isCheckedLater ? undefined : sampleUnlessUtf8(file);
  if (!sample) return { findings: [] };
  const isStated = given !== undefined || startsWith(head, "\xef\xbb\xbf");
  const declared = format.isMarkup && !isStated ? declaredEncoding(head) : undefined;
  if (declared && !declared.startsWith("utf") && (await import("./encoding.ts")).isEncoding(declared))
    return { encoding: declared, findings: [] };
  const detector = isStated ? undefined : await import("./detect-encoding.ts");
  const encoding = detector?.detectEncoding(sample) ?? "utf-8";
  const message = `The text is not UTF-8, and was read as ${encoding}. If accents or signs such as ° look wrong, set read.encoding.`;
  if (encoding === "utf-8") return { encoding, findings: [] };
  return { encoding, showsEncoding: detector?.showsEncoding(sample), findings: [{ message }] };
}

function inputOf({ file, head }: Peeked, format: TableFormat, { encoding, timeZone }: Preparation): Input {
  if (format.isText && !format.isMarkup) refuseDocument(head);
  return {
    file: { timeZone, encoding: format.isText ? undefined : encoding, ...file },
    format: format.name,
    hasLines: format.hasLines?.(head) ?? false,
    findings: [],
  };
}

async function textInput(given: Peeked, format: TableFormat, preparation: Preparation): Promise<Input> {
  refuseConvertible(given.head);
  const { encoding, showsEncoding, findings } = await encodingOf(given, format, preparation);
  if (encoding === undefined) return inputOf(given, format, preparation);
  const { convertToUtf8, isInCodePage } = await import("./encoding.ts");
  if (format.readsCodePages && isInCodePage(given.file, encoding)) {
    await refuseBinary(given.file.path, given.head);
    const file = { codePage: encoding, ...given.file };
    return { ...inputOf({ file, head: given.head }, format, preparation), encoding, showsEncoding, findings };
  }
  const path = preparation.scratch.newPath();
  findings.push(...(await convertToUtf8(given.file.path, encoding, path)));
  const converted = peek(path, preparation.growing);
  await refuseBinary(given.file.path, converted.head);
  const shown = await formatOf(converted.head, converted.file);
  return { ...inputOf(converted, "open" in shown ? shown : format, preparation), encoding, showsEncoding, findings };
}

/** The finding for a file in an archive that is of no kind that can be read. Any other error is thrown again. */
function passOver(error: unknown, part: string | undefined): Finding[] {
  if (part === undefined || !(error instanceof UserError) || !error.fault.isUnreadKind) throw error;
  return [{ message: `${error.fault.problem}. It was left out.` }];
}

async function memberInputs(member: InnerFile, preparation: Preparation, depth: number): Promise<Input[]> {
  const { path, part } = member;
  try {
    // An archive has its directory only once its files are whole. Thousands of them must not all be held in memory.
    const inputs = await inputsOf(member, { ...preparation, growing: false }, depth);
    return inputs.map((input) => ({ ...input, file: { ...input.file, bytes: undefined } }));
  } catch (error) {
    return [{ part, file: { path, size: 0, growing: false }, hasLines: false, findings: passOver(error, part) }];
  }
}

async function inputsOf({ path, part }: InnerFile, preparation: Preparation, depth: number): Promise<Input[]> {
  const peeked = peek(path, preparation.growing);
  const format = await formatOf(peeked.head, peeked.file);
  if ("open" in format)
    return [
      {
        part,
        ...(format.isText ? await textInput(peeked, format, preparation) : inputOf(peeked, format, preparation)),
      },
    ];
  if (depth === MOST_CONTAINER_DEPTH) {
    throw new UserError({
      problem: `The file is packed more than ${MOST_CONTAINER_DEPTH} times over`,
      fix: "Unpack it, and drop the files that hold data.",
    });
  }
  const inputs: Input[] = [];
  for (const inner of await format.unpack(peeked.file, preparation.scratch)) {
    const file = { path: inner.path, part: partPath(part, inner.part) };
    const prepare = inner.part === undefined ? inputsOf : memberInputs;
    inputs.push(...(await locate({ part: file.part }, () => prepare(file, preparation, depth + 1))));
  }
  return inputs;
}

/** The name of a sheet or file within another part, such as `day1/log.xlsx/Sheet1`. */
export function partPath(outer: string | undefined, inner: string | undefined): string | undefined {
  return outer === undefined || inner === undefined ? (outer ?? inner) : `${outer}/${inner}`;
}

/**
 * Finds out by its content what a job's file is, and gives it, or each file that it holds, ready to be read.
 * `checksAllText` is for a second attempt, after a reader has met bytes that are not UTF-8.
 */
export function prepareInputs(
  { file, recipe, scratchDirectory }: JobRequest,
  checksAllText: boolean,
): Promise<Input[]> {
  const { encoding, timeZone } = recipe.read ?? {};
  const scratch = scratchFor(scratchDirectory, () => statSync(file.path).size);
  return inputsOf(
    { path: file.path },
    { growing: file.growing ?? false, encoding, timeZone, checksAllText, scratch },
    0,
  );
}

export async function openInput({ file, format, part }: Input): Promise<OpenedFile> {
  const nothing = { parts: [], findings: [], close: async () => {} };
  const reader = FORMATS.find(({ name }) => name === format) as TableFormat | undefined;
  try {
    return reader ? await locate({ part }, () => reader.open(file)) : nothing;
  } catch (error) {
    return { ...nothing, findings: passOver(error, part) };
  }
}
