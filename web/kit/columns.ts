import type { SqlResult } from "../../api/page/types.ts";
import { type RowColumn, unitOf as unitOfColumn } from "../../table/query.ts";

/** A table's column, or a query result's, of which less is known. */
export type ShownColumn = Pick<RowColumn, "name"> & Partial<RowColumn>;

export function unitOf(column: ShownColumn): string | undefined {
  return unitOfColumn({ dataType: "STRING", ...column });
}

export function selectedColumns({ frame, dataTypes, units }: SqlResult): RowColumn[] {
  return frame.columns.map((name, at) => {
    const [dataType, unit] = [dataTypes[at], units[at]];
    return dataType === "TIMESTAMP"
      ? { name, dataType, timeZone: unit }
      : { name, dataType, properties: { unit: unit ?? "" } };
  });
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
