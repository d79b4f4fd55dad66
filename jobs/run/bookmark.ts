import { Form } from "../../table/forms.ts";
import type { Column } from "../../table/schema.ts";
import type { Position } from "../formats/format.ts";
import { risesThroughout } from "../output/assemble.ts";
import type { Shape } from "../output/shape.ts";
import type { Piece } from "../output/write-piece.ts";
import { addEvidence, type Evidence, startingEvidence } from "../values/evidence.ts";
import type { Plan } from "../values/plan.ts";

/** Where a job left a text file, so that the next one can go on from there if the file only grows. Plain JSON. */
export interface Bookmark {
  format: string;
  shape: Shape;
  plan: Plan;
  end: Position;
  columns: Column[];
  /** All the rows so far as one piece, with no segment. */
  piece: Piece;
}

/** A smaller file is read again faster than its table would be pieced together. */
export const LEAST_BOOKMARKED_BYTES = 2 << 20;

/** Bookmarks are stored, and one in another format is passed over. Raise the number when a plan's meaning changes. */
const FORMAT = `1 ${Object.keys(Form)}`;

function same(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

function joinPieces(pieces: readonly Piece[]): Piece {
  const filled = pieces.filter(({ rowCount }) => rowCount > 0);
  const [first] = filled;
  const rising = Object.keys(first.indexes)
    .map(Number)
    .filter((position) => risesThroughout(filled, position));
  return {
    schema: first.schema,
    rowCount: filled.reduce((sum, { rowCount }) => sum + rowCount, 0),
    hasNulls: first.hasNulls.map((_, position) => filled.some(({ hasNulls }) => hasNulls[position])),
    indexes: Object.fromEntries(
      rising.map((position) => [
        position,
        { ...filled[filled.length - 1].indexes[position], min: first.indexes[position].min },
      ]),
    ),
    isNumbered: first.isNumbered,
    data: [],
  };
}

export function bookmarkOf(
  shape: Shape,
  plan: Plan,
  end: Position,
  columns: Column[],
  pieces: readonly Piece[],
): Bookmark | undefined {
  // A file that ends in the repeated hour has not shown yet where its second showing starts.
  const endsInFold = plan.folds.some(({ line }) => line === Number.MAX_SAFE_INTEGER);
  if (endsInFold || shape.skipsCopies || pieces.every(({ rowCount }) => rowCount === 0)) return undefined;
  const piece = joinPieces(pieces);
  // Without all its values, a declared INDEX can be held unique only while it rises.
  if (shape.index !== undefined && Object.keys(piece.indexes).length === 0) return undefined;
  return { format: FORMAT, shape, plan: { ...plan, evidence: { ...plan.evidence, folds: [] } }, end, columns, piece };
}

/** Whether the file would be read now as it was then. */
export function stillApplies(bookmark: Bookmark, shape: Shape, { layout, rules }: Plan): boolean {
  const { plan } = bookmark;
  return (
    bookmark.format === FORMAT && same(bookmark.shape, shape) && same(plan.layout, layout) && same(plan.rules, rules)
  );
}

/** The evidence of the new rows, with what was counted of the earlier ones. */
export function withEarlierCounts(evidence: Evidence, { plan }: Bookmark): Evidence {
  const total = startingEvidence();
  for (const part of [{ ...plan.evidence, examples: [] }, evidence]) addEvidence(total, part, 0, () => false);
  return total;
}
