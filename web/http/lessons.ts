import type { Excerpt, Run, Trial } from "../../api/page/types.ts";
import type { LineRange } from "../../table/line-ranges.ts";
import { post, send } from "./client.ts";

const LESSONS = "/api/v1/lessons";

/** As in a routine's `read`. */
export type ReadOptions = Trial["taught"];

// A preview is asked for this file alone, because only then does it count the file's own earlier lessons too.
export function tryOptions(run: string, options: ReadOptions, rows: number, signal: AbortSignal): Promise<Trial> {
  return post(`${LESSONS}/preview`, { run, options, only: true, rows }, signal);
}

export function readExcerpt(
  wanted: { run: string; options: ReadOptions; part?: string; ranges: LineRange[] },
  signal: AbortSignal,
): Promise<Excerpt> {
  return post(`${LESSONS}/lines`, { ...wanted, only: true }, signal);
}

/** Returns the runs that read files again. */
export async function teach(run: string, options: ReadOptions, only: boolean, signal: AbortSignal): Promise<Run[]> {
  return (await post<{ runs: Run[] }>(LESSONS, { run, options, only }, signal)).runs;
}

export async function forgetLesson(id: number, signal: AbortSignal): Promise<Run[]> {
  return (await (await send("DELETE", `${LESSONS}/${id}`, undefined, signal)).json()).runs;
}
