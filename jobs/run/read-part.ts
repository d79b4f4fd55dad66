import { UserError } from "../../table/errors.ts";
import type { TypedPart } from "../formats/format.ts";
import type { JobTable, Recipe } from "../job.ts";
import type { Layout, LineRun, Rest, Survey } from "../layout/layout.ts";
import { coveringRuns } from "../layout/line-roles.ts";
import { withPairs } from "../layout/notes.ts";
import type { ReadOptions } from "../options.ts";
import type { Plan } from "../values/plan.ts";
import { addFindings, addTable, type Heading } from "./add-table.ts";
import type { JobContext } from "./context.ts";
import type { CellPart, ReadTable } from "./read-table.ts";
import { givenTables, wholeSurvey } from "./survey-part.ts";

/** A part whose tables have been found, or guessed. */
export interface SurveyedPart extends Omit<CellPart, "layout"> {
  survey: Survey;
}

/** How a part's tables are told from the file's others. */
export type PartName = Pick<Heading, "part" | "suffix">;

function detectedOptions({ layout, columns, shown, rules }: Plan, encoding = "utf-8"): ReadOptions {
  const kept = columns.filter(({ isDropped }) => !isDropped);
  const text = layout.dialect && { delimiter: layout.dialect.delimiter, encoding };
  const rows = layout.isRecords
    ? {}
    : { headerRow: layout.headerLine ?? ("none" as const), unitsRow: layout.unitsLine };
  const zones = new Set(kept.filter(({ conversion }) => conversion.dataType === "TIMESTAMP").map(({ zone }) => zone));
  const [timeZone = rules.read.timeZone] = zones.size > 1 ? [] : zones;
  const given = Object.entries(rules.read).filter(([, value]) => value !== undefined);
  const { decimal, dateOrder } = shown;
  const detected = Object.entries({ ...text, ...rows, decimal, dateOrder, ...Object.fromEntries(given), timeZone });
  return Object.fromEntries(detected.filter(([, value]) => value !== undefined));
}

export async function readTypedPart(job: JobContext, part: TypedPart, name: PartName): Promise<void> {
  const heading = { recipe: job.request.recipe, properties: part.properties, ...name };
  await addTable(job, heading, part);
  addFindings(job, heading, part.findings);
}

type PartTable = ReadTable & { plan: Plan; lastLine: number; stored?: JobTable; heading: Heading };

/** What the routine says of columns and lines is meant for a part's main table, not for those beside it. */
function recipeBeside({ read = {}, table = {} }: Recipe): Recipe {
  const { headerRow: _header, unitsRow: _units, columns: _columns, timestamp: _timestamp, ...spelling } = read;
  return { read: spelling, table: { ...table, index: undefined } };
}

/**
 * The main table takes the file's name. A table's `part` goes by its place in the file instead, so that it stays the
 * same when the file grows and another table becomes the largest.
 */
function headingOf(job: JobContext, { grid, survey }: SurveyedPart, name: PartName, at: number): Heading {
  const { pairs, kind } = survey.layouts[at];
  const recipe = at === survey.main ? job.request.recipe : recipeBeside(job.request.recipe);
  const { name: given, part: _sheet, ...own } = givenTables(job, grid)?.[at] ?? {};
  const label = given ?? (kind && !kind.byIndent ? kind.key : `table${at + 1}`);
  const labelled = (whole: string | undefined): string => (whole ? `${whole}_${label}` : label);
  return {
    recipe: { ...recipe, read: { ...recipe.read, ...own } },
    part: at > 0 || given ? labelled(name.part) : name.part,
    suffix: at !== survey.main || given ? labelled(name.suffix) : name.suffix,
    properties: withPairs(grid.properties ?? {}, pairs, "title"),
  };
}

async function readTable(job: JobContext, part: SurveyedPart, name: PartName, at: number): Promise<PartTable> {
  const { survey, ...cells } = part;
  const heading = headingOf(job, part, name, at);
  // What is said of the lines around the rows may change as a file grows, and must not void its bookmark.
  const layout = { ...survey.layouts[at], findings: [], footer: [] };
  const table = { heading, ...(await addTable(job, heading, { layout, ...cells })) } as PartTable;
  for (const { line, text } of table.plan.evidence.tornLines)
    job.result.rejects.push({ part: heading.part, line, text, reason: "The line is torn by a run of NUL bytes." });
  return table;
}

