import type { SparseColumn } from "../../storage/segments/amend.ts";
import type { WidenedColumn } from "../../storage/segments/widen.ts";
import type { SegmentFile } from "../../table/stored.ts";
import type { GridPart } from "../formats/format.ts";
import { type Input, openInput, prepareInputs } from "../input/prepare.ts";
import { surveyPart } from "../layout/survey.ts";
import { findRepeats } from "../output/repeats.ts";
import { probePlan } from "../values/probe.ts";
import { readHeld, readRange } from "./read-range.ts";

/** The cells that a task works on. An open grid cannot be sent to another thread, which opens the input itself. */
export interface GridSource {
  input: Input;
  grid?: GridPart;
}

function onGrid<Given extends unknown[], Result>(
  task: (grid: GridPart, ...given: Given) => Promise<Result>,
): (source: GridSource, ...given: Given) => Promise<Result> {
  // Only an input that has lines is sent. It has one part, and holds nothing open between its cursors.
  return async ({ input, grid }, ...given) => task(grid ?? ((await openInput(input)).parts[0] as GridPart), ...given);
}

/** The heavy parts of a job. They take and give plain data, so each can run in any thread, and none waits for another. */
export const TASKS = {
  prepareInputs,
  surveyPart: onGrid(surveyPart),
  probePlan: onGrid(probePlan),
  readRange: onGrid(readRange),
  readHeld: onGrid(readHeld),
  findRepeats,
  async addRowNumbers(directory: string, segment: SegmentFile, column: string): Promise<SegmentFile> {
    return (await import("../../storage/segments/amend.ts")).addRowNumbers(directory, segment, column);
  },
  async putTextColumns(
    directory: string,
    segment: SegmentFile,
    names: string[],
    added: SparseColumn[],
  ): Promise<SegmentFile> {
    return (await import("../../storage/segments/amend.ts")).putTextColumns(directory, segment, names, added);
  },
  async widenColumns(
    directory: string,
    segment: SegmentFile,
    name: string,
    widened: WidenedColumn[],
  ): Promise<SegmentFile> {
    return (await import("../../storage/segments/widen.ts")).widenColumns(directory, segment, name, widened);
  },
};

/** Where a job's tasks run. */
export interface TaskPool {
  tasks: typeof TASKS;
  /** How many can work on one file at once. */
  threads: number;
  onProgress?: (fraction: number) => void;
  /** For a file that is still being uploaded or unpacked: resolves once the bytes before `offset` can be read. */
  untilWritten?: (offset: number) => Promise<void>;
}

export const THIS_THREAD: TaskPool = { tasks: TASKS, threads: 1 };
