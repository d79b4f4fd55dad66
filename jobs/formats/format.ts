import type { TableStream } from "../../table/batch.ts";
import type { Finding } from "../../table/errors.ts";
import type { Properties } from "../../table/schema.ts";
import type { TestedUnit } from "../../table/test-result.ts";
import type { CodePage } from "./delimited/code-page.ts";
import type { Dialect } from "./delimited/tokenizer.ts";
import type { RecordPattern } from "./json/pattern.ts";
import type { Position } from "./position.ts";
import type { Row } from "./row.ts";

/** A file as a format gets it: unpacked, and for a text format in UTF-8 unless it has a `codePage`. */
export interface InputFile {
  path: string;
  size: number;
  /** A small file's content, so that it is read once. */
  bytes?: Buffer;
  /** It may still be growing: leave out a last record that is not complete, with no error or finding. */
  growing: boolean;
  /** For a binary format, the encoding that `read.encoding` gives to its strings that are not UTF-8. */
  encoding?: string;
  /** The encoding of a text that is read in place, though it is not UTF-8. */
  codePage?: string;
  /** From `read.timeZone`, for a format that states its types and gives local times. */
  timeZone?: string;
}

export type { Position };

/** The buffer of a cursor whose rows are lines of text. The fast path reads from `at` to `limit`, and moves `at`. */
export interface TextLines {
  readonly bytes: Buffer;
  /** Present if `bytes` are not UTF-8. The cursor's rows always are. */
  readonly codePage?: CodePage;
  at: number;
  /** Where the whole lines in `bytes` end. */
  readonly limit: number;
  /** The number of the line at `at`. */
  line: number;
  /** Where `at` is in the file. */
  readonly offset: number;
  /** Where the current row starts in `bytes`. */
  readonly rowStart: number;
  /** Where the current row starts in the file. */
  readonly rowOffset: number;
  /** How many bytes the current row has, without its line end. */
  readonly rowLength: number;
  /** False once the file's end has closed a line or a quote that more text might continue. */
  readonly endsCleanly: boolean;
  /** The current row as the file has it. */
  rowText(): string;
}

/** Reads rows in file order. `next` is synchronous, so that a row costs no promise. */
export interface RowCursor {
  /** The current row. The same object is filled again by each `next`. */
  readonly row: Row;
  /** Moves to the next row, or returns false when `fill` must be called first. */
  next(): boolean;
  /** Reads more of the file. False at its end. */
  fill(): Promise<boolean>;
  close(): Promise<void>;
  /** In text, where the next row starts. */
  readonly position?: Position;
  /** Present if each row is a line of text. */
  readonly lines?: TextLines;
  /** For records: the column names met so far, by position. It grows as new keys appear. */
  readonly names?: readonly string[];
  /** For JSON records: what the next ones probably look like. The fast path takes those, and moves its window. */
  readonly pattern?: RecordPattern;
  /** True after the last row if the part's end changed what its rows mean. Later cursors know it from the start. */
  readonly stale?: boolean;
}

interface NamedPart {
  /** The sheet or group. Absent where a file holds one table. */
  name?: string;
}

/** Cells whose layout and types the job works out. With `names` on its cursor, every row is data. */
export interface GridPart extends NamedPart {
  kind: "grid";
  /** The text, if the job is to find its dialect too. Its cursors then have `lines`, and can start at any line. */
  readonly file?: InputFile;
  /** A cursor at or before `from`, which only text need heed. It is called several times, and may be closed early. */
  open(from?: Position, dialect?: Dialect, bufferBytes?: number): Promise<RowCursor>;
  /** For records that stand one on each line: reads the lines from one place to another, with `names` as the first columns. */
  openLines?(from: Position, end: number | undefined, names: readonly string[]): Promise<RowCursor>;
  /** What the file says of the whole table. It may grow as rows are read. */
  readonly properties?: Properties;
  /** What it says of the columns that the first rows have, by name. */
  readonly columnProperties?: Record<string, Properties>;
  /** The decimal mark of its TEXT cells, where it states one. */
  readonly decimal?: "." | ",";
}

/** Columns whose types the file states. */
export interface TypedPart extends NamedPart {
  kind: "typed";
  properties: Properties;
  findings: Finding[];
  /** May be called more than once. */
  open(): TableStream;
}

export type Part = GridPart | TypedPart;

export interface OpenedFile {
  parts: Part[];
  findings: Finding[];
  /** Of a test report. */
  units?: TestedUnit[];
  close(): Promise<void>;
}

/** Opens a file of one format. A fault in the file is a `UserError`; the job adds the file's name to it. */
export type OpenFormat = (file: InputFile) => Promise<OpenedFile>;

/** A file with its first and last few hundred bytes. */
export interface FileEnds extends InputFile {
  head: Buffer;
  tail: Buffer;
}

/** A file that was unpacked from another. */
export interface InnerFile {
  path: string;
  /** Its path in an archive, which becomes its tables' `part`. Absent if it simply stands for the packed file. */
  part?: string;
}

/** Where files are unpacked to. */
export interface Scratch {
  newPath(): string;
  /** Counts files and bytes against the limits of unpacking, and throws past them. */
  claim(files: number, bytes: number): void;
}

/** Writes out the files that a file holds. */
export type Unpack = (file: InputFile, scratch: Scratch) => Promise<InnerFile[]>;

interface FormatBase {
  name: string;
  /** A text format is recognised, and read, after its text has become UTF-8. */
  isText: boolean;
  /** `head` is the file's start: at least 512 bytes, if it has them. */
  recognizes(head: Buffer, file: InputFile): boolean | Promise<boolean>;
  /** Why a file that is not empty must wait for its writer, as in "its zip directory has not arrived". */
  whyUnfinished(file: FileEnds, signal?: AbortSignal): string | undefined | Promise<string | undefined>;
}

/** A format that holds tables. */
export interface TableFormat extends FormatBase {
  /** Whether it is one part with a record on each line, so that several threads can read it. */
  hasLines?(head: Buffer): boolean;
  /** Its cursors throw `NOT_UTF8` by themselves, which spares a large file a pass to check its text first. */
  checksUtf8?: boolean;
  /** It heeds `codePage`, which spares a large file its conversion on one core. */
  readsCodePages?: boolean;
  /** It is XML or HTML, and so may name its own encoding. */
  isMarkup?: boolean;
  open: OpenFormat;
}

/** A format that holds further files. */
export interface ContainerFormat extends FormatBase {
  unpack: Unpack;
}

export type Format = TableFormat | ContainerFormat;
