import { type Finding, type Reject, UserError } from "../../table/errors.ts";
import { checkColumnCount, type Field } from "../../table/schema.ts";
import type { GridPart, TypedPart } from "../formats/format.ts";
import type { Bookmark, Recipe } from "../job.ts";
import type { Layout, Rest } from "../layout/layout.ts";
import { type Assembled, assemble, risesThroughout } from "../output/assemble.ts";
import { settleBadRows } from "../output/bad-rows.ts";
import { editedFields, editedName, nameInFile } from "../output/column-edits.ts";
import { constantColumns } from "../output/constants.ts";
import { floatColumnsOf, type Shape, textColumnsOf } from "../output/shape.ts";
import { expectedFields } from "../output/target.ts";
import { indexCandidates, type WrittenRange } from "../output/write-range.ts";
import type { HeldRange } from "../steps/step.ts";
import { fieldsOf } from "../values/output-columns.ts";
import { makePlan, type Plan, type Rules } from "../values/plan.ts";
import { bookmarkOf, LEAST_BOOKMARKED_BYTES, type TextBookmark, usableBookmark } from "./bookmark.ts";
import type { JobContext } from "./context.ts";
import { type Pass, readPass, stepsHoldRows, stepsNeedAllRows } from "./read-pass.ts";
import { readTyped, type WriteResult } from "./read-range.ts";
import type { GridSource } from "./tasks.ts";

/** A text or a sheet, with the layout of the table to be read. */
export interface CellPart {
  kind: "cells";
  grid: GridPart;
  source: GridSource;
  layout: Layout;
}

export interface ReadTable extends Assembled {
  findings: Finding[];
  rejects: Reject[];
  bookmark?: Bookmark;
  /** How many of the rows an earlier job has written. `segments` hold only the others. */
  keptRows?: number;
  /** Absent if the file states its types. */
  plan?: Plan;
  rest?: Rest;
  /** The last line that was read. */
  lastLine?: number;
}

/**
 * Most files take one pass, and a late change of type a second. These add one each: a column whose majority was
 * misjudged (up to three times), records whose keys change, a derived time, and a repeated hour.
 */
const MOST_PASSES = 10;

function rangesOrFault(results: readonly WriteResult[], shape: Shape): { ranges: WrittenRange[]; rejects: Reject[] } {
  const rejects = settleBadRows(
    results.flatMap(({ badRows }) => badRows),
    shape.rejects,
  );
  const fault = results.find((result) => result.fault)?.fault;
  if (fault) throw new UserError(fault);
  return { ranges: results.flatMap(({ written }) => written ?? []), rejects };
}

function mayRepeat(ranges: readonly WrittenRange[], shape: Shape): boolean {
  return shape.index !== undefined && !risesThroughout(ranges, indexCandidates(ranges[0].schema, shape)[0]);
}

async function tableOf(job: JobContext, shape: Shape, results: readonly WriteResult[]): Promise<ReadTable> {
  const { output, recipe } = job.request;
  const { ranges, rejects } = rangesOrFault(results, shape);
  const directory = output.kind === "segments" ? output.directory : "";
  const table = await assemble(ranges, shape, recipe.table?.append ?? false, (segment, column) =>
    job.pool.tasks.addRowNumbers(directory, segment, column),
  );
  const findings = new Map(
    results.flatMap((result) => result.findings).map((finding) => [JSON.stringify(finding), finding]),
  );
  return { findings: [...findings.values()], rejects, ...table };
}

/** If a declared INDEX has repeats, the shape under which to write the rows again, which names or drops them. */
async function shapeForRepeats(job: JobContext, shape: Shape, results: WriteResult[]): Promise<Shape | undefined> {
  const { ranges } = rangesOrFault(results, shape);
  if (!mayRepeat(ranges, shape)) return undefined;
  const repeats = await job.pool.tasks.findRepeats(ranges.flatMap(({ keys }) => keys ?? []));
  return repeats.length > 0 ? { ...shape, repeats } : undefined;
}

