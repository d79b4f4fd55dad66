import { UserError } from "../../table/errors.ts";
import type { GridPart, Position } from "../formats/format.ts";
import type { Survey } from "../layout/layout.ts";
import type { ReadOptions } from "../options.ts";
import { wasSurveyed } from "./bookmark.ts";
import type { JobContext } from "./context.ts";
import type { GridSource } from "./tasks.ts";

/** The entries of `read.tables` that are for this part, if any is. */
export function givenTables(job: JobContext, { name }: GridPart): ReadOptions["tables"] {
  const tables = job.request.recipe.read?.tables?.filter(({ part }) => part === undefined || part === name);
  return tables?.length ? tables : undefined;
}

/** Finds all the tables of a part. `plainUntil` is how far the rows of the first are known to be plain. */
export async function wholeSurvey(
  job: JobContext,
  source: GridSource,
  grid: GridPart,
  plainUntil?: Position,
): Promise<Survey> {
  const { read = {} } = job.request.recipe;
  const surveyWith = async (options: ReadOptions): Promise<Survey> =>
    (await job.pool.tasks.surveyPart(source, options, false, plainUntil)) as Survey;
  await job.pool.untilWritten?.(Number.POSITIVE_INFINITY);
  const given = givenTables(job, grid);
  if (!given) return surveyWith(read);
  const whole: Survey = { layouts: [], main: 0, lines: [] };
  for (const [table, own] of given.entries()) {
    const { layouts, lines } = await surveyWith({
      delimiter: read.delimiter,
      nulls: read.nulls,
      ...own,
      blocks: "join",
    });
    if (layouts.length === 0) {
      const problem = `There is no table in the lines ${own.lines}, which read.tables gives`;
      throw new UserError({ problem, fix: "Count lines from 1, blank ones too." });
    }
    whole.layouts.push(layouts[0]);
    // Each survey takes the other tables' lines for notes.
    const isNew = (from: number): boolean => !whole.lines.some((run) => run.from <= from && from <= run.to);
    const owned = lines.filter(({ role, from }) => (role !== "note" && role !== "property") || isNew(from));
    const others = whole.lines.filter((run) => !owned.some(({ from, to }) => from <= run.from && run.from <= to));
    whole.lines = [...others, ...owned.map((run) => ({ ...run, table }))];
  }
  return whole;
}

/** Most files hold one table, so that is guessed from their first lines, and checked while the rows are read. */
export async function firstSurvey(job: JobContext, source: GridSource, grid: GridPart): Promise<Survey> {
  const { recipe, bookmark } = job.request;
  const mayGuess = !givenTables(job, grid) && !wasSurveyed(bookmark);
  const guess = mayGuess ? await job.pool.tasks.surveyPart(source, recipe.read ?? {}, true) : undefined;
  return guess ?? wholeSurvey(job, source, grid);
}
