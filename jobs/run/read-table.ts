import type { TableStream } from "../../table/batch.ts";
import { type Finding, type Reject, UserError } from "../../table/errors.ts";
import { checkColumnCount, type Field } from "../../table/schema.ts";
import type { Position } from "../formats/format.ts";
import { type Assembled, assemble, risesThroughout } from "../output/assemble.ts";
import { settleBadRows } from "../output/bad-rows.ts";
import { type Shape, textColumnsOf } from "../output/shape.ts";
import { indexCandidates, type Piece } from "../output/write-piece.ts";
import type { HeldRange } from "../steps/step.ts";
import { fieldsOf, type Plan } from "../values/plan.ts";
import { revisePlan } from "../values/probe.ts";
import { type Bookmark, bookmarkOf, LEAST_BOOKMARKED_BYTES, stillApplies, withEarlierCounts } from "./bookmark.ts";
import type { JobRun } from "./job-run.ts";
import { type Cells, type Pass, readPass, stepsHoldRows, stepsNeedAllRows } from "./read-pass.ts";
import { type PieceResult, readTyped } from "./read-piece.ts";

export interface ReadTable extends Assembled {
  findings: Finding[];
  rejects: Reject[];
  bookmark?: Bookmark;
  /** How many of the rows an earlier job has written. `segments` hold only the others. */
  keptRows?: number;
}

export interface CellTable extends ReadTable {
  plan: Plan;
  /** Where the lines below the table begin. */
  rest?: Position;
}

/** Two passes settle types. Records whose keys change, and a repeated hour in dates that were in doubt, add one each. */
const MOST_PASSES = 5;

function piecesOf(results: readonly PieceResult[], shape: Shape): { pieces: Piece[]; rejects: Reject[] } {
  const rejects = settleBadRows(
    results.flatMap(({ badRows }) => badRows),
    shape.rejects,
  );
  const fault = results.find((result) => result.fault)?.fault;
  if (fault) throw new UserError(fault);
  return { pieces: results.flatMap(({ piece }) => piece ?? []), rejects };
}

function mayRepeat(pieces: readonly Piece[], shape: Shape): boolean {
  return shape.index !== undefined && !risesThroughout(pieces, indexCandidates(pieces[0].schema, shape)[0]);
}

async function tableOf(run: JobRun, shape: Shape, results: readonly PieceResult[]): Promise<ReadTable> {
  const { output, recipe } = run.request;
  const { pieces, rejects } = piecesOf(results, shape);
  const directory = output.kind === "segments" ? output.directory : "";
  const table = await assemble(pieces, shape, recipe.table?.append ?? false, (segment, column) =>
    run.crew.tasks.addRowNumbers(directory, segment, column),
  );
  const findings = new Map(
    results.flatMap((result) => result.findings).map((finding) => [JSON.stringify(finding), finding]),
  );
  return { findings: [...findings.values()], rejects, ...table };
}

/** Runs `pass`. If a declared INDEX has repeats, it runs again, to name or drop their rows. */
async function withoutRepeats<Written extends { results: PieceResult[] }>(
  run: JobRun,
  shape: Shape,
  pass: (shape: Shape) => Promise<Written>,
): Promise<Written> {
  const written = await pass(shape);
  const { pieces } = piecesOf(written.results, shape);
  const repeats = mayRepeat(pieces, shape)
    ? await run.crew.tasks.findRepeats(pieces.flatMap(({ keys }) => keys ?? []))
    : [];
  return repeats.length > 0 ? pass({ ...shape, repeats }) : written;
}

export async function readTypedTable(run: JobRun, shape: Shape, open: () => TableStream): Promise<ReadTable> {
  const { results } = await withoutRepeats(run, shape, async (own) => ({
    results: [await readTyped(open(), run.newPiece(own))],
  }));
  return tableOf(run, shape, results);
}

async function cellTableOf(
  run: JobRun,
  shape: Shape,
  cells: Cells,
  { results, plan }: Pass,
  earlier: PieceResult[] = [],
): Promise<CellTable> {
  const all = [...earlier, ...results];
  const table = await tableOf(run, shape, all);
  const { rest, end, endsCleanly } = results[results.length - 1].reading ?? {};
  const isLong = (cells.file?.size ?? 0) >= LEAST_BOOKMARKED_BYTES && run.request.output.kind === "segments";
  const canGoOn = isLong && end && endsCleanly && !rest && table.rejects.length === 0 && !stepsNeedAllRows(run, shape);
  const bookmark = canGoOn ? bookmarkOf(shape, plan, end, table.columns, piecesOf(all, shape).pieces) : undefined;
  return { plan, rest, bookmark, ...table };
}

