import type { Fault } from "../../table/errors.ts";
import { lineStartFrom } from "../formats/delimited/line-start.ts";
import type { InputFile, Position } from "../formats/format.ts";
import type { Range } from "../values/table-reader.ts";
import type { RangeResult } from "./read-range.ts";
import type { TaskPool } from "./tasks.ts";

/** A range's result, with the number to add to its lines. */
export interface PlacedResult extends RangeResult {
  lineShift: number;
}

const LEAST_RANGE_BYTES = 2 << 20;
const MOST_RANGE_BYTES = 48 << 20;
/** The last range of a file that is still being written is read after that, so it should be short. */
const MOST_AWAITED_RANGE_BYTES = 16 << 20;

/** A range may read this far past its stop, to end its last row. */
const OVERRUN_BYTES = 4 << 20;

/** Where to cut text into ranges of equal size, the same number for each thread. */
function cutsOf(file: InputFile, start: Position, threads: number, mostBytes: number): number[] {
  const bytes = file.size - start.offset;
  const even = threads * Math.ceil(bytes / threads / mostBytes);
  const count = threads > 1 ? Math.min(even, Math.floor(bytes / LEAST_RANGE_BYTES)) : 1;
  return Array.from({ length: count - 1 }, (_, at) => start.offset + Math.floor((bytes * (at + 1)) / count));
}

/** The ranges of a table, each as soon as its bytes are there. All but the first count their lines from 0. */
export async function* rangesOf(
  file: InputFile | undefined,
  first: Position,
  { threads, untilWritten }: TaskPool,
): AsyncGenerator<Range> {
  const mostBytes = untilWritten ? MOST_AWAITED_RANGE_BYTES : MOST_RANGE_BYTES;
  let start = first;
  for (const cut of file ? cutsOf(file, first, threads, mostBytes) : []) {
    await untilWritten?.(cut + OVERRUN_BYTES);
    const offset = file && lineStartFrom(file, cut);
    if (offset === undefined) continue;
    yield { start, stop: { line: Number.MAX_SAFE_INTEGER, offset } };
    start = { line: 0, offset };
  }
  await untilWritten?.(Number.POSITIVE_INFINITY);
  yield { start };
}

function shifted<Located extends Pick<Fault, "line">>(located: Located, lineShift: number): Located {
  return located.line === undefined ? located : { ...located, line: located.line + lineShift };
}

function place(result: RangeResult, lineShift: number): PlacedResult {
  const { summary, fault, badRows, findings } = result;
  return {
    lineShift,
    ...result,
    summary: summary && {
      ...summary,
      end: shifted(summary.end, lineShift),
      rest: summary.rest && shifted(summary.rest, lineShift),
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
  coming: AsyncGenerator<Range>,
  concurrency: number,
  read: (range: Range) => Promise<RangeResult>,
): Promise<{ results: PlacedResult[]; wasCut: boolean }> {
  const ranges: Range[] = [];
  const guessed: RangeResult[] = [];
  let hasEnded = false;
  const readNext = async (): Promise<void> => {
    for (let next = await coming.next(); !next.done; next = await coming.next()) {
      const at = ranges.push(next.value) - 1;
      if (hasEnded) continue;
      try {
        guessed[at] = await read(next.value);
      } finally {
        hasEnded ||= !guessed[at]?.summary || guessed[at].summary?.rest !== undefined;
      }
    }
  };
  // Every task must have stopped before an error goes up, or it would write files after they were cleared away.
  for (const outcome of await Promise.allSettled(Array.from({ length: concurrency }, readNext)))
    if (outcome.status === "rejected") throw outcome.reason;

  const results = [place(guessed[0], 0)];
  for (let at = 1; at < ranges.length; at++) {
    const { summary } = results[results.length - 1];
    if (!summary || summary.rest) break;
    const { stop } = ranges[at];
    if (guessed[at] && ranges[at].start.offset === summary.end.offset)
      results.push(place(guessed[at], summary.end.line));
    else if (!stop || summary.end.offset < stop.offset)
      results.push(place(await read({ start: summary.end, stop }), 0));
  }
  return { results, wasCut: ranges.length > 1 };
}
