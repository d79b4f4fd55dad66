// Most files are a line of names over rows of as many cells. The fitted weights know mainly the files that are not, and
// would take a header that begins with `Operator` for a note. So any other reading of a plain grid costs extra.

import type { Dialect } from "../formats/delimited/tokenizer.ts";
import { hasWord } from "./lexicon.ts";
import { type Cells, COMMENT_MARK, filledTexts, isValue, type Line, Look } from "./line.ts";
import type { State, Surcharge } from "./path.ts";
import { type Shape, shapeOf } from "./shapes.ts";
import { fitOf } from "./sieve.ts";

const AGAINST_THE_GRID = 30;
/** For a setting or a summary that looks like any row, and has no word for it. Being the rows' sum outweighs this. */
const UNMARKED = 4;

/** A few words that repeat or hold a colon may be a key and its values. Many are seldom as wide as the rows by chance. */
function areNames({ texts, looks, extent }: Cells): boolean {
  const names = texts.slice(0, extent);
  const mark = extent > 3 ? /[="]|:$/ : /[:="]/;
  const isName = (text: string, at: number): boolean => looks[at] === Look.WORD && !mark.test(text);
  return extent > 1 && names.every(isName) && (extent > 3 || new Set(names).size === extent);
}

/** A line that has words where the others have values, or the reverse in its first cell, may begin another table. */
function isEven(cells: Cells, { looks }: Shape): boolean {
  const { fits, misfits } = fitOf(cells, looks);
  const isOtherKey = looks[0] === Look.WORD && isValue(cells.looks[0]);
  return (misfits === 0 || fits > misfits) && !isOtherKey && !COMMENT_MARK.test(cells.texts[0]);
}

function costOfRow(cells: Cells, state: State, grid: Shape): number {
  if (state === "row" || state === "firstRow") return 0;
  if (state === "setting" || state === "summary") {
    const isMarked = cells.looks[0] !== grid.looks[0] || hasWord(state, cells.texts[0]);
    return isMarked ? 0 : UNMARKED;
  }
  if (cells.values > 0) return AGAINST_THE_GRID;
  return grid.valueColumns > 0 ? 0 : state === "units" || cells.filled < 2 ? UNMARKED : AGAINST_THE_GRID;
}

/**
 * The costs that hold the last of a part's first lines to one table, if they are a plain grid. Rows of words, and keys
 * with one value each, may be notes instead, so they count only if no table stands above, and `isEnough` says that
 * none is yet to come.
 */
export function gridSurcharge(
  lines: readonly Line[],
  dialect: Dialect | undefined,
  isEnough: boolean,
): Surcharge | undefined {
  const all = lines.map((line) => line.cells(dialect));
  const isAsWide = (at: number): boolean => !dialect || all[at].texts.length === all[at - 1].texts.length;
  let top = lines.length - 1;
  while (top > 0 && isAsWide(top) && (!lines[top].afterBlank || (!areNames(all[top]) && areNames(all[top - 1])))) top--;
  // A spreadsheet pads its title with separators.
  while (top < lines.length - 1 && all[top].filled < 2) top++;
  // Keys and values may stand right above two columns of words. The names then follow the last value.
  const named = all.findIndex((cells, at) => at >= top && filledTexts(cells).every((text) => hasWord("name", text)));
  const lastValue = all.findLastIndex(({ values }) => values > 0);
  if (all[top].extent === 2 && lastValue >= top && named > lastValue && named < all.length - 1) top = named;
  const [names, ...rows] = all.slice(top);
  if (rows.length === 0 || !areNames(names) || rows.some(({ extent }) => extent > names.extent)) return undefined;
  const grid = shapeOf(lines.slice(top + 1), dialect);
  const mayBeNotes = grid.valueColumns === 0 || (names.extent === 2 && grid.looks[0] === Look.WORD);
  const mayFollowPairs = names.extent > 2 || rows.length >= top || top === named;
  const isNote = ({ filled, looks }: Cells): boolean =>
    filled < 2 || (mayFollowPairs && filled === 2 && looks[0] === Look.WORD);
  if (mayBeNotes && !(isEnough && all.slice(0, top).every(isNote))) return undefined;
  // `Time,1,2` may be the names, under a title.
  if (fitOf(rows[0], grid.looks).misfits > 0 || !rows.every((cells) => isEven(cells, grid))) return undefined;
  return (index, state, shape) => {
    // A test that was aborted leaves names and units alone.
    if (rows.length === 1 && state === "units" && rows[0].values === 0 && index > top) return 0;
    if (index !== top) return index < top ? 0 : costOfRow(all[index], state, grid);
    const isHeader = state === "names" || (top > 0 && (state === "moreNames" || state === "units"));
    return isHeader && shape?.dialect?.delimiter === dialect?.delimiter ? 0 : AGAINST_THE_GRID;
  };
}
