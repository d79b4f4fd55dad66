import { isUtf8 } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { UserError } from "../../../table/errors.ts";
import { MAX_RECORD_BYTES } from "../../limits.ts";
import type { InputFile, Position, RowCursor, TextLines } from "../format.ts";
import { Row } from "../row.ts";
import { CR, type Dialect, LF, NEEDS_MORE, Tokenizer } from "./tokenizer.ts";

/** The `code` of the error thrown where text that was taken for UTF-8 turns out to be something else. */
export const NOT_UTF8 = "NOT_UTF8";

/** Room for a closing line end, and for scanners that look a few bytes ahead. */
export const SLACK = 32;

const BYTE_ORDER_MARK = Buffer.from("\ufeff");

/** Streams the records of a text file. */
export class TextCursor implements RowCursor, TextLines {
  readonly lines: TextLines = this;
  readonly row = new Row();
  bytes: Buffer;
  at = 0;
  limit = 0;
  line: number;
  endsCleanly = true;
  rowStart = 0;
  /** The file's offset of `bytes[0]`. */
  private base = 0;
  private filled = 0;
  private exhausted = false;
  /** Absent if the whole file is in memory. */
  private readonly descriptor: number | undefined;
  private readonly file: InputFile;
  private readonly tokenizer: Tokenizer;

  constructor(file: InputFile, dialect: Dialect, from: Position, bufferBytes: number) {
    this.file = file;
    this.tokenizer = new Tokenizer(dialect);
    this.line = from.line;
    if (file.bytes instanceof Buffer) {
      this.bytes = file.bytes;
      this.at = from.offset;
      return;
    }
    this.base = from.offset;
    this.bytes = Buffer.allocUnsafe(Math.min(bufferBytes, Math.max(0, file.size - from.offset)) + SLACK);
    this.descriptor = openSync(file.path, "r");
  }

  get offset(): number {
    return Math.min(this.base + this.at, this.file.size);
  }

  get position(): Position {
    return { line: this.line, offset: this.offset };
  }

  get rowOffset(): number {
    return this.base + this.rowStart;
  }

  get rowLength(): number {
    let end = this.at;
    while (end > this.rowStart && (this.bytes[end - 1] === LF || this.bytes[end - 1] === CR)) end--;
    return end - this.rowStart;
  }

  rowText(): string {
    return this.bytes.toString("utf8", this.rowStart, this.rowStart + this.rowLength);
  }

  next(): boolean {
    if (this.at >= this.limit) return false;
    this.row.reset(this.line);
    let next = this.tokenizer.read(this.bytes, this.at, this.limit, false, this.row);
    if (next === NEEDS_MORE) {
      if ((!this.exhausted || this.file.growing) && this.filled - this.at < MAX_RECORD_BYTES) return false;
      next = this.tokenizer.read(this.bytes, this.at, this.limit, true, this.row);
      this.endsCleanly = false;
    }
    this.rowStart = this.at;
    this.at = next;
    this.line += this.tokenizer.lineCount;
    return true;
  }

  async fill(): Promise<boolean> {
    if (this.exhausted) return false;
    if (this.descriptor === undefined) this.filled = this.file.size;
    else this.readMore(this.descriptor);
    this.exhausted = this.base + this.filled >= this.file.size;
    const last = this.bytes[this.filled - 1];
    if (this.exhausted && !this.file.growing && this.filled > 0 && last !== LF) {
      this.bytes[this.filled++] = LF;
      this.endsCleanly = false;
    }
    this.bytes.fill(0, this.filled, this.filled + SLACK - 1);
    this.limit = this.wholeLinesEnd();
    if (this.offset === 0 && BYTE_ORDER_MARK.equals(this.bytes.subarray(0, 3))) this.at = BYTE_ORDER_MARK.length;
    if (!isUtf8(this.bytes.subarray(0, this.limit)))
      throw Object.assign(new Error("The text is not UTF-8."), { code: NOT_UTF8 });
    return true;
  }

  async close(): Promise<void> {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
  }

  private readMore(descriptor: number): void {
    this.makeRoom();
    const wanted = Math.min(this.bytes.length - SLACK - this.filled, this.file.size - this.base - this.filled);
    const count = wanted > 0 ? readSync(descriptor, this.bytes, this.filled, wanted, this.base + this.filled) : 0;
    if (count === 0 && wanted > 0) throw new Error(`${this.file.path} became shorter while it was read.`);
    this.filled += count;
  }

  private makeRoom(): void {
    const kept = this.filled - this.at;
    if (kept >= MAX_RECORD_BYTES) {
      throw new UserError({
        kind: "too-large",
        line: this.line,
        problem: `The line is longer than ${MAX_RECORD_BYTES / 2 ** 20} MB`,
        fix: "Save the file with one record on each line.",
      });
    }
    const old = this.bytes;
    const capacity = old.length - SLACK;
    if (kept > capacity / 2) this.bytes = Buffer.allocUnsafe(Math.min(capacity * 4, MAX_RECORD_BYTES) + SLACK);
    old.copy(this.bytes, 0, this.at, this.filled);
    this.base += this.at;
    this.filled = kept;
    this.at = 0;
  }

  private wholeLinesEnd(): number {
    const { bytes } = this;
    let end = this.filled;
    // A CR at the very end may be the first half of CR LF.
    if (!this.exhausted) while (end > this.filled - 2 && bytes[end - 1] === CR) end--;
    while (end > 0 && bytes[end - 1] !== LF && bytes[end - 1] !== CR) end--;
    return end;
  }
}
