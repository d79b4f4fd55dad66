import type { TableStream } from "../table/batch.ts";
import { type Finding, type Reject, UserError } from "../table/errors.ts";
import { checkColumnCount } from "../table/schema.ts";
import type { InputFile, Position } from "./formats/format.ts";
import type { JobRun } from "./job-run.ts";
import type { Footer, Layout } from "./normalize/layout/layout.ts";
import { type Plan, type Rules, samePlan } from "./normalize/plan.ts";
import { revisePlan } from "./normalize/probe.ts";
import { hasShifts } from "./normalize/zone.ts";
import type { ReadOptions } from "./options.ts";
import { type Assembled, assemble, risesThroughout } from "./output/assemble.ts";
import { settleBadRows } from "./output/bad-rows.ts";
import type { Shape } from "./output/shape.ts";
import { indexCandidates, type Piece } from "./output/write-piece.ts";
import { type PieceResult, type RangeRequest, type RangeResult, readTyped } from "./read-piece.ts";
import { readRanges, splitText } from "./read-ranges.ts";

/** A part made of cells, wherever its tasks run. */
export interface Cells {
  /** The text, if it can be cut into ranges. */
  file?: InputFile;
  findLayout(from: Position, options: ReadOptions, isBelowTable: boolean): Promise<Layout | Footer>;
  probePlan(layout: Layout, rules: Rules): Promise<Plan>;
  readRange(request: RangeRequest): Promise<RangeResult>;
}

export interface ReadTable extends Assembled {
  findings: Finding[];
  rejects: Reject[];
}

/** Two passes settle types. A repeated hour that shows only once the dates are settled takes one more, and so do records whose keys change. */
const MOST_PASSES = 5;

function piecesOf(results: readonly PieceResult[], shape: Shape): { pieces: Piece[]; rejects: Reject[] } {
  const rejects = settleBadRows(
    results.flatMap(({ badRows }) => badRows),
    shape.rejects,
  );
  const fault = results.find((result) => result.fault)?.fault;
  if (fault) throw new UserError(fault);
  return { pieces: results.map(({ piece }) => piece as Piece), rejects };
}

/** Makes a table of what `pass` writes. If a declared INDEX has repeats, a further pass names or drops their rows. */
async function finishTable(
  run: JobRun,
  shape: Shape,
  pass: (shape: Shape) => Promise<PieceResult[]>,
): Promise<ReadTable> {
  const { tasks } = run.crew;
  const { output, recipe } = run.request;
  let results = await pass(shape);
  let { pieces, rejects } = piecesOf(results, shape);
  if (shape.index !== undefined && !risesThroughout(pieces, indexCandidates(pieces[0].schema, shape)[0])) {
    const repeats = await tasks.findRepeats(pieces.flatMap(({ keys }) => keys ?? []));
    if (repeats.length > 0) {
      results = await pass({ ...shape, repeats });
      ({ pieces, rejects } = piecesOf(results, shape));
    }
  }
  const directory = output.kind === "segments" ? output.directory : "";
  const table = await assemble(pieces, shape, recipe.table?.append ?? false, (segment, column) =>
    tasks.addRowNumbers(directory, segment, column),
  );
  const findings = new Map(
    results.flatMap((result) => result.findings).map((finding) => [JSON.stringify(finding), finding]),
  );
  return { ...table, findings: [...findings.values()], rejects };
}

export function readTypedTable(run: JobRun, shape: Shape, open: () => TableStream): Promise<ReadTable> {
  return finishTable(run, shape, async (own) => [await readTyped(open(), run.newPiece(own))]);
}

/** Reads cells under the probe's plan, and again if the evidence of all the rows overturns it. */
export async function readCellTable(
  run: JobRun,
  shape: Shape,
  cells: Cells,
  probed: Plan,
): Promise<ReadTable & { plan: Plan; rest?: Position }> {
  const { threads, onProgress } = run.crew;
  const { start } = probed.layout;
  let plan = probed;
  let rest: Position | undefined;
  let rangesDisagree = false;
  const table = await finishTable(run, shape, async (own) => {
    for (let pass = 0; pass < MOST_PASSES; pass++) {
      if (own.steps.length === 0) checkColumnCount(plan.columns.filter(({ isDropped }) => !isDropped).length);
      const needsOrder =
        own.repeats !== undefined ||
        rangesDisagree ||
        (own.steps.length > 0 && !run.pipeline?.rowsAreIndependent) ||
        plan.columns.some(({ zone }) => zone !== undefined && hasShifts(zone));
      const ranges = !cells.file || threads < 2 || needsOrder ? [{ start }] : splitText(cells.file, start, threads);
      // Twice as many as threads, so that one is parsed while another waits for the disk.
      const results = await readRanges(
        ranges,
        threads * 2,
        (range) => cells.readRange({ ...run.newPiece(own), plan, range }),
        onProgress,
      );
      const readings = results.flatMap(({ reading, lineShift }) => (reading ? [{ ...reading, lineShift }] : []));
      // Ranges of records cannot agree on a column for a new key, nor go on into a record that spans their cut.
      const knowsNames = ({ reading }: RangeResult): boolean =>
        String(reading?.evidence.names) === String(plan.evidence.names);
      rangesDisagree ||= ranges.length > 1 && plan.layout.isRecords && !results.every(knowsNames);
      if (rangesDisagree && ranges.length > 1) continue;
      if (readings.length < results.length) return results;
      const revised = revisePlan(plan, readings);
      const holds = !readings.some(({ stale }) => stale) && samePlan(plan, revised);
      plan = revised;
      rest = readings[readings.length - 1].rest;
      if (holds) return results;
    }
    throw new Error("The types of the file's columns did not settle.");
  });
  return { ...table, plan, rest };
}
