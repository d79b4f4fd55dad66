import { readNumber } from "../../table/read-number.ts";
import { Look, type SampleRow } from "../layout/sample.ts";
import { Take } from "./rows/column-table.ts";
import type { RowWriter } from "./rows/row-writer.ts";

function summaryOf(given: number, above: readonly number[]): "sum" | "mean" | undefined {
  // A value that the column has already proves nothing: all its others may be zero, or the same.
  if (above.includes(given)) return undefined;
  const sum = above.reduce((total, number) => total + number, 0);
  const isNear = (value: number): boolean => value !== 0 && Math.abs(value - given) <= Math.abs(value) * 1e-9;
  if (isNear(sum)) return "sum";
  return above.length > 4 && isNear(sum / above.length) ? "mean" : undefined;
}

/** The number in `cell`, and then its column's so far. Those like `1,234` are still text, but add up all the same. */
function numbersAt(position: number, cell: string, { builder, columns }: RowWriter): number[] {
  const mark = columns.takes[position] === Take.NUMBER && columns.marks[position] !== 46 ? "," : ".";
  const parse = (text: string): number => Number(readNumber(text, mark)?.plain);
  const { numbers, spans, nulls, text, capacity, rowCount } = builder;
  const slots = Array.from({ length: rowCount }, (_, row) => position * capacity + row).filter((slot) => !nulls[slot]);
  const numberIn = (slot: number): number =>
    columns.takes[position] === Take.NUMBER
      ? numbers[slot]
      : parse(text.toString("latin1", spans[slot * 2], spans[slot * 2 + 1]));
  return [parse(cell), ...slots.map(numberIn)];
}

/** Whether the row holds the sums or means of the rows in the writer's batch, as a total with no clear label does. */
export function summarizes(sample: SampleRow, writer: RowWriter): boolean {
  if (writer.builder.rowCount < 2) return false;
  const isLabel = (position: number): boolean => position === sample.first && sample.looks[position] === Look.WORD;
  const positions = [...sample.cells.keys()].filter((position) => sample.cells[position] !== "" && !isLabel(position));
  const summaries = positions.map((position) => {
    const take = writer.columns.takes[position];
    if (sample.looks[position] !== Look.NUMBER || (take !== Take.NUMBER && take !== Take.EXAMINED_TEXT))
      return undefined;
    const [given, ...above] = numbersAt(position, sample.cells[position], writer);
    return summaryOf(given, above);
  });
  // One column may hold a ratio, but then several others must agree.
  const found = summaries.filter(Boolean).length;
  return summaries.every((summary) => summary === "sum") || (found > 1 && found * 2 > summaries.length);
}
