// Whether cells that were just put into a batch are surely a row of data. The fast path and the general reader both
// ask this, and leave any other line to the layout's sieve.
import type { Layout } from "../../layout/layout.ts";
import { isValue, Look } from "../../layout/line.ts";
import type { Evidence } from "../evidence.ts";
import { count } from "../tally.ts";
import type { BatchBuilder } from "./batch-builder.ts";
import * as masks from "./batch-builder.ts";
import { type ColumnTable, Take } from "./column-table.ts";

// V8 folds a module's own constants into the code, but looks imports up at each use.
const { EMPTY, ODD } = masks;
const { TEXT } = Take;

/** A table while its rows are written. */
interface Rows {
  layout: Layout;
  columns: ColumnTable;
  builder: BatchBuilder;
  evidence: Evidence;
}

/** Whether a line of text ends before the columns that the others fill. */
export function isShort({ layout, columns }: Rows, cellCount: number): boolean {
  return cellCount < layout.usualCount && cellCount < columns.width && layout.dialect !== undefined;
}

/** How many of a row's cells are filled, or 0 if any may be unlike those above it. */
function flawlessCells({ layout, columns, builder }: Rows, row: number): number {
  const { nulls, capacity } = builder;
  const { keyPosition, looks } = layout;
  const { takes, width } = columns;
  if (keyPosition !== 0 || (looks[0] !== Look.WORD && takes[0] >= TEXT)) return 0;
  let filled = 0;
  for (let position = 0, slot = row; position < width; position++, slot += capacity) {
    // Text in a column of values may not have been examined.
    const mayBeWord = nulls[slot] === 0 && takes[position] >= TEXT && isValue(looks[position]);
    if (nulls[slot] === ODD || mayBeWord) return 0;
    if (nulls[slot] !== EMPTY) filled++;
  }
  return filled;
}

/** With no values to miss, a header or a comment among the rows shows only by the text of its first filled cell. */
function startsAsRow({ columns, builder }: Rows, row: number): boolean {
  const { nulls, spans, text, capacity } = builder;
  for (let position = 0, slot = row; position < columns.width; position++, slot += capacity) {
    if (nulls[slot] === ODD) return !columns.mayBeLabel(text, spans[slot * 2], spans[slot * 2 + 1]);
    if (nulls[slot] === 0)
      return columns.takes[position] < TEXT || !columns.mayBeLabel(text, spans[slot * 2], spans[slot * 2 + 1]);
  }
  return false;
}

/** Whether `acceptsRow` would take each row of the batch that has all its cells and follows no blank line. */
export function acceptsFullRows({ layout, columns, builder }: Rows): boolean {
  const { hasNulls } = builder;
  if (layout.keyPosition >= 0 && hasNulls[layout.keyPosition] === 1) return false;
  return columns.holdsValues.some((holds, position) => holds === 1 && hasNulls[position] === 0);
}

/**
 * `valueCount` counts the filled cells in columns of values. A short row that it accepts is tallied, so the caller
 * must keep that row.
 */
export function acceptsRow(
  rows: Rows,
  row: number,
  cellCount: number,
  valueCount: number,
  afterBlank = false,
): boolean {
  const { columns, builder } = rows;
  const { keyPosition, headerKeys } = rows.layout;
  if (keyPosition >= 0 && builder.nulls[keyPosition * builder.capacity + row] === EMPTY) return false;
  const lacksCells = isShort(rows, cellCount);
  if (!lacksCells && !afterBlank) {
    if (!columns.hasValueColumns) return startsAsRow(rows, row);
    // A step of a test may have a verdict and no value.
    return valueCount > 0 || (flawlessCells(rows, row) > 1 && startsAsRow(rows, row));
  }
  // Such a line may be a note, or begin another table, so more is asked of it.
  if (valueCount === 0 || flawlessCells(rows, row) === 0) return false;
  if (lacksCells && (afterBlank || headerKeys.length === 0)) return false;
  if (lacksCells) count(rows.evidence.shortRows, builder.lines[row]);
  return true;
}
