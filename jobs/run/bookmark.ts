import type { Column } from "../../table/schema.ts";
import { Trait } from "../../table/traits.ts";
import type { Position } from "../formats/format.ts";
import type { Bookmark } from "../job.ts";
import { risesThroughout } from "../output/assemble.ts";
import type { Shape } from "../output/shape.ts";
import type { WrittenRange } from "../output/write-range.ts";
import type { Plan } from "../values/plan.ts";

/** Where a job left a text file, so that the next one can go on from there if the file only grows. Plain JSON. */
export interface TextBookmark extends Bookmark {
  /** `end` counts the bytes that were read, so it holds only under the same encoding, converted or in place as then. */
  encoding: string | undefined;
  codePage: string | undefined;
  shape: Shape;
  plan: Plan;
  end: Position;
  columns: Column[];
  /** All the rows so far as one range, with no segment. */
  written: WrittenRange;
}

/** A smaller file is read again faster than its table could be put together from the old rows and the new. */
export const LEAST_BOOKMARKED_BYTES = 2 << 20;

/** Bookmarks are stored, and one in another format is passed over. Raise the number when a plan's meaning changes. */
const FORMAT = `4 ${Object.keys(Trait)}`;

function joinRanges(ranges: readonly WrittenRange[]): WrittenRange {
  const filled = ranges.filter(({ rowCount }) => rowCount > 0);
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
  place: Omit<TextBookmark, "format" | "written">,
  ranges: readonly WrittenRange[],
): TextBookmark | undefined {
  const { shape, plan } = place;
  // If the file ends in the hour that repeats when summer time ends, later rows may change the times of these.
  const endsInFold = plan.folds.some(({ line }) => line === Number.MAX_SAFE_INTEGER);
  if (endsInFold || shape.skipsCopies || ranges.every(({ rowCount }) => rowCount === 0)) return undefined;
  const written = joinRanges(ranges);
  // Without all its values, a declared INDEX can be held unique only while it rises.
  if (shape.index !== undefined && Object.keys(written.indexes).length === 0) return undefined;
  return { format: FORMAT, written, ...place, plan: { ...plan, evidence: { ...plan.evidence, folds: [] } } };
}

/** The bookmark, if the file would be read now as it was then. */
export function usableBookmark(
  given: Bookmark | undefined,
  now: Pick<TextBookmark, "encoding" | "codePage" | "shape" | "plan">,
): TextBookmark | undefined {
  if (given?.format !== FORMAT) return undefined;
  const bookmark = given as TextBookmark;
  const settingsOf = ({ encoding, codePage, shape, plan }: typeof now): string =>
    JSON.stringify([encoding, codePage, shape, plan.layout, plan.rules]);
  return settingsOf(bookmark) === settingsOf(now) ? bookmark : undefined;
}

/** Whether a guess from the file's first lines did not hold when the bookmark was made. It would not hold now. */
export function wasSurveyed(given: Bookmark | undefined): boolean {
  return given?.format === FORMAT && !(given as TextBookmark).plan.layout.guess;
}
