import type { TableStream } from "../../table/batch.ts";
import type { Finding } from "../../table/errors.ts";
import type { Properties } from "../../table/schema.ts";
import type { RecordPattern } from "./json/pattern.ts";
import type { Row } from "./row.ts";

/** A file as a format gets it: unpacked, and for a text format in UTF-8. */
export interface InputFile {
  path: string;
  size: number;
  /** A small file's content, followed by `SLACK` zeros, so that it is read once. */
  bytes?: Buffer;
  /** It may still be growing: leave out a last record that is not complete, with no error or finding. */
  growing: boolean;
}

/** A place in a part. `offset` counts bytes in text, and is 0 in a sheet. */
export interface Position {
  line: number;
  offset: number;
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
  /** Starts at the first row. It is called several times, and a cursor may be closed early. */
  open(): Promise<RowCursor>;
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
  close(): Promise<void>;
}

/** Opens a file of one format. A fault in the file is a `UserError`; the job adds the file's name to it. */
export type OpenFormat = (file: InputFile) => Promise<OpenedFile>;
