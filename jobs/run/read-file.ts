import { quote, UserError } from "../../table/errors.ts";
import type { Part, TypedPart } from "../formats/format.ts";
import { locate } from "../input/locate.ts";
import { type Input, openInput, partPath, prepareInputs } from "../input/prepare.ts";
import type { JobRequest, JobResult } from "../job.ts";
import { pipelineOf } from "../steps/load.ts";
import { JobContext } from "./context.ts";
import { readCellPart, readTypedPart } from "./read-part.ts";
import type { CellPart } from "./read-table.ts";
import { type TaskPool, THIS_THREAD } from "./tasks.ts";

type FilledPart = CellPart | TypedPart;

function nameOf(part: FilledPart): string | undefined {
  return part.kind === "typed" ? part.name : part.grid.name;
}

function chosenParts(parts: readonly Part[], wanted: readonly string[] | undefined): readonly Part[] {
  if (!wanted || parts.every(({ name }) => name === undefined)) return parts;
  return wanted.map((name) => {
    const part =
      parts.find((own) => own.name === name) ?? parts.find((own) => own.name?.toLowerCase() === name.toLowerCase());
    if (part) return part;
    const known = parts.map((own) => quote(own.name ?? "")).join(", ");
    throw new UserError({
      problem: `There is no sheet or group ${quote(name)}`,
      fix: `The file has ${known}. Correct read.parts.`,
    });
  });
}

/** The parts that hold a table, each with the layout of its first. */
async function filledParts(job: JobContext, input: Input, parts: readonly Part[]): Promise<FilledPart[]> {
  const { read = {} } = job.request.recipe;
  const filled: FilledPart[] = [];
  for (const part of chosenParts(parts, read.parts)) {
    if (part.kind === "typed") {
      filled.push(part);
      continue;
    }
    const source = job.pool === THIS_THREAD ? { input, grid: part } : { input };
    const layout = await locate({ part: partPath(input.part, part.name) }, () =>
      job.pool.tasks.findLayout(source, { line: 1, offset: 0 }, read, false),
    );
    if ("start" in layout) filled.push({ kind: "cells", grid: part, source, layout });
  }
  return read.parts ? filled : withoutNoteSheets(job, filled);
}

/** A sheet of one filled cell, beside sheets that hold data, is a note and no table. */
function withoutNoteSheets(job: JobContext, parts: FilledPart[]): FilledPart[] {
  const noteOf = (part: FilledPart): string | undefined => {
    if (part.kind !== "cells" || part.layout.looks.length > 0 || part.layout.pairs.length > 0) return undefined;
    const names = part.layout.names.filter((name) => name !== "");
    return names.length === 1 ? names[0] : undefined;
  };
  const tables = parts.filter((part) => noteOf(part) === undefined);
  if (tables.length === 0) return parts;
  for (const part of parts) {
    const note = noteOf(part);
    if (note !== undefined)
      job.result.findings.push({
        message: `The sheet ${quote(nameOf(part) ?? "")} holds only a note: ${JSON.stringify(note)}.`,
      });
  }
  return tables;
}

/** Adds an input's tables to the job's result. Returns how many of its parts held any. */
async function readInput(job: JobContext, input: Input): Promise<number> {
  const opened = await openInput(input);
  try {
    const parts = await filledParts(job, input, opened.parts);
    for (const part of parts) {
      const path = partPath(input.part, nameOf(part));
      const name = { part: path, suffix: parts.length > 1 ? path : input.part };
      await locate({ part: path }, () =>
        part.kind === "typed" ? readTypedPart(job, part, name) : readCellPart(job, part, name),
      );
    }
    job.result.findings.unshift(...input.findings, ...opened.findings);
    return parts.length;
  } finally {
    await opened.close();
  }
}

/** The job: a file and a recipe in, tables and findings out. The caller may have prepared the inputs already. */
export async function readFile(
  request: JobRequest,
  prepared?: Input[],
  pool: TaskPool = THIS_THREAD,
): Promise<JobResult> {
  const job = new JobContext(request, pool, await pipelineOf(request.recipe));
  try {
    let partCount = 0;
    for (const input of prepared ?? (await prepareInputs(request, false))) partCount += await readInput(job, input);
    if (partCount === 0 && !request.file.growing)
      throw new UserError({ problem: "The file holds no table", fix: "Check that it was saved or copied completely." });
    await job.removeSegmentsExcept(job.result.tables);
    return job.result;
  } catch (error) {
    await job.removeSegmentsExcept([]);
    throw error;
  }
}
