import type { Batch } from "./batch.ts";
import { UserError } from "./errors.ts";
import type { ColumnType, DataType, Properties } from "./schema.ts";

export const OPERATIONS = [
  "EQUALS",
  "NOT_EQUALS",
  "LESS_THAN",
  "LESS_THAN_EQUALS",
  "GREATER_THAN",
  "GREATER_THAN_EQUALS",
  "CONTAINS",
  "NOT_CONTAINS",
] as const;
export const DECIMATION_METHODS = ["LOSSY", "MAX_MIN", "ENTRY_EXIT"] as const;
export const DISTRIBUTIONS = ["EQUAL_FREQUENCY", "EQUAL_WIDTH"] as const;

export const DEFAULT_PAGE_ROWS = 500;
export const MAX_PAGE_ROWS = 10_000;
export const MAX_INTERVALS = 1_000_000;

export type Operation = (typeof OPERATIONS)[number];

export interface Filter {
  column: string;
  operation: Operation;
  /** Cell text. Absent means null. */
  value?: string | null;
}

export interface Ordering {
  column: string;
  descending?: boolean;
}

export interface RowQuery {
  /** Default, and if empty: all, in the table's order. */
  columns?: readonly string[];
  /** A row must pass all of them. */
  filters?: readonly Filter[];
  /** The INDEX, ascending, is the default and breaks ties. */
  orderBy?: readonly Ordering[];
  /** How many rows to leave out first. */
  skip?: number;
  take?: number;
}

export interface PageQuery extends RowQuery {
  /** From the page before, which had the same `orderBy`. */
  continuationToken?: string | null;
}

export interface Decimation {
  method?: (typeof DECIMATION_METHODS)[number];
  intervals?: number;
  xColumn?: string;
  yColumns?: readonly string[];
  distribution?: (typeof DISTRIBUTIONS)[number];
}

export interface DecimatedQuery extends Pick<RowQuery, "columns" | "filters"> {
  decimation?: Decimation;
}

export interface RowColumn {
  name: string;
  dataType: DataType;
  /** Absent where it is not known, as in the result of a SELECT. */
  columnType?: ColumnType;
  properties?: Properties;
  /** The zone that its times are shown in. Default: UTC. Null marks a clock's readings, which belong to no zone. */
  timeZone?: string | null;
}

/** What stands below a column's name: its unit, or the zone of its times. */
export function unitOf({ dataType, properties, timeZone = "UTC" }: RowColumn): string | undefined {
  return (dataType === "TIMESTAMP" ? timeZone : properties?.unit) || undefined;
}

/** What a query gives. */
export interface Rows {
  columns: readonly RowColumn[];
  /** Those of the table that the rows are from, if they are from one. */
  properties?: Properties;
  /** How many rows the batches hold. */
  rowCount: number;
  /** How many rows match, `skip` and `take` aside. */
  totalRowCount: number;
  batches: AsyncIterable<Batch> | Iterable<Batch>;
}

/** Rows that are all in memory. */
export interface HeldRows extends Rows {
  batches: Batch[];
}

export interface Page extends HeldRows {
  /** Null on the last page. */
  continuationToken: string | null;
}

export function checkWhole(name: string, value: number, most: number = Number.MAX_SAFE_INTEGER): void {
  if (Number.isInteger(value) && value >= 0 && value <= most) return;
  const limit = most === Number.MAX_SAFE_INTEGER ? "" : ` up to ${most.toLocaleString("en-US")}`;
  throw new UserError({ problem: `${name} must be a whole number from 0${limit}, and is ${value}` });
}
