import { isUtf8 } from "node:buffer";
import { MAX_RECORD_BYTES } from "../../limits.ts";
import { ByteSource } from "../byte-source.ts";
import { FileWindow } from "../byte-window.ts";
import type { InputFile, Position, RowCursor, TextLines } from "../format.ts";
import { Row } from "../row.ts";
import type { CodePage } from "./code-page.ts";
import { CR, type Dialect, LF, NEEDS_MORE, Tokenizer } from "./tokenizer.ts";

/** The `code` of the error thrown where text that was taken for UTF-8 turns out to be something else. */
export const NOT_UTF8 = "NOT_UTF8";

const BYTE_ORDER_MARK = Buffer.from("\ufeff");

/** Streams the records of a text file. */
export class TextCursor extends FileWindow implements RowCursor, TextLines {
  readonly lines: TextLines = this;
  readonly row = new Row();
  readonly codePage: CodePage | undefined;
  limit = 0;
  endsCleanly = true;
  rowStart = 0;
  private exhausted = false;
  private readonly growing: boolean;
  private readonly tokenizer: Tokenizer;

  constructor(file: InputFile, dialect: Dialect, from: Position, bufferBytes: number, codePage?: CodePage) {
    super(new ByteSource(file), from, bufferBytes);
    this.codePage = codePage;
    this.growing = file.growing;
    this.tokenizer = new Tokenizer(dialect);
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
    const { bytes, rowStart, codePage } = this;
    const end = rowStart + this.rowLength;
    return codePage ? codePage.decode(bytes.subarray(rowStart, end)) : bytes.toString("utf8", rowStart, end);
  }

  next(): boolean {
    if (this.at >= this.limit) return false;
    this.row.reset(this.line);
    let next = this.tokenizer.read(this.bytes, this.at, this.limit, false, this.row);
    if (next === NEEDS_MORE) {
      if ((!this.exhausted || this.growing) && this.end - this.at < MAX_RECORD_BYTES) return false;
      next = this.tokenizer.read(this.bytes, this.at, this.limit, true, this.row);
      this.endsCleanly = false;
    }
    if (this.codePage && !this.codePage.leaves(this.view, this.at, next)) {
      const record = Buffer.from(this.codePage.decode(this.bytes.subarray(this.at, next)));
      this.row.reset(this.line);
      this.tokenizer.read(record, 0, record.length, true, this.row);
    }
    this.rowStart = this.at;
    this.at = next;
    this.line += this.tokenizer.lineCount;
    return true;
  }

  async fill(): Promise<boolean> {
    if (this.exhausted) return false;
    this.readMore();
    this.exhausted = this.base + this.end >= this.source.size;
    if (this.exhausted && !this.growing && this.end > 0 && this.bytes[this.end - 1] !== LF) {
      this.bytes[this.end] = LF;
      this.seal(this.end + 1);
      this.endsCleanly = false;
    }
    this.limit = this.wholeLinesEnd();
    if (this.codePage) return true;
    if (this.offset === 0 && BYTE_ORDER_MARK.equals(this.bytes.subarray(0, 3))) this.at = BYTE_ORDER_MARK.length;
    if (!isUtf8(this.bytes.subarray(0, this.limit)))
      throw Object.assign(new Error("The text is not UTF-8."), { code: NOT_UTF8 });
    return true;
  }

  async close(): Promise<void> {
    this.source.close();
  }

  private wholeLinesEnd(): number {
    const { bytes } = this;
    let end = this.end;
    // A CR at the very end may be the first half of CR LF.
    if (!this.exhausted) while (end > this.end - 2 && bytes[end - 1] === CR) end--;
    const read = bytes.subarray(0, Math.max(0, end));
    const afterFeed = read.lastIndexOf(LF) + 1;
    return afterFeed + read.subarray(afterFeed).lastIndexOf(CR) + 1;
  }
}
