import type { Column, Properties } from "../table/schema.ts";
import { printAligned } from "./aligned.ts";
import { print } from "./output.ts";

/** A stored time to the second, for lists. */
export function shortTime(isoTime: string): string {
  return `${isoTime.slice(0, 10)} ${isoTime.slice(11, 19)}`;
}

export function printColumns(columns: readonly Column[]): void {
  const rows = columns.map(({ name, dataType, columnType, properties: { unit, ...others } }) => [
    name,
    dataType,
    columnType === "NORMAL" ? "" : columnType,
    unit ?? "",
    Object.entries(others)
      .map(([key, value]) => `${key}: ${value}`)
      .join(", "),
  ]);
  const headings = ["COLUMN", "TYPE", "ROLE", "UNIT", "PROPERTIES"];
  const isUsed = headings.map((_, at) => rows.some((row) => row[at] !== ""));
  const used = (cells: string[]): string[] => cells.filter((_, at) => isUsed[at]);
  printAligned(used(headings), rows.map(used));
}

/** Prints an empty line and the properties, if there are any. */
export function printProperties(properties: Properties): void {
  const entries = Object.entries(properties);
  if (entries.length === 0) return;
  print("");
  printAligned(["PROPERTY", "VALUE"], entries);
}
