import type { ByteSource } from "../byte-source.ts";

/** A record's type times 256, plus its subtype. */
export const Kind = {
  FAR: 0x000a,
  MIR: 0x010a,
  MRR: 0x0114,
  HBR: 0x0128,
  SBR: 0x0132,
  PMR: 0x013c,
  SDR: 0x0150,
  WIR: 0x020a,
  WRR: 0x0214,
  PIR: 0x050a,
  PRR: 0x0514,
  PTR: 0x0f0a,
  MPR: 0x0f0f,
  FTR: 0x0f14,
} as const;

const HEADER_BYTES = 4;
/** Larger than any record, and small enough to stay in the processor's cache. */
const WINDOW_BYTES = 1 << 18;

/** An STDF file that is open for reading. */
export interface StdfFile {
  source: ByteSource;
  isLittleEndian: boolean;
  growing: boolean;
  decode(bytes: Buffer): string;
}

/** Walks the records, and reads the fields of each in order. A record may end early: the rest are then absent. */
export class Records {
  readonly bytes: Buffer;
  readonly view: DataView;
  readonly isLittleEndian: boolean;
  kind = 0;
  /** Where the next field starts in `bytes`. Past `end` once a field was absent. */
  at = 0;
  /** Where the record ends in `bytes`. */
  end = 0;
  /** Where the last counted field's bytes start. They end at `at`. */
  fieldStart = 0;
  /** How many fields have claimed more bytes than their record had left, and where the first such record starts. */
  overruns = 0;
  firstOverrun = 0;
  private readonly file: StdfFile;
  private readonly size: number;
  private start = 0;
  private base = 0;
  private filled = 0;

  constructor(file: StdfFile, size: number = file.source.size) {
    this.file = file;
    this.size = size;
    this.isLittleEndian = file.isLittleEndian;
    this.bytes = Buffer.allocUnsafeSlow(Math.min(size, WINDOW_BYTES));
    this.view = new DataView(this.bytes.buffer);
  }

  /** Where the record starts in the file. After the last, where the whole records end. */
  get offset(): number {
    return this.base + this.start;
  }

  next(): boolean {
    do {
      const start = this.end;
      this.start = start;
      if (start + HEADER_BYTES > this.filled) continue;
      const end = start + HEADER_BYTES + this.view.getUint16(start, this.isLittleEndian);
      if (end > this.filled) continue;
      this.kind = this.view.getUint16(start + 2);
      this.at = start + HEADER_BYTES;
      this.end = end;
      return true;
    } while (this.readMore());
    return false;
  }

  /** Whether the record has that many more bytes. If not, all further fields are absent. */
  has(length: number): boolean {
    if (this.at + length <= this.end) return true;
    if (this.at < this.end) this.noteOverrun();
    this.at = this.end + 1;
    return false;
  }

  skip(length: number): void {
    if (this.has(length)) this.at += length;
  }

  u1(absent = 0): number {
    return this.has(1) ? this.bytes[this.at++] : absent;
  }

  u2(absent = 0): number {
    if (!this.has(2)) return absent;
    this.at += 2;
    return this.view.getUint16(this.at - 2, this.isLittleEndian);
  }

  u4(): number {
    if (!this.has(4)) return 0;
    this.at += 4;
    return this.view.getUint32(this.at - 4, this.isLittleEndian);
  }

  /** The bits of a float, which as an integer cost no allocation to pass around. Check `isAbsent` after. */
  r4Bits(): number {
    if (!this.has(4)) return 0;
    this.at += 4;
    return this.view.getInt32(this.at - 4, this.isLittleEndian);
  }

  /** Whether the record ended before the field that was read last. */
  get isAbsent(): boolean {
    return this.at > this.end;
  }

  /** Passes a field that begins with its length, and gives that. */
  counted(): number {
    const length = this.u1();
    this.fieldStart = this.at;
    if (this.at + length <= this.end) {
      this.at += length;
      return length;
    }
    if (length > 0) this.noteOverrun();
    this.at = this.end + 1;
    return 0;
  }

  /** Without the spaces and NULs that testers pad with. */
  textAt(start: number, length: number): string {
    const text = length === 0 ? "" : this.file.decode(this.bytes.subarray(start, start + length));
    return text.replaceAll("\0", " ").trim();
  }

  text(): string {
    const length = this.counted();
    return this.textAt(this.fieldStart, length);
  }

  character(): string {
    return this.has(1) ? this.textAt(this.at++, 1) : "";
  }

  private noteOverrun(): void {
    if (this.overruns++ === 0) this.firstOverrun = this.offset;
  }

  private readMore(): boolean {
    const count = Math.min(this.bytes.length - (this.filled - this.start), this.size - this.base - this.filled);
    if (count <= 0) return false;
    this.bytes.copyWithin(0, this.start, this.filled);
    this.base += this.start;
    this.filled -= this.start;
    this.start = this.end = 0;
    this.file.source.readInto(this.bytes, this.filled, count, this.base + this.filled);
    this.filled += count;
    return true;
  }
}
