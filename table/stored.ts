import type { Column, Properties } from "./schema.ts";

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
export interface SegmentFile {
  /** Its name within the store's segments folder. */
  name: string;
  rowCount: number;
  /** It has this many of its table's first columns. Any that the table gained later are null in its rows. */
  columnCount: number;
  bytes: number;
  checksum: string;
}

export interface Segment extends SegmentFile {
  index: IndexBounds;
}

export interface StoredSegment extends Segment {
  /** Added to each stored value of a generated INDEX, and so to its bounds. 0 for any other INDEX. */
  base: number;
}

/** A table and its segments at one moment. The files stay while the lease that came with it is held. */
export interface TableSnapshot {
  table: Table;
  /** The absolute path of the segments folder. */
  directory: string;
  segments: StoredSegment[];
  /** Called for each segment that a statement is about to read. */
  onRead?(segment: StoredSegment): void;
}
