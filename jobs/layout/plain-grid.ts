// Most files are a line of names over like rows of as many cells. Fitted weights alone misread one in a hundred of the
// smallest, and doubt many more. So any other reading of a plain grid costs extra.

import type { Dialect } from "../formats/delimited/tokenizer.ts";
import { hasWord } from "./lexicon.ts";
import { type Cells, isValue, type Line, Look } from "./line.ts";
import { STATES, type Surcharge } from "./path.ts";

const AGAINST_THE_GRID = 30;
/** For units, a setting or a summary that looks like any row, and has no word for it. Being the rows' sum outweighs this. */
const UNMARKED = 4;

/** A few words that repeat or hold a colon may be a key and its values. Many are seldom as wide as the rows by chance. */
function areNames({ texts, looks, extent }: Cells): boolean {
  const names = texts.slice(0, extent);
  const mark = extent > 3 ? /[="]|:$/ : /[:="]/;
  const isName = (text: string, at: number): boolean => looks[at] === Look.WORD && !mark.test(text);
  return extent > 1 && names.every(isName) && (extent > 3 || new Set(names).size === extent);
}

/**
 * The surcharge for a part's first lines, if they end in a plain grid. Rows of words, and keys with one value each, may
 * be notes instead, so they count only if no table stands above, and `isEnough` says that none is yet to come.
 */
export function gridSurcharge(
  lines: readonly Line[],
  dialect: Dialect | undefined,
  isEnough: boolean,
): Surcharge | undefined {
  const all = lines.map((line) => line.cells(dialect));
  const isAsWide = (at: number): boolean => all[at - 1].extent === all[at].extent;
  const top = lines.findLastIndex((line, at) => at === 0 || line.afterBlank || !isAsWide(at));
  const [names, ...rows] = all.slice(top);
  const isLikeFirst = ({ looks }: Cells): boolean =>
    looks[0] === rows[0].looks[0] && looks.every((look, at) => isValue(look) === isValue(rows[0].looks[at]));
  if (rows.length === 0 || !areNames(names) || !rows.every(isLikeFirst)) return undefined;
  const mayBeNotes = rows[0].values === 0 || (names.extent === 2 && rows[0].looks[0] === Look.WORD);
  if (mayBeNotes && !(isEnough && all.slice(0, top).every(({ filled }) => filled < 2))) return undefined;
  return (index, state, shape) => {
    const { role } = STATES[state];
    const isHeader = state === "names" || (top > 0 && (state === "moreNames" || state === "units"));
    if (index === top) return isHeader && shape?.dialect?.delimiter === dialect?.delimiter ? 0 : AGAINST_THE_GRID;
    if (index < top || role === "row") return 0;
    if (role === "setting" || role === "summary") return hasWord(role, all[index].texts[0]) ? 0 : UNMARKED;
    // A test that was aborted leaves names and units alone.
    return role === "units" ? Number(rows.length > 1) * UNMARKED : AGAINST_THE_GRID;
  };
}
