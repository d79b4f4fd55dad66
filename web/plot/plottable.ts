import { DATASET_PREFIX } from "../../table/files.ts";
import type { PlotSource } from "../../table/plot.ts";
import type { Column } from "../../table/schema.ts";
import type { Frame, Readable } from "../../table/stored.ts";

/** A table, a dataset or a SELECT, as far as a plot must know it. */
export interface Plottable {
  source: PlotSource;
  name: string;
  columns: readonly Column[];
  rowCount: number;
  /** Its plot is read again whenever this is another object. */
  version: unknown;
  /** A SELECT's first rows. A table's are read when they are needed. */
  firstRows?: Frame;
}

/** `table` must be a new object when its rows have changed, and only then. */
export function plottableOf(table: Readable): Plottable {
  const { id, name, columns, rowCount } = table;
  return { source: { tableId: id }, name, columns, rowCount, version: table };
}

/** The dataset's id, if the source is one. */
export function datasetIn({ tableId }: PlotSource): string | undefined {
  return tableId?.startsWith(DATASET_PREFIX) ? tableId.slice(DATASET_PREFIX.length) : undefined;
}
