import type { Candidate } from "./find-table.ts";
import { isSetting, isTelling, keyIn } from "./row-kinds.ts";
import { isValue, Look, type SampleRow } from "./sample.ts";
import { isFaultWord, isHeaderWord, isQuantityName, isTitleLabel } from "./vocabulary.ts";

/** Whether the second cells are values and many different words. Readings have a word or two, such as `n.d.`. */
function hasMixedValues(pairs: readonly SampleRow[]): boolean {
  const words = pairs.filter(({ cells, looks }) => looks[1] === Look.WORD && !isFaultWord(cells[1]));
  const variety = new Set(words.map(({ cells }) => cells[1])).size;
  return variety > 1 && variety * 4 >= pairs.length && pairs.some(({ looks }) => isValue(looks[1]));
}

/** Whether what was taken for the names is only one more key with its value. */
function isPair(names: SampleRow, pairs: readonly SampleRow[]): boolean {
  const [key, value = ""] = names.cells;
  if (isSetting(names)) return true;
  if (isTelling(value) || isQuantityName(value)) return false;
  const followsPair = pairs[0].line < names.line && !names.afterBlank;
  const isAboutFile = (pair: SampleRow): boolean =>
    pair !== names && isTitleLabel(pair.cells[0]) && pair.looks[1] === Look.WORD && !/\d/.test(pair.cells[0]);
  if (isTitleLabel(key) && (followsPair || pairs.some(isAboutFile))) return true;
  const isLikePair = isTitleLabel(key) || /\d/.test(value) || (followsPair && !isHeaderWord(key));
  return isLikePair && hasMixedValues(pairs.filter(({ line }) => line > names.line));
}

function listOf(rows: SampleRow[], looks: number[]): Candidate {
  return { rows, looks, measured: false, isPairList: true, score: 0 };
}

/** A file of nothing but keys and values has no header, and no pair is more of a row than another. */
export function pairList(rows: readonly SampleRow[], { names, looks }: Candidate): Candidate | undefined {
  const unsplit = rows.filter((row) => row.cells.length === 1 && keyIn(row.cells[0]) !== undefined);
  const isMostlyPairs =
    unsplit.length > 2 ? unsplit.length * 3 >= rows.length * 2 : unsplit.length === 2 && rows.length === 2;
  if (isMostlyPairs && (!names || unsplit.includes(names))) return listOf(unsplit, [Look.WORD]);
  if (looks.length > 2 || looks[0] !== Look.WORD || rows.some(({ extent }) => extent > 2)) return undefined;
  const pairs = rows.filter((row) => row.filled === 2 && row.looks[0] === Look.WORD);
  const isVaried = new Set(pairs.map(({ cells }) => cells[0])).size * 4 > pairs.length * 3;
  if (pairs.length < 3 || pairs.length * 3 < rows.length * 2 || !isVaried) return undefined;
  return (names ? isPair(names, pairs) : hasMixedValues(pairs)) ? listOf(pairs, [Look.WORD, Look.WORD]) : undefined;
}
