import type { DatasetSummary } from "./files.ts";
import type { DecimalMark } from "./read-number.ts";
import type { Column, Properties } from "./schema.ts";
import type { Aliases } from "./union/identity.ts";
import type { Feed } from "./union/unite.ts";

/** A table's metadata, in the form that the CLI and the HTTP API print. Times are ISO 8601 in UTC. */
export interface Table {
  id: string;
  name: string;
  workspace: string;
  columns: Column[];
  properties: Properties;
  rowCount: number;
  supportsAppend: boolean;
  metadataRevision: number;
  createdAt: string;
  metadataModifiedAt: string;
  rowsModifiedAt: string;
  testResultId?: string;
}

/** The tables of one kind under one routine. */
export interface Dataset extends Pick<DatasetSummary, "id" | "name" | "routine" | "tableCount" | "rowCount"> {
  columns: Column[];
  /** Old column names, and the new ones that they mean. */
  aliases: Aliases;
}

/** As much of a table, or of a dataset, as a reader of its rows must know. */
export type Readable = Pick<Table, "id" | "name" | "columns" | "rowCount">;

/** Rows as cell text, row by row. */
export interface Frame {
  columns: string[];
  data: (string | null)[][];
}

/** The span of a segment's INDEX values as stored, in decimal digits. A TIMESTAMP counts milliseconds. */
export interface IndexBounds {
  min: string;
  max: string;
  /** Whether the rows stand in INDEX order. */
  sorted: boolean;
}

/** A Parquet file of one row or more, written and synced. */
export interface RowsFile {
  /** Its name within the store's segments folder. */
  name: string;
  rowCount: number;
  bytes: number;
  checksum: string;
}

export interface SegmentFile extends RowsFile {
  /** It has this many of its table's first columns. Any that the table gained later are null in its rows. */
  columnCount: number;
  /** Its text columns that hold only nulls and words like `N/A`, and so fit any type. Unknown if 0.1.0 wrote it. */
  emptyColumns?: string[];
}

/** The text columns that hold no value in any of these segments. */
export function emptyColumnsOf(
  columns: readonly Column[],
  segments: Iterable<Pick<SegmentFile, "columnCount" | "emptyColumns">>,
): string[] {
  let empty = [...columns.keys()].filter((at) => columns[at].dataType === "STRING" && !columns[at].properties.textOf);
  for (const { columnCount, emptyColumns } of empty.length > 0 ? segments : []) {
    const names = new Set(emptyColumns);
    empty = empty.filter((at) => at >= columnCount || names.has(columns[at].name));
    if (empty.length === 0) break;
  }
  return empty.map((at) => columns[at].name);
}

export interface Segment extends SegmentFile {
  index: IndexBounds;
}

/** Where a small segment's rows have been moved to. Its own file is gone, and its name only tells it from others. */
export interface Bundled {
  /** A file of many tables' segments. After their columns it has one more, with each segment's `firstRow`. */
  bundle?: RowsFile;
  firstRow?: number;
}

/** The file that has a segment's rows. */
export function fileOfSegment(segment: RowsFile & Bundled): RowsFile {
  return segment.bundle ?? segment;
}

export interface StoredSegment extends Segment, Bundled {
  /** Added to each stored value of a generated INDEX, and so to its bounds. 0 for any other INDEX. */
  base: number;
  /** In a union: the positions of its table and of that table's columns, and its base in that table. */
  origin?: { member: number; variant: number; base: number };
}

/** How many tables are read as one. */
export interface Union {
  /** The distinct lists of columns that the tables have. */
  variants: Column[][];
  /** For each united column: what feeds it in each variant, or each table's one value as cell text. The INDEX has neither. */
  sources: { feeds?: (readonly Feed[])[]; constants?: (string | null)[] }[];
  /** That of the numbers among a text column's words. Default: a point. */
  decimal?: DecimalMark;
  /** The numbers among those words that the files' preambles declare to mean no value. */
  missingCodes: number[];
}

/** A table and its segments at one moment. The files stay while the lease that came with it is held. */
export interface TableSnapshot {
  table: Table;
  /** The absolute path of the segments folder. */
  directory: string;
  segments: StoredSegment[];
  union?: Union;
  /** Called for each segment that a statement is about to read. */
  onRead?(segment: StoredSegment): void;
}
