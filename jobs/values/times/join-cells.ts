import { Cell, type Row } from "../../formats/row.ts";
import type { CellReader } from "../cell-reader.ts";

/** A copy of the row in which the cells at `positions` stand together in the first of them, as `read.timestamp` asks. */
export function joinCells(row: Row, positions: readonly number[], cells: CellReader): Row {
  const parts = positions.map((position) => (cells.isEmpty(row, position) ? "" : cells.text(row, position).trim()));
  // A date with no time of day must not pass for midnight.
  const text =
    parts.includes("") && parts.some((part) => part !== "")
      ? parts.map((part) => part || "?").join(" ")
      : parts.join(" ").trim();
  const joined = row.copy(Buffer.byteLength(text));
  const start = joined.bytes.length - 1 - Buffer.byteLength(text);
  const end = start + joined.bytes.write(text, start);
  for (const position of positions) joined.set(position, Cell.EMPTY, 0, 0);
  joined.set(positions[0], text === "" ? Cell.EMPTY : Cell.TEXT, start, end);
  return joined;
}
