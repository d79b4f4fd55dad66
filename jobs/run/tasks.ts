import type { SegmentFile } from "../../table/stored.ts";
import type { GridPart, Position } from "../formats/format.ts";
import { FORMATS } from "../formats/list.ts";
import { loadCharset } from "../input/charset.ts";
import { type Input, prepareInput } from "../input/prepare.ts";
import { type Footer, findLayout, type Layout } from "../layout/layout.ts";
import type { ReadOptions } from "../options.ts";
import { findRepeats } from "../output/repeats.ts";
import type { Plan, Rules } from "../values/plan.ts";
import { probePlan } from "../values/probe.ts";
import { gridSource, type RowSource, textSource } from "../values/source.ts";
import {
  type HeldRequest,
  type PieceResult,
  type RangeRequest,
  type RangeResult,
  readHeld,
  readRange,
} from "./read-piece.ts";

/** The rows of an input that has lines. Its format holds nothing open between cursors. */
async function sourceOf({ file, format, codePage }: Input): Promise<RowSource> {
  if (format === undefined) return textSource(file, await loadCharset(codePage));
  const { parts } = await (await FORMATS[format].load())(file);
  return gridSource(parts[0] as GridPart);
}

/** The heavy parts of a job. They take and give plain data, so each can run in any thread, and none waits for another. */
export const TASKS = {
  prepareInput,
  findRepeats,

  async findLayout(
    input: Input,
    from: Position,
    options: ReadOptions,
    isBelowTable: boolean,
  ): Promise<Layout | Footer> {
    return findLayout(await sourceOf(input), from, options, isBelowTable);
  },

  async probePlan(input: Input, layout: Layout, rules: Rules): Promise<Plan> {
    return probePlan(await sourceOf(input), layout, rules);
  },

  async readRange(input: Input, request: RangeRequest): Promise<RangeResult> {
    return readRange(await sourceOf(input), request);
  },

  async readHeld(input: Input, request: HeldRequest): Promise<PieceResult> {
    return readHeld(await sourceOf(input), request);
  },

  async addRowNumbers(directory: string, segment: SegmentFile, column: string): Promise<SegmentFile> {
    return (await import("../../storage/segments/row-numbers.ts")).addRowNumbers(directory, segment, column);
  },
};

export type Tasks = typeof TASKS;