async function readTypedTable(job: JobContext, shape: Shape, part: TypedPart): Promise<ReadTable> {
  const result = await readTyped(part.open(), job.newOutput(shape));
  const again = await shapeForRepeats(job, shape, [result]);
  return tableOf(job, shape, [again ? await readTyped(part.open(), job.newOutput(again)) : result]);
}

async function cellTableOf(
  job: JobContext,
  shape: Shape,
  source: GridSource,
  { results, plan }: Pass,
  earlier: WriteResult[] = [],
): Promise<ReadTable> {
  const all = [...earlier, ...results];
  const table = await tableOf(job, shape, all);
  const { rest, end, endsCleanly } = results[results.length - 1].summary ?? {};
  const { file, hasLines, encoding } = source.input;
  const isLong = hasLines && file.size >= LEAST_BOOKMARKED_BYTES && job.request.output.kind === "segments";
  const canGoOn = isLong && end && endsCleanly && !rest && table.rejects.length === 0 && !stepsNeedAllRows(job, shape);
  const bookmark = canGoOn
    ? bookmarkOf(
        { encoding, codePage: file.codePage, shape, plan, end, columns: table.columns },
        rangesOrFault(all, shape).ranges,
      )
    : undefined;
  return { plan, rest, bookmark, lastLine: (end?.line ?? 1) - 1, ...table };
}

/** Reads only what follows the bookmark. Undefined if those rows change anything about the earlier ones. */
async function readFromBookmark(
  job: JobContext,
  shape: Shape,
  source: GridSource,
  bookmark: TextBookmark,
): Promise<ReadTable | undefined> {
  const pass = await readPass(job, shape, source, bookmark.plan, bookmark.end, true);
  const isPlain = pass.results.every(({ fault, badRows, summary }) => !fault && badRows.length === 0 && !summary?.rest);
  if (pass.outcome !== "settled" || !isPlain) return undefined;
  if (mayRepeat([bookmark.written, ...rangesOrFault(pass.results, shape).ranges], shape)) return undefined;
  const table = await cellTableOf(job, shape, source, pass, [{ written: bookmark.written, badRows: [], findings: [] }]);
  return JSON.stringify(table.columns) === JSON.stringify(bookmark.columns)
    ? { ...table, keptRows: bookmark.written.rowCount }
    : undefined;
}

/** Runs the rest of the steps, from the one that has held the rows of all the pass's ranges. */
async function releaseHeld(
  job: JobContext,
  shape: Shape,
  source: GridSource,
  { results, plan }: Pass,
): Promise<WriteResult[]> {
  const { schema, origins } = results[0].held as HeldRange;
  const ranges = results.map(({ held, lineShift }) => ({ held: held?.held, lineShift }));
  const count = job.pipeline?.hasPartitions && !shape.repeats ? Math.min(ranges.length, job.pool.threads) : 1;
  const partitions = Array.from({ length: count }, (_, at) =>
    job.pool.tasks.readHeld(source, {
      ...job.newOutput(shape),
      plan,
      input: { schema, origins, ranges, partition: { at, count } },
    }),
  );
  // Every task must have stopped before an error goes up, or it would write files after they were cleared away.
  await Promise.allSettled(partitions);
  return Promise.all(partitions);
}

function asText(name: string): Field {
  return { name, dataType: "STRING", properties: {} };
}

/** A column that ends up as a table's text, or a later step's, must be read as text, or "1.10" would arrive as "1.1". */
async function withPassedText({ pipeline }: JobContext, shape: Shape, plan: Plan): Promise<Plan> {
  if (!pipeline || shape.steps.length === 0) return plan;
  const edited = editedFields(shape.edits, fieldsOf(plan));
  const schema = [...edited, ...constantColumns(edited, shape.forSteps ?? []).map(({ field }) => field)];
  const ownNames = plan.columns.map(({ name }) => name);
  const inFile = (edited: string[]): string[] => edited.map((name) => nameInFile(shape.edits, name, ownNames));
  const names = new Set(
    inFile([...(await pipeline.sourcesOf(textColumnsOf(shape), schema)), ...(await pipeline.movedTextOf(schema))]),
  );
  // A file of one row may hold nothing but `OL`, and still belongs in a table of numbers.
  const floats = floatColumnsOf(shape);
  const words = new Set(plan.columns.filter(({ kind }) => kind === "text").map(({ name }) => name));
  const numbers =
    words.size === 0 ? [] : inFile(await pipeline.sourcesOf(floats, schema)).filter((name) => words.has(name));
  const wanted = [
    ...numbers.map((name): Field => ({ name, dataType: "FLOAT64", properties: {} })),
    ...[...names].map(asText),
  ];
  const added = wanted.filter(({ name }) => !plan.rules.expected.some((field) => field.name === name));
  if (added.length === 0) return plan;
  const expected = [...plan.rules.expected, ...added];
  return makePlan(plan.layout, { ...plan.rules, expected }, plan.evidence, plan);
}