/** Whether the rows that were read under a guess, up to `rest`, are those of the survey's first and main table. */
function confirms({ layouts: [layout], main }: Survey, guess: Layout, rest: Rest | undefined): boolean {
  const essenceOf = ({ dialect, names, columnProperties, pairs, spans }: Layout): string => {
    const ofSpans = spans.map((span, at) => (at === spans.length - 1 ? { ...span, end: undefined } : span));
    return JSON.stringify([dialect?.delimiter, names, columnProperties, pairs, ofSpans]);
  };
  if (layout === undefined || main !== 0) return false;
  return essenceOf(layout) === essenceOf(guess) && layout.spans.at(-1)?.end?.line === rest?.line;
}

/**
 * Reads the one table that a part's first lines promise. If the rest belies that, the whole part is surveyed, and the
 * table is kept only if it is still the same.
 */
async function readGuess(job: JobContext, part: SurveyedPart, name: PartName): Promise<[Survey, PartTable?]> {
  const undo = job.checkpoint();
  const [guess] = part.survey.layouts;
  const table = await readTable(job, part, name, 0).catch((error: unknown) => {
    if (error instanceof UserError && !guess.isRecords) return error;
    throw error;
  });
  const rest = table instanceof UserError ? undefined : table.rest;
  if (!(table instanceof UserError) && !rest) return [part.survey, table];
  const survey = await wholeSurvey(job, part.source, part.grid, rest?.needsSums === false ? rest : undefined);
  if (table instanceof UserError) {
    if (confirms(survey, guess, undefined)) throw table;
  } else if (confirms(survey, guess, rest)) return [survey, table];
  else if (rest?.isAtEnd && confirms(survey, guess, undefined)) return [survey, table];
  undo();
  return [survey];
}

function addLineRoles(job: JobContext, { lines }: Survey, tables: readonly PartTable[], { part }: PartName): void {
  const lastLine = Math.max(...tables.map((table) => table.lastLine), lines.at(-1)?.to ?? 0);
  const found = tables.flatMap(({ plan: { layout, evidence } }, table): LineRun[] => {
    const { start, end } = layout.spans[layout.spans.length - 1];
    const torn = evidence.tornLines.filter(({ keepsRow }) => !keepsRow);
    const others = [
      ...evidence.otherLines,
      ...torn.map(({ line }): LineRun => ({ from: line, to: line, role: "torn" })),
    ];
    const open: LineRun[] =
      end || tables[table].rest ? [] : [{ from: start.line, to: tables[table].lastLine, role: "row" }];
    return [...open, ...others].map((run) => (run.role === "blank" ? run : { ...run, table }));
  });
  job.result.lines ??= [];
  for (const { table, ...run } of coveringRuns([...lines, ...found], lastLine))
    job.result.lines.push({ ...run, part, table: table === undefined ? undefined : tables[table].stored?.name });
}

/** Reads the tables of a text or a sheet. The main one comes first in the result, and then the larger. */
export async function readCellPart(job: JobContext, given: SurveyedPart, name: PartName): Promise<void> {
  const { result, request } = job;
  const firstAt = result.tables.length;
  const [survey, kept] = given.survey.layouts[0].guess ? await readGuess(job, given, name) : [given.survey];
  const part = { ...given, survey };
  const tables: PartTable[] = [];
  for (const [at, { footer, findings, headerLine, start }] of survey.layouts.entries()) {
    const table = at === 0 && kept ? kept : await readTable(job, part, name, at);
    const { stored, heading, plan } = table;
    tables.push(table);
    const another = { message: "Another table starts here, and is stored by itself.", line: headerLine ?? start.line };
    addFindings(job, heading, at === survey.main ? findings : [another, ...findings]);
    if (stored) stored.properties = withPairs({ ...part.grid.properties, ...stored.properties }, footer, "footer");
    if (stored?.data) stored.detected = detectedOptions(plan, part.source.input.encoding);
  }
  if (tables.length === 1 && part.source.input.part === undefined) result.bookmark = tables[0].bookmark;
  if (request.output.kind === "preview" && survey.lines.length > 0) addLineRoles(job, survey, tables, name);
  const sizeOf = (table: JobTable): number =>
    table === tables[survey.main].stored ? Number.MAX_SAFE_INTEGER : table.rowCount * table.columns.length;
  result.tables.push(...result.tables.splice(firstAt).sort((a, b) => sizeOf(b) - sizeOf(a)));
}