/** Reads only what follows the bookmark. Undefined if those rows change anything about the earlier ones. */
async function goOn(run: JobRun, shape: Shape, cells: Cells, bookmark: Bookmark): Promise<CellTable | undefined> {
  const pass = await readPass(run, shape, cells, bookmark.plan, bookmark.end, true);
  const isPlain = pass.results.every(({ fault, badRows, reading }) => !fault && badRows.length === 0 && !reading?.rest);
  if (pass.outcome !== "holds" || !isPlain) return undefined;
  if (mayRepeat([bookmark.piece, ...piecesOf(pass.results, shape).pieces], shape)) return undefined;
  const plan = { ...pass.plan, evidence: withEarlierCounts(pass.plan.evidence, bookmark) };
  const table = await cellTableOf(run, shape, cells, { ...pass, plan }, [
    { piece: bookmark.piece, badRows: [], findings: [] },
  ]);
  return JSON.stringify(table.columns) === JSON.stringify(bookmark.columns)
    ? { ...table, keptRows: bookmark.piece.rowCount }
    : undefined;
}

/** Runs the steps over the ranges that a pass has left with the one that holds them. */
async function releaseHeld(run: JobRun, shape: Shape, cells: Cells, { results, plan }: Pass): Promise<PieceResult[]> {
  const { schema, origins } = results[0].held as HeldRange;
  const ranges = results.map(({ held, lineShift }) => ({ held: held?.held, lineShift }));
  const count = run.pipeline?.hasShares && !shape.repeats ? Math.min(ranges.length, run.crew.threads) : 1;
  const shares = Array.from({ length: count }, (_, at) =>
    cells.readHeld({ ...run.newPiece(shape), plan, input: { schema, origins, ranges, share: { at, count } } }),
  );
  // Every share must have stopped before an error goes up, or it would write files after they were cleared away.
  await Promise.allSettled(shares);
  return Promise.all(shares);
}

/** A column that ends up as a table's text, or a later step's, must be read as text, or "1.10" would arrive as "1.1". */
async function withPassedText({ pipeline }: JobRun, shape: Shape, plan: Plan): Promise<Plan> {
  if (!pipeline || shape.steps.length === 0) return plan;
  const schema = fieldsOf(plan);
  const names = new Set([
    ...(await pipeline.sourcesOf(textColumnsOf(shape), schema)),
    ...(await pipeline.movedTextOf(schema)),
  ]);
  for (const { name } of plan.rules.expected) names.delete(name);
  if (names.size === 0) return plan;
  const texts = [...names].map((name): Field => ({ name, dataType: "STRING", properties: {} }));
  return revisePlan({ ...plan, rules: { ...plan.rules, expected: [...plan.rules.expected, ...texts] } }, []);
}

/** Reads cells under the probe's plan, and again if the evidence of all the rows overturns it. */
export async function readCellTable(run: JobRun, shape: Shape, cells: Cells, proposed: Plan): Promise<CellTable> {
  const probed = await withPassedText(run, shape, proposed);
  const { bookmark } = run.request;
  const continued = bookmark && stillApplies(bookmark, shape, probed) && (await goOn(run, shape, cells, bookmark));
  if (continued) return continued;

  let plan = probed;
  let maySplit = true;
  const settle = async (own: Shape): Promise<Pass> => {
    for (let count = 0; count < MOST_PASSES; count++) {
      if (own.steps.length === 0) checkColumnCount(plan.columns.filter(({ isDropped }) => !isDropped).length);
      const pass = await readPass(run, own, cells, plan, plan.layout.start, maySplit);
      plan = pass.plan;
      if (pass.outcome === "holds" || pass.outcome === "stopped") return pass;
      // The pass may have found more columns.
      plan = await withPassedText(run, own, plan);
      maySplit &&= pass.outcome !== "disagrees";
    }
    throw new Error("The types of the file's columns did not settle.");
  };
  if (!stepsHoldRows(run, shape)) return cellTableOf(run, shape, cells, await withoutRepeats(run, shape, settle));
  const pass = await settle(shape);
  // A fault in the file ends the job here.
  piecesOf(pass.results, shape);
  const released = await withoutRepeats(run, shape, async (own) => ({
    results: await releaseHeld(run, own, cells, pass),
  }));
  return cellTableOf(run, shape, cells, pass, released.results);
}
