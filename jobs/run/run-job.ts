import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { codeOf } from "../../runtime/system-error.ts";
import { type Fault, quote, UserError } from "../../table/errors.ts";
import { NOT_UTF8 } from "../formats/delimited/text-cursor.ts";
import type { GridPart, Part, TypedPart } from "../formats/format.ts";
import { FORMATS, type FormatName } from "../formats/list.ts";
import type { Input, InputRequest } from "../input/prepare.ts";
import type { JobRequest, JobResult } from "../job.ts";
import { findLayout } from "../layout/layout.ts";
import { pipelineOf } from "../steps/load.ts";
import { probePlan } from "../values/probe.ts";
import { gridSource } from "../values/source.ts";
import { type Crew, JobRun } from "./job-run.ts";
import { type CellPart, readCellPart, readTypedPart } from "./read-part.ts";
import type { Cells } from "./read-pass.ts";
import { readHeld, readRange } from "./read-piece.ts";

/** Adds a place to the faults that lack it. */
export async function locate<Result>(
  place: Pick<Fault, "file" | "part">,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError({
      ...place,
      ...error.fault,
      others: error.fault.others?.map((other) => ({ ...place, ...other })),
    });
  }
}

async function readParts(run: JobRun, parts: readonly (CellPart | TypedPart | undefined)[]): Promise<void> {
  const filled = parts.filter((part) => part !== undefined);
  if (filled.length === 0 && !run.request.file.growing) {
    throw new UserError({ problem: "The file holds no table", fix: "Check that it was saved or copied completely." });
  }
  for (const part of filled) {
    const isOneOfSeveral = filled.length > 1;
    await locate({ part: part.name }, () =>
      part.kind === "typed" ? readTypedPart(run, part, isOneOfSeveral) : readCellPart(run, part, isOneOfSeveral),
    );
  }
}

async function readLines(run: JobRun, input: Input): Promise<void> {
  const { tasks } = run.crew;
  const cells: Cells = {
    file: input.file,
    findLayout: (from, options, isBelowTable) => tasks.findLayout(input, from, options, isBelowTable),
    probePlan: (layout, rules) => tasks.probePlan(input, layout, rules),
    readRange: (request) => tasks.readRange(input, request),
    readHeld: (request) => tasks.readHeld(input, request),
  };
  const layout = await cells.findLayout({ line: 1, offset: input.start }, run.request.recipe.read ?? {}, false);
  await readParts(run, ["start" in layout ? { kind: "cells", cells, layout, encoding: input.encoding } : undefined]);
}

async function cellPartOf(run: JobRun, part: GridPart): Promise<CellPart | undefined> {
  const source = gridSource(part);
  const cells: Cells = {
    findLayout: (from, options, isBelowTable) => findLayout(source, from, options, isBelowTable),
    probePlan: (layout, rules) => probePlan(source, layout, rules),
    readRange: (request) => readRange(source, request),
    readHeld: (request) => readHeld(source, request),
  };
  const layout = await cells.findLayout({ line: 1, offset: 0 }, run.request.recipe.read ?? {}, false);
  // A format may learn its properties as it reads, so the part is kept and not copied.
  return "start" in layout ? Object.assign(Object.create(part), { kind: "cells", cells, layout }) : undefined;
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

/** A sheet of one filled cell, beside sheets that hold data, is a note and no table. */
function withoutNoteSheets<Each extends CellPart | TypedPart | undefined>(
  run: JobRun,
  parts: readonly Each[],
): readonly Each[] {
  const noteOf = (part: Each): string | undefined => {
    if (part?.kind !== "cells" || part.layout.looks.length > 0 || part.layout.pairs.length > 0) return undefined;
    const names = part.layout.names.filter((name) => name !== "");
    return names.length === 1 ? names[0] : undefined;
  };
  const tables = parts.filter((part) => part !== undefined && noteOf(part) === undefined);
  if (tables.length === 0 || run.request.recipe.read?.parts) return parts;
  for (const part of parts) {
    const note = noteOf(part);
    if (note !== undefined)
      run.result.findings.push({
        message: `The sheet ${quote(part?.name ?? "")} holds only a note: ${JSON.stringify(note)}.`,
      });
  }
  return tables;
}

async function readFormat(run: JobRun, input: Input, format: FormatName): Promise<void> {
  const opened = await (await FORMATS[format].load())(input.file);
  try {
    const parts: (CellPart | TypedPart | undefined)[] = [];
    for (const part of chosenParts(opened.parts, run.request.recipe.read?.parts)) {
      parts.push(part.kind === "typed" ? part : await locate({ part: part.name }, () => cellPartOf(run, part)));
    }
    await readParts(run, withoutNoteSheets(run, parts));
    run.result.findings.unshift(...opened.findings);
  } finally {
    await opened.close();
  }
}

/** Reads a prepared file. Only one that has lines hands its tasks to the crew; the others work in the calling thread. */
export async function readInput(request: JobRequest, input: Input, crew: Crew): Promise<JobResult> {
  const run = new JobRun(request, crew, await pipelineOf(request.recipe));
  let kept: JobResult["tables"] = [];
  try {
    await (input.format && !input.hasLines ? readFormat(run, input, input.format) : readLines(run, input));
    run.result.findings.unshift(...input.findings);
    kept = run.result.tables;
    return run.result;
  } finally {
    await run.removeSegments(kept);
  }
}

export function inputRequestOf({ file, recipe, scratchDirectory }: JobRequest): InputRequest {
  return { path: file.path, growing: file.growing ?? false, scratchDirectory, encoding: recipe.read?.encoding };
}

/** The job: a file and a recipe in, tables and findings out. `read` is `readInput`, wherever that is to run. */
export async function runJob(
  request: JobRequest,
  crew: Crew,
  read: (input: Input) => Promise<JobResult>,
): Promise<JobResult> {
  const wanted = inputRequestOf(request);
  try {
    return await read(await crew.tasks.prepareInput(wanted));
  } catch (error) {
    if (codeOf(error) !== NOT_UTF8) throw error;
    return read(await crew.tasks.prepareInput({ ...wanted, isNotUtf8: true }));
  }
}

export async function removeScratch({ scratchDirectory }: JobRequest): Promise<void> {
  if (existsSync(scratchDirectory)) await rm(scratchDirectory, { recursive: true, force: true });
}
