import { readNumber } from "../../table/read-number.ts";
import { Take } from "./column-table.ts";
import { Look, type SampleRow } from "./layout/sample.ts";
import type { RowWriter } from "./row-writer.ts";

function summaryOf(given: number, above: Float64Array): "sum" | "mean" | undefined {
  // A value that the column has already proves nothing: all its others may be zero, or the same.
  if (above.includes(given)) return undefined;
  const sum = above.reduce((total, number) => total + number, 0);
  const isNear = (value: number): boolean => value !== 0 && Math.abs(value - given) <= Math.abs(value) * 1e-9;
  if (isNear(sum)) return "sum";
  return above.length > 4 && isNear(sum / above.length) ? "mean" : undefined;
}

/** Whether the row holds the sums or means of the rows in the writer's batch, as a total with no clear label does. */
export function summarizes(sample: SampleRow, { builder, columns }: RowWriter): boolean {
  if (builder.rowCount < 2) return false;
  const isLabel = (position: number): boolean => position === sample.first && sample.looks[position] === Look.WORD;
  const positions = [...sample.cells.keys()].filter((position) => sample.cells[position] !== "" && !isLabel(position));
  const summaries = positions.map((position) => {
    if (sample.looks[position] !== Look.NUMBER || columns.takes[position] !== Take.NUMBER) return undefined;
    const from = position * builder.capacity;
    const above = builder.numbers
      .subarray(from, from + builder.rowCount)
      .filter((_, row) => !builder.nulls[from + row]);
    const given = readNumber(sample.cells[position], columns.marks[position] === 46 ? "." : ",")?.plain;
    return summaryOf(Number(given), above);
  });
  // One column may hold a ratio, but then several others must agree.
  const found = summaries.filter(Boolean).length;
  return summaries.every((summary) => summary === "sum") || (found > 1 && found * 2 > summaries.length);
}
