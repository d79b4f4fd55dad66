import type { DataType, Properties } from "../../table/schema.ts";

/** A table's column, or a query result's, of which less is known. */
export interface ShownColumn {
  name: string;
  dataType?: DataType;
  properties?: Properties;
}

export function unitOf({ dataType, properties }: ShownColumn): string | undefined {
  return dataType === "TIMESTAMP" ? "UTC" : properties?.unit || undefined;
}

export function labelOf(column: ShownColumn): string {
  const unit = unitOf(column);
  const isInName = column.name.endsWith(`(${unit})`) || column.name.endsWith(`[${unit}]`);
  return unit === undefined || isInName ? column.name : `${column.name} (${unit})`;
}

/** A cell is never made a number, so it keeps every digit. A time is easier to read without its T and Z. */
export function shownText(cell: string, { dataType }: ShownColumn): string {
  return dataType === "TIMESTAMP" ? cell.replace("T", " ").replace("Z", "") : cell;
}
