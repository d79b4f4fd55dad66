import type { Fault } from "../table/errors.ts";
import { lineStarts } from "./formats/delimited/line-starts.ts";
import type { InputFile, Position } from "./formats/format.ts";
import type { Range } from "./normalize/table-reader.ts";
import type { RangeResult } from "./read-piece.ts";

/** A range's result, with the number to add to its lines. */
export interface PlacedResult extends RangeResult {
  lineShift: number;
}

const LEAST_RANGE_BYTES = 2 << 20;
const MOST_RANGE_BYTES = 48 << 20;

/** Cuts text into ranges of equal size, as many for each thread. All but the first count their lines from 0. */
export function splitText(file: InputFile, start: Position, threads: number): Range[] {
  const bytes = file.size - start.offset;
  const even = threads * Math.ceil(bytes / threads / MOST_RANGE_BYTES);
  const count = Math.min(even, Math.floor(bytes / LEAST_RANGE_BYTES));
  if (count < 2) return [{ start }];
  const cuts = Array.from({ length: count - 1 }, (_, at) => start.offset + Math.floor((bytes * (at + 1)) / count));
  const starts = [start, ...lineStarts(file, cuts).map((offset) => ({ line: 0, offset }))];
  return starts.map((own, at) => ({
    start: own,
    stop: starts[at + 1] && { line: Number.MAX_SAFE_INTEGER, offset: starts[at + 1].offset },
  }));
}

function shifted<Located extends Pick<Fault, "line">>(located: Located, lineShift: number): Located {
  return located.line === undefined ? located : { ...located, line: located.line + lineShift };
}

function place(result: RangeResult, lineShift: number): PlacedResult {
  const { reading, fault, badRows, findings } = result;
  return {
    ...result,
    lineShift,
    reading: reading && {
      ...reading,
      end: shifted(reading.end, lineShift),
      rest: reading.rest && shifted(reading.rest, lineShift),
    },
    fault: fault && shifted(fault, lineShift),
    badRows: badRows.map((badRow) => shifted(badRow, lineShift)),
    findings: findings.map((finding) => shifted(finding, lineShift)),
  };
}

/**
 * Reads ranges side by side. A guessed start may lie within a quoted cell, so a range counts only if the one before
 * ended where it started; otherwise it is read again from there.
 */
export async function readRanges(
  ranges: readonly Range[],
  lanes: number,
  read: (range: Range) => Promise<RangeResult>,
  onProgress?: (share: number) => void,
): Promise<PlacedResult[]> {
  const guessed: RangeResult[] = [];
  let next = 0;
  let done = 0;
  const lane = async (): Promise<void> => {
    while (next < ranges.length) {
      const at = next++;
      try {
        guessed[at] = await read(ranges[at]);
        onProgress?.(++done / ranges.length);
      } finally {
        if (!guessed[at]?.reading || guessed[at].reading?.rest) next = ranges.length;
      }
    }
  };
  // Every lane must have stopped before an error goes up, or it would write files after they were cleared away.
  for (const outcome of await Promise.allSettled(Array.from({ length: lanes }, lane)))
    if (outcome.status === "rejected") throw outcome.reason;

  const results = [place(guessed[0], 0)];
  for (let at = 1; at < ranges.length; at++) {
    const { reading } = results[results.length - 1];
    if (!reading || reading.rest) break;
    const { stop } = ranges[at];
    if (guessed[at] && ranges[at].start.offset === reading.end.offset)
      results.push(place(guessed[at], reading.end.line));
    else if (!stop || reading.end.offset < stop.offset)
      results.push(place(await read({ start: reading.end, stop }), 0));
  }
  return results;
}
