// Which columns share a y axis.
import type { Range } from "../../table/plot.ts";

/** A column that gets less of its axis than this looks flat. */
const LEAST_SHARE = 1 / 20;
/** Columns of one size belong together if they have one unit, however little they vary. */
const SIZES_APART = 100;
const MOST_AXES_BY_SHAPE = 4;

export interface Extent {
  unit?: string;
  /** None if it has no values. */
  range?: Range;
}

type Fits = (ranges: Range[]) => boolean;

/** A constant is flat on any axis. */
const flattenNone: Fits = (ranges) => {
  const span = Math.max(...ranges.flat()) - Math.min(...ranges.flat());
  return ranges.every(([low, high]) => low === high || high - low >= span * LEAST_SHARE);
};

const haveOneSize: Fits = (ranges) => {
  const sizes = ranges.map((range) => Math.max(...range.map(Math.abs))).filter((size) => size > 0);
  return Math.max(...sizes) <= Math.min(...sizes) * SIZES_APART;
};

function grouping(extents: readonly Extent[], fitsWithoutUnit: Fits): number[][] {
  const axes: number[][] = [];
  for (const [at, { unit }] of extents.entries()) {
    const fits = unit === undefined ? fitsWithoutUnit : haveOneSize;
    const rangesOf = (members: number[]): Range[] =>
      members.map((member) => extents[member].range).filter((range) => range !== undefined);
    const axis = axes.find((members) => extents[members[0]].unit === unit && fits(rangesOf([...members, at])));
    if (axis) axis.push(at);
    else axes.push([at]);
  }
  return axes;
}

/** The positions of the columns on each axis. */
export function shareAxes(extents: readonly Extent[]): number[][] {
  const byShape = grouping(extents, flattenNone);
  const unitless = byShape.filter(([first]) => extents[first].unit === undefined);
  return unitless.length <= MOST_AXES_BY_SHAPE ? byShape : grouping(extents, haveOneSize);
}
