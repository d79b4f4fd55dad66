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

/** The unit, unless the name ends in it already. */
export function unitBesideName(column: ShownColumn): string | undefined {
  const unit = unitOf(column);
  return [`(${unit})`, `[${unit}]`, `/${unit}`].some((end) => column.name.endsWith(end)) ? undefined : unit;
}

export function labelOf(column: ShownColumn): string {
  const unit = unitBesideName(column);
  return unit === undefined ? column.name : `${column.name} (${unit})`;
}

/** A cell is never made a number, so it keeps every digit. A time is easier to read without its T and Z. */
export function shownText(cell: string, { dataType }: ShownColumn): string {
  return dataType === "TIMESTAMP" ? cell.replace("T", " ").replace("Z", "") : cell;
}
