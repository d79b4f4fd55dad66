import { UserError } from "../../table/errors.ts";
import { MAX_RECORD_BYTES } from "../limits.ts";
import type { ByteSource } from "./byte-source.ts";
import type { Position } from "./position.ts";

const SPARE_BYTES = 4096;
/** Zeros after the last byte read, so that a scanner's loops stop there without checking their position. */
const GUARD_BYTES = 32;
const SHORT_COPY = 48;
const REPLACEMENT_CHARACTER = 0xfffd;

export function viewOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function isSpace(byte: number): boolean {
  return byte === 32 || byte === 10 || byte === 13 || byte === 9;
}

/** The value of a hexadecimal digit, or -1. */
function hexDigit(byte: number): number {
  if (byte >= 48 && byte <= 57) return byte - 48;
  return (byte | 32) >= 97 && (byte | 32) <= 102 && byte >= 65 ? (byte | 32) - 87 : -1;
}

/** The number that four hexadecimal digits spell, or a negative one. */
export function hexUnit(bytes: Uint8Array, at: number): number {
  return (
    (hexDigit(bytes[at]) << 12) |
    (hexDigit(bytes[at + 1]) << 8) |
    (hexDigit(bytes[at + 2]) << 4) |
    hexDigit(bytes[at + 3])
  );
}

/** The character that two UTF-16 units stand for, or -1 if they are no surrogate pair. */
export function surrogatePair(high: number, low: number): number {
  if (high < 0xd800 || high > 0xdbff || low < 0xdc00 || low > 0xdfff) return -1;
  return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

/**
 * A moving view of a stream, followed in the same buffer by scratch space for decoded text, so that a row's cells can
 * point into either. A scanner that reaches `end` in mid-record puts `at` back to the record's start and has more read.
 */
export class ByteWindow {
  /** Writing to the scratch space may replace this with a larger copy. Positions stay as they were. */
  bytes: Buffer = Buffer.alloc(GUARD_BYTES);
  /** The same bytes, for comparing four at a time. */
  view: DataView = viewOf(this.bytes);
  at = 0;
  end = 0;
  /** Where the next byte of scratch goes. */
  out = GUARD_BYTES;

  /** Drops what stands before `at`, and the scratch. New bytes then go to `out`, and `seal` ends them. */
  protected slide(line?: number): void {
    if (this.end - this.at >= MAX_RECORD_BYTES) throw recordTooLarge(line);
    this.bytes.copyWithin(0, this.at, this.end);
    this.out = this.end -= this.at;
    this.at = 0;
  }

  protected seal(end: number): void {
    this.out = this.end = end;
    this.makeRoom(GUARD_BYTES);
    this.bytes.fill(0, end, end + GUARD_BYTES);
    this.clearScratch();
  }

  clearScratch(): void {
    this.out = this.end + GUARD_BYTES;
  }

  write(source: Uint8Array, start: number, end: number): void {
    if (this.out + end - start > this.bytes.length) this.growScratch(end - start);
    const { bytes } = this;
    let { out } = this;
    this.out += end - start;
    if (end - start > SHORT_COPY) bytes.set(source.subarray(start, end), out);
    else for (let at = start; at < end; at++) bytes[out++] = source[at];
  }

  writeText(text: string): void {
    if (this.out + text.length * 3 > this.bytes.length) this.growScratch(text.length * 3);
    this.out += this.bytes.write(text, this.out);
  }

  /** Writes one character. Half a surrogate pair has no UTF-8, and becomes U+FFFD. */
  writeCharacter(code: number): void {
    if (code >= 128) {
      this.writeText(String.fromCodePoint(code > 0x10ffff ? REPLACEMENT_CHARACTER : code));
      return;
    }
    if (this.out === this.bytes.length) this.growScratch(1);
    this.bytes[this.out++] = code;
  }

  private growScratch(length: number): void {
    if (this.out + length - this.end > MAX_RECORD_BYTES) throw recordTooLarge();
    this.makeRoom(length);
  }

  protected makeRoom(length: number): void {
    if (this.out + length <= this.bytes.length) return;
    const larger = Buffer.allocUnsafe(Math.ceil((this.out + length) * 1.25) + SPARE_BYTES);
    this.bytes.copy(larger, 0, 0, this.out);
    this.bytes = larger;
    this.view = viewOf(larger);
  }
}

/** A window that moves through a file. */
export class FileWindow extends ByteWindow {
  readonly source: ByteSource;
  /** The number of the line at `at`. */
  line: number;
  /** Where `bytes[0]` is in the file. */
  protected base: number;
  private readonly chunkBytes: number;

  constructor(source: ByteSource, from: Position = { offset: 0, line: 1 }, chunkBytes: number = 1 << 19) {
    super();
    this.source = source;
    this.base = from.offset;
    this.line = from.line;
    this.chunkBytes = chunkBytes;
  }

  /** Where `at` is in the file. */
  get offset(): number {
    return Math.min(this.base + this.at, this.source.size);
  }

  get position(): Position {
    return { line: this.line, offset: this.offset };
  }

  /** Drops what stands before `at`, and reads on. False if there was no more. */
  readMore(): boolean {
    this.base += this.at;
    this.slide(this.line);
    const { base, end: kept, source } = this;
    // Doubling keeps the time linear for a long record, which is scanned again after every read.
    const wanted = Math.min(Math.max(this.chunkBytes, kept), MAX_RECORD_BYTES - kept);
    const count = Math.max(0, Math.min(wanted, source.size - base - kept));
    this.makeRoom(count);
    source.readInto(this.bytes, kept, count, base + kept);
    this.seal(kept + count);
    return count > 0;
  }
}

function recordTooLarge(line?: number): UserError {
  return new UserError({
    kind: "too-large",
    line,
    problem: `One line, row or record takes more than ${MAX_RECORD_BYTES >> 20} MB, which is the limit`,
    fix: "Save the data as many smaller records, one on each line or row.",
  });
}
