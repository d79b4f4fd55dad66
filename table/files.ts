// What the page and the server both know of a dataset's files.
import type { Filter, Ordering } from "./query.ts";
import type { Column } from "./schema.ts";

/** Before a dataset's name or id, wherever a table's may stand. */
export const DATASET_PREFIX = "datasets.";

/** What can be said of a dataset without uniting its tables. */
export interface DatasetSummary {
  id: string;
  name: string;
  routine: string;
  tableCount: number;
  rowCount: number;
  /** When the newest rows arrived. */
  rowsModifiedAt: string;
  /** Changes whenever its rows, columns or properties do. */
  revision: string;
  /** If it was asked for by a table: what the names of the files that go on from that one are likely to contain. */
  successors?: string;
}

/** Which of a dataset's files are meant. */
export interface FileChoice {
  /** Only those on a property choose files. */
  filters?: readonly Filter[];
  /** Part of the file's path or its table's name, in any case. */
  search?: string;
  /** The ids of their tables. If there are any, they take the place of `search`, by which they may have been found. */
  files?: readonly string[];
}

export const FILE_FIELDS = ["name", "rowCount", "rowsModifiedAt"] as const;

export interface FileQuery extends FileChoice {
  /** A property's column, or a field of the file. Default: by name. */
  orderBy?: Ordering | { field: (typeof FILE_FIELDS)[number]; descending?: boolean };
  skip?: number;
  take?: number;
}

/** One table of a dataset. */
export interface DatasetFile {
  id: string;
  /** The table's name, or its file's path where names repeat. No two are equal. */
  name: string;
  rowCount: number;
  rowsModifiedAt: string;
}

export interface FilePage {
  /** The columns that hold the files' properties. */
  columns: Column[];
  files: (DatasetFile & { cells: (string | null)[] })[];
  totalCount: number;
}