/** Reads all rows under a plan, and again as long as their evidence overturns it. */
async function readUntilSettled(job: JobContext, shape: Shape, source: GridSource, first: Plan): Promise<Pass> {
  for (let plan = first, maySplit = true, count = 0; count < MOST_PASSES; count++) {
    if (shape.steps.length === 0) checkColumnCount(plan.columns.filter(({ isDropped }) => !isDropped).length);
    const pass = await readPass(job, shape, source, plan, plan.layout.start, maySplit);
    if (pass.outcome === "settled" || pass.outcome === "stopped") return pass;
    // The pass may have found more columns.
    plan = await withPassedText(job, shape, pass.plan);
    maySplit &&= pass.outcome !== "disagrees";
  }
  throw new Error("The types of the file's columns did not settle.");
}

function rulesOf(job: JobContext, recipe: Recipe, shape: Shape, { grid, layout }: CellPart): Rules {
  const hasSteps = shape.steps.length > 0;
  const { edits, target, index } = shape;
  // The steps, the target and the INDEX go by the edited names, and the plan by the file's own.
  const ownNames = edits ? [...layout.names, ...Object.keys(edits)] : [];
  const names = layout.names.map((name) => editedName(edits, name));
  const expected = hasSteps
    ? (job.pipeline?.textColumns ?? []).map(asText)
    : target
      ? expectedFields(names, target)
      : [];
  return {
    read: { decimal: grid.decimal, ...recipe.read },
    declared: shape.declared,
    expected: edits ? expected.map((field) => ({ ...field, name: nameInFile(edits, field.name, ownNames) })) : expected,
    prefersFloats: recipe.table?.append ?? false,
    hasSteps,
    index: index && nameInFile(edits, index, ownNames),
    addedColumnCount: shape.constants.length + Number(shape.index === undefined),
  };
}

function withNamedProperties(layout: Layout, { columnProperties }: GridPart): Layout {
  return columnProperties
    ? { ...layout, columnProperties: layout.names.map((name) => columnProperties[name]) }
    : layout;
}

/** Reads one table: proposes types from its first rows, reads all rows until the types hold, and chooses the INDEX. */
export async function readTable(
  job: JobContext,
  recipe: Recipe,
  shape: Shape,
  part: CellPart | TypedPart,
): Promise<ReadTable> {
  if (part.kind === "typed") return readTypedTable(job, shape, part);
  const { source, grid, layout } = part;
  const rules = rulesOf(job, recipe, shape, part);
  const proposed = await job.pool.tasks.probePlan(source, withNamedProperties(layout, grid), rules);
  const plan = await withPassedText(job, shape, proposed);

  const { encoding, file } = source.input;
  const bookmark = usableBookmark(job.request.bookmark, { encoding, codePage: file.codePage, shape, plan });
  const continued = bookmark && (await readFromBookmark(job, shape, source, bookmark));
  if (continued) return continued;

  const pass = await readUntilSettled(job, shape, source, plan);
  if (stepsHoldRows(job, shape)) {
    // A fault in the file ends the job here.
    rangesOrFault(pass.results, shape);
    const released = await releaseHeld(job, shape, source, pass);
    const again = await shapeForRepeats(job, shape, released);
    return cellTableOf(job, shape, source, pass, again ? await releaseHeld(job, again, source, pass) : released);
  }
  const again = await shapeForRepeats(job, shape, pass.results);
  return cellTableOf(job, shape, source, again ? await readUntilSettled(job, again, source, pass.plan) : pass);
}
