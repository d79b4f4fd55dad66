import { quote, UserError } from "../../table/errors.ts";
import type { Part, TypedPart } from "../formats/format.ts";
import { locate } from "../input/locate.ts";
import { type Input, openInput, partPath, prepareInputs } from "../input/prepare.ts";
import type { JobRequest, JobResult } from "../job.ts";
import { isValue } from "../layout/line.ts";
import { MAX_TESTED_UNITS } from "../limits.ts";
import { pipelineOf } from "../steps/load.ts";
import { PartChoice } from "./choose-parts.ts";
import { JobContext } from "./context.ts";
import { readCellPart, readTypedPart, type SurveyedPart } from "./read-part.ts";
import { firstSurvey } from "./survey-part.ts";
import { type TaskPool, THIS_THREAD } from "./tasks.ts";

type FilledPart = SurveyedPart | TypedPart;

function nameOf(part: FilledPart): string | undefined {
  return part.kind === "typed" ? part.name : part.grid.name;
}

/** The parts that hold a table, each with what is known of its layout. */
async function filledParts(job: JobContext, input: Input, parts: readonly Part[]): Promise<FilledPart[]> {
  const { read = {} } = job.request.recipe;
  const filled: FilledPart[] = [];
  for (const part of parts) {
    if (part.kind === "typed") {
      filled.push(part);
      continue;
    }
    const source = job.pool === THIS_THREAD ? { input, grid: part } : { input };
    const path = partPath(input.part, part.name);
    const survey = await locate({ part: path }, () => firstSurvey(job.forPart(path), source, part));
    if (survey.layouts.length > 0) filled.push({ kind: "cells", grid: part, source, survey });
  }
  return read.parts ? filled : withoutNoteSheets(job, filled);
}

/** A sheet of one filled cell, beside sheets that hold data, is a note and no table. */
function withoutNoteSheets(job: JobContext, parts: FilledPart[]): FilledPart[] {
  const noteOf = (part: FilledPart): string | undefined => {
    const [layout, other] = part.kind === "cells" ? part.survey.layouts : [];
    if (!layout || other || layout.looks.length > 0 || layout.pairs.length > 0) return undefined;
    const names = layout.names.filter((name) => name !== "");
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

/** Whether a part is lines of text in which no table has a column of values, as a script or a read-me is. */
function isAllWords(part: FilledPart): boolean {
  return part.kind === "cells" && part.survey.layouts.every(({ dialect, looks }) => dialect && !looks.some(isValue));
}

/** Words that do not even line up in columns are no table, and must not fail the archive that they came in. */
async function unlessProse(job: JobContext, { part }: Input, read: () => Promise<void>): Promise<boolean> {
  const undo = job.checkpoint();
  try {
    await read();
    return true;
  } catch (error) {
    if (!(error instanceof UserError) || error.fault.line === undefined) throw error;
    undo();
    const { line } = error.fault;
    job.result.findings.push({ message: `${part}: The file is words that make no table. It was left out.`, line });
    return false;
  }
}

/** Adds an input's tables to the job's result. Returns how many of its parts held any. */
async function readInput(job: JobContext, input: Input, choice: PartChoice, isAlone: boolean): Promise<number> {
  const opened = await openInput(input);
  const firstFinding = job.result.findings.length;
  try {
    const chosen = choice.of(input, opened.parts);
    const parts = await filledParts(job, input, chosen);
    let partCount = parts.length;
    for (const part of parts) {
      const path = partPath(input.part, nameOf(part));
      const name = {
        part: path,
        suffix: partPath(isAlone ? undefined : input.part, parts.length > 1 ? nameOf(part) : undefined),
      };
      const firstOfPart = job.result.findings.length;
      const read = (): Promise<void> =>
        locate({ part: path }, () =>
          part.kind === "typed" ? readTypedPart(job, part, name) : readCellPart(job.forPart(path), part, name),
        );
      if (isAlone || job.request.recipe.read?.parts || !isAllWords(part)) await read();
      else if (!(await unlessProse(job, input, read))) partCount--;
      // A doubt about one sheet's lines says nothing of the others'.
      for (const finding of name.suffix && path ? job.result.findings.slice(firstOfPart) : [])
        finding.options &&= { byPart: { [path as string]: finding.options } };
    }
    const findings = [...input.findings, ...opened.findings];
    const holdsNothing = parts.length === 0 && chosen.length === opened.parts.length && input.part !== undefined;
    if (holdsNothing && findings.length === 0) findings.push({ message: "The file holds no table." });
    const prefix = input.part === undefined ? "" : `${input.part}: `;
    job.result.findings.splice(
      firstFinding,
      0,
      ...findings.map((finding) => ({ ...finding, message: prefix + finding.message })),
    );
    if (opened.units && parts.length > 0)
      job.result.units = (job.result.units ?? []).concat(opened.units).slice(0, MAX_TESTED_UNITS);
    return partCount;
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
    const inputs = prepared ?? (await prepareInputs(request, false));
    const choice = new PartChoice(request.recipe.read?.parts);
    const isAlone = inputs.filter(({ format }) => format !== undefined).length === 1;
    for (const input of inputs) partCount += await readInput(job, input, choice, isAlone);
    choice.refuseMissing();
    if (partCount === 0 && !request.file.growing) {
      const reasons = job.result.findings
        .slice(0, 3)
        .map(({ message }) => `${message}\n`)
        .join("");
      throw new UserError({
        problem: "The file holds no table",
        fix: `${reasons}Check that it was saved or copied completely.`,
      });
    }
    await job.removeSegmentsExcept(job.result.tables);
    return job.result;
  } catch (error) {
    await job.removeSegmentsExcept([]);
    throw error;
  }
}
