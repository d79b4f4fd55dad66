import { rowNumberBounds } from "../../storage/rows/index-watch.ts";
import { type Column, checkColumns, checkRowCount, GENERATED } from "../../table/schema.ts";
import type { Segment, SegmentFile } from "../../table/stored.ts";
import type { JobTable } from "../job.ts";
import type { Shape } from "./shape.ts";
import { indexCandidates, rowNumberName, type WrittenRange } from "./write-range.ts";

export type Assembled = Required<Pick<JobTable, "columns" | "rowCount" | "segments" | "data">>;

/** Whether a column rises strictly through all the ranges. */
export function risesThroughout(ranges: readonly WrittenRange[], position: number): boolean {
  const bounds = ranges.filter(({ rowCount }) => rowCount > 0).map(({ indexes }) => indexes[position]);
  return bounds.every((own, at) => own?.sorted && (at === 0 || BigInt(own.min) > BigInt(bounds[at - 1].max)));
}

function columnsOf(ranges: readonly WrittenRange[], index: number | undefined, isAppending: boolean): Column[] {
  const [{ schema }] = ranges;
  const columns = schema.map(({ name, dataType, properties, nullable }, position): Column => {
    const mayBeNull = nullable ?? (isAppending || ranges.some(({ hasNulls }) => hasNulls[position]));
    return { name, dataType, columnType: position === index ? "INDEX" : mayBeNull ? "NULLABLE" : "NORMAL", properties };
  });
  if (index === undefined)
    return [
      { name: rowNumberName(schema), dataType: "INT64", columnType: "INDEX", properties: { ...GENERATED } },
      ...columns,
    ];
  // The store renumbers a generated integer INDEX when it appends, which must not happen to a step's own numbers.
  const { generated: _, ...properties } = columns[index].properties;
  return columns[index].dataType === "TIMESTAMP" ? columns : columns.with(index, { ...columns[index], properties });
}

/** Chooses the INDEX, and makes one table of a file's ranges. */
export async function assemble(
  ranges: readonly WrittenRange[],
  shape: Shape,
  isAppending: boolean,
  addRowNumbers: (segment: SegmentFile, column: string) => Promise<SegmentFile>,
): Promise<Assembled> {
  const candidates = indexCandidates(ranges[0].schema, shape);
  const index =
    shape.index === undefined ? candidates.find((position) => risesThroughout(ranges, position)) : candidates[0];
  const columns = columnsOf(ranges, index, isAppending);
  const rowCount = ranges.reduce((sum, range) => sum + range.rowCount, 0);
  checkColumns(columns);
  checkRowCount(rowCount);
  const segments: Segment[] = [];
  for (const { segment, isNumbered, indexes } of ranges) {
    if (!segment) continue;
    const file = index === undefined && !isNumbered ? await addRowNumbers(segment, columns[0].name) : segment;
    segments.push({ index: index === undefined ? rowNumberBounds(file.rowCount) : indexes[index], ...file });
  }
  const data = ranges.flatMap((range) => range.data);
  return {
    columns,
    rowCount,
    segments,
    data: index === undefined ? data.map((row, at) => [String(at), ...row]) : data,
  };
}
