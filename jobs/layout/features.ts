// What the score knows of a line, taken as a line of a table of some shape. Features are from 0 to 1, but for `sums`.

import { unitInName } from "../../table/unit-in-name.ts";
import { isUnit } from "../../table/units.ts";
import { bareUnit, headerCellsOf } from "./header-cells.ts";
import { hasWord, LEXICON, wordsOf } from "./lexicon.ts";
import { type Cells, COMMENT_MARK, filledTexts, isValue, type Line, Look } from "./line.ts";
import { continuesRows, type Shape } from "./shapes.ts";
import { fitOf, kindOf } from "./sieve.ts";
import { Totals } from "./totals.ts";

export type Features = Record<string, number | boolean>;

/** Some lines that are labelled together. */
export interface Window {
  lines: readonly Line[];
  /** No lines follow them. */
  isLast: boolean;
  /** The first lines are rows of a table that began earlier, and these are the totals of its other rows. */
  carried?: Totals;
}

/** How many lines below a line are searched for more rows. */
const NEARBY = 8;
/** Three numbers that sum up all of three or more rows are no chance, however like a row their line looks. */
const SURE_SUMS = 3;
const RULE = /^[\s,;|"#%!]*(?:[-=_*+~`.|:, \t;"]*|[-=*#<>~_]{3}.*[-=*#<>~_]{3}[\s,;|"]*)$/;
const TIME_FORMAT = /^[ymdhsf/.:, T-]{5,30}$/i;
const KEY_AND_VALUE = /^[^:=([]*\p{L}[^:=([]*(?:=|: |:\D|\.:)\s*\S/u;
/** A cell that holds a separator was cut by the wrong one. */
const UNCUT =
  /[;\t|]|^,|,$|\d,[+-]|\d[.,]\d+,\d+[.,]|\d\s+[+-]?[\d.]+\s+[+-]?[\d.]|^[+-]?[\d.,]+\s+[+-]?[\d.,e+-]+$|\p{L},\d|\d,\p{L}|^"|\S {2,}\S/iu;

function share(count: number, of: number): number {
  return of === 0 ? 0 : Math.max(0, Math.min(1, count / of));
}

function shareOf<Item>(items: readonly Item[], test: (item: Item, at: number) => unknown): number {
  return share(items.filter(test).length, items.length);
}

const textFeatures = new WeakMap<Cells, Features>();

/** What a line's cells show by themselves. */
function ofText(cells: Cells): Features {
  const known = textFeatures.get(cells);
  if (known) return known;
  const { texts, looks, first, filled } = cells;
  const words = texts.filter((_, at) => looks[at] === Look.WORD);
  const label = looks[first] === Look.WORD ? texts[first] : "";
  const ofWords = (test: (word: string) => unknown): number => share(words.filter(test).length, filled);
  const features = {
    noWord: words.length === 0,
    fractions: share(texts.filter((text, at) => looks[at] === Look.NUMBER && /[.,e]/i.test(text)).length, filled),
    repeats: words.length > 0 && 1 - new Set(filledTexts(cells)).size / filled,
    allSame: filled > 2 && new Set(filledTexts(cells).slice(label === "" ? 0 : 1)).size === 1,
    merged: cells.merged !== undefined && (first > 0 || filled > 2),
    endsInColon: /[:=：>]$/.test(label) && !/[:=]$/.test(texts[cells.extent - 1]),
    keyAndValue: ofWords((word) => KEY_AND_VALUE.test(word.slice(0, 80)) || /^[:=]|[:=]$/.test(word)),
    wordThenValue:
      filled < 4 && label !== "" && isValue(looks[looks.findIndex((look, at) => at > first && look !== Look.EMPTY)]),
    bracketed: ofWords((word) => bareUnit(word) !== word),
    endsInBracket: ofWords((word) => /.[([].*[)\]]$|\w ?\/ ?\S{1,5}$/.test(word.slice(-40))),
    short: ofWords((word) => word.length < 4),
    long: ofWords((word) => word.length > 32),
    lowerCase: ofWords((word) => /^\p{Ll}{2,}[.,]?$/u.test(word)),
    bareMarks: ofWords((word) => /^[=:*<>&/\\_-]+$/.test(word)),
    symbols: ofWords((word) => word.length < 12 && /[/%°µμ²³^]/.test(word)),
    digitsInWords: ofWords((word) => /\d{3}|\d[.,:]\d/.test(word)),
    uncut: words.some((word) => UNCUT.test(word.slice(0, 80))),
    unitWords: ofWords((word) => isUnit(bareUnit(word)) || TIME_FORMAT.test(bareUnit(word))),
    nameWords: Math.max(
      ofWords((word) => hasWord("name", word)),
      ofWords(unitInName),
    ),
    titleWord: hasWord("title", label),
    summaryWord: shareOf(wordsOf(label), (word) => LEXICON.summary.has(word)),
    settingWord: hasWord("setting", label) || hasWord("unitsLabel", label),
  };
  textFeatures.set(cells, features);
  return features;
}

/** The share of a line's cells that have the style of those in another. */
function likeness(cells: Cells, other: Cells | undefined): number {
  let same = 0;
  for (let at = cells.first; other && at < cells.extent; at++)
    if (cells.looks[at] !== Look.EMPTY && cells.styles[at] === other.styles[at]) same++;
  return share(same, Math.max(cells.filled, other?.filled ?? 0));
}

/** The share of a line's cells that differ from two others which agree: in style, or in size by far. */
function breaks(cells: Cells, near: Cells | undefined, far: Cells | undefined): number {
  let count = 0;
  for (let at = cells.first; near && far && at < cells.extent; at++) {
    if (cells.looks[at] === Look.EMPTY || !near.looks[at] || near.styles[at] !== far.styles[at]) continue;
    const [own, a, b] = [cells.numbers[at], near.numbers[at], far.numbers[at]];
    const isFar = own !== 0 && Math.abs(own - a) > 10 * Math.abs(a - b) + Math.min(Math.abs(a), Math.abs(own));
    if ((cells.styles[at] !== near.styles[at] && own !== 0) || isFar) count++;
  }
  return share(count, cells.filled);
}

/** 1 if a line's numbers rise or fall by even steps, as those of channels do; a half if by any steps. */
function seriesOf(cells: Cells | undefined): number {
  const numbers = cells?.numbers.filter(Number.isFinite) ?? [];
  const steps = numbers.slice(1).map((number, at) => number - numbers[at]);
  if (steps.length === 0 || shareOf(steps, (step) => step * steps[steps.length >> 1] > 0) < 0.85) return 0;
  const isEven = shareOf(steps, (step) => Math.abs(step / steps[steps.length >> 1] - 1) < 0.02) > 0.8;
  return (isEven ? 1 : 0.5) * Math.min(1, steps.length / (isEven ? 3 : 5));
}

/** Whether the line is mostly values where the table has them. */
function isRowOf(cells: Cells | undefined, { looks, valueColumns }: Shape): boolean {
  const { fits, misfits } = cells ? fitOf(cells, looks) : { fits: 0, misfits: 0 };
  return fits > misfits && fits * 2 >= valueColumns && (cells as Cells).extent <= looks.length + 1;
}

/** How well a line agrees with the sums of the rows above it, with or without the nearest, which may be summaries too. */
function summing({ lines, carried }: Window, index: number, shape: Shape): Features {
  const cellsAt = (at: number): Cells => lines[at].cells(shape.dialect);
  let top = index;
  // Blank lines far above end the search, or each paragraph of a long file would add up all those before it.
  const goesOn = (): boolean =>
    isRowOf(cellsAt(top - 1), shape)
      ? index - top < 200 || !lines[top].afterBlank
      : top === index && RULE.test(lines[top - 1].text);
  while (top > 0 && goesOn()) top--;
  // A header of numbers, such as a plate's, is no part of the sums.
  if (top + 1 < index && seriesOf(cellsAt(top)) === 1 && seriesOf(cellsAt(top + 1)) < 1) top++;
  const totals = new Totals(top === 0 ? carried : undefined);
  const best = { sums: 0, extremes: 0 };
  for (let at = top; at < index; at++) {
    totals.add(cellsAt(at));
    if (index - at > NEARBY) continue;
    const { sums, extremes } = totals.match(cellsAt(index));
    const isSure = sums === 1 && at === index - 1 && totals.rowCount > 2 && cellsAt(index).values > 2;
    best.sums = Math.max(best.sums, isSure ? SURE_SUMS : sums);
    best.extremes = Math.max(best.extremes, extremes);
  }
  return best;
}

/** The features of a window's line as a line of `table`. */
export function featuresOf(window: Window, index: number, table: Shape): Features[] {
  const { lines, isLast } = window;
  const line = lines[index];
  const { dialect } = table;
  const own = line.cells(dialect);
  const kind = table.kinds?.shapes.get(kindOf(own, table.kinds.byIndent));
  const shape = kind ?? table;
  const { looks, valueColumns, used, count } = shape;
  const { cells, way } = headerCellsOf(line, shape);
  const { first, filled, extent, texts, values } = cells;
  const { fits, misfits } = fitOf(cells, looks);
  // Among lines of other kinds, a line's neighbours say nothing of it.
  const near = (step: number): Cells | undefined => (kind ? own : lines[index + step]?.cells(dialect));
  const [up, farUp, down, farDown] = [near(-1), near(-2), near(1), near(2)];
  const below = [1, 2, 3, 4, 5, 6, 7, 8].map(near);

  const isKeyed = looks[shape.first] === Look.WORD;
  const hasLabel = cells.looks[first] === Look.WORD;
  const lacksKey = first > shape.first;
  const isRow = (other?: Cells): boolean =>
    other?.first === shape.first && (other.looks[other.first] === Look.WORD) === isKeyed && isRowOf(other, shape);
  const isWords = (other?: Cells): boolean =>
    other?.values === 0 && other.filled * 2 > used && other.extent <= count + 1;
  const isNamesLike = (at: number): boolean => {
    const other = lines[at] && !kind ? headerCellsOf(lines[at], shape).cells : undefined;
    return other?.values === 0 && other.extent <= count && new Set(filledTexts(other)).size >= Math.max(2, used);
  };
  const endsSoon = below.some((other, step) =>
    other ? !isRowOf(other, shape) || lines[index + step + 1]?.afterBlank : isLast,
  );
  const maySumUp = (hasLabel || lacksKey) && fits > 0 && endsSoon && !kind;
  const series =
    values > 1 && (line.afterBlank || !isRow(farUp))
      ? seriesOf(cells) - Math.max(seriesOf(down), seriesOf(farDown))
      : 0;
  const width = Math.max(looks.length, count);
  const isSpaced = dialect?.delimiter.startsWith(" ") ?? false;
  const isMarked = COMMENT_MARK.test(own.texts[0]) && (isSpaced || own.texts[0] !== "#");
  const [text, textBelow] = [ofText(cells), down?.values === 0 ? ofText(down) : {}];

  // How many lines in a row have as many cells, with no blank line between.
  const gridReach = (way: number): number => {
    const isPart = (at: number): boolean =>
      lines[at]?.cells(dialect).texts.length === own.texts.length && !lines[way > 0 ? at : at + 1].afterBlank;
    let reach = 0;
    while (reach < NEARBY && own.texts.length > 1 && isPart(index + way * (reach + 1))) reach++;
    return reach / NEARBY;
  };

  const inTable: Features = {
    plainRow: continuesRows(own, shape),
    bias: 1,
    // Against the table's columns.
    fits: share(fits, valueColumns),
    manyFits: misfits === 0 && share(fits, 6),
    misfits: share(misfits, valueColumns),
    otherLooks: share(cells.looks.filter((look, at) => isValue(look) && look !== looks[at]).length, filled),
    keyFits: !hasLabel && !lacksKey && cells.looks[first] === looks[first],
    oddLabel: fits > 0 && hasLabel && !isKeyed && !lacksKey,
    lacksKey,
    coversAll: texts.filter((text, at) => text !== "" && looks[at]).length === used && extent <= width,
    wider: extent > width,
    narrower: extent < looks.length && (!dialect || texts.length < count),
    lone: filled === 1 && used > 1,
    // Of the table, and of how the line was cut.
    lag: table.lag,
    unrivalled: table.isUnrivalled ?? false,
    oneColumn: used === 1,
    twoColumns: used === 2,
    keyed: isKeyed,
    noValueColumn: valueColumns === 0,
    spaced: isSpaced,
    spacedWords: isSpaced && share(filled - values, filled),
    spacedOverTabs: isSpaced && line.text.includes("\t"),
    aligned: shape.stretches !== undefined,
    phrases: dialect?.hasPhrases ?? false,
    labelled: dialect?.isLabelled ?? false,
    knownKind: kind !== undefined,
    cutOtherwise: way !== undefined && (way !== "marks" || !isSpaced),
    sentence: (used === 1 || isSpaced) && values * 2 < filled && share(wordsOf(line.text).length - used, 6),
    pairInLine: cells.looks.includes(Look.WORD) && way !== "label" && KEY_AND_VALUE.test(line.text.slice(0, 80)),
    commentMark: isMarked,
    section: /^\s*\[[^[\]]{4,60}\][\s,;]*$/.test(line.text),
    rule: values === 0 && line.text.length < 2_000 && RULE.test(line.text),
    // Against the lines around it.
    top: index === 0,
    bottom: isLast && index === lines.length - 1,
    afterBlank: line.afterBlank,
    beforeBlank: lines[index + 1]?.afterBlank ?? false,
    likeAbove: likeness(cells, up),
    likeBelow: likeness(cells, down),
    keyLikeAbove:
      up?.styles[first] === cells.styles[first] && Math.abs(up.texts[first].length - texts[first].length) < 2,
    breaksAbove: fits > 0 && breaks(cells, up, farUp),
    breaksBelow: (values > 0 || valueColumns === 0) && breaks(cells, down, farDown),
    asWideAsAbove: !line.afterBlank && up?.filled === own.filled && up.extent === own.extent && !isRow(up),
    gridAbove: gridReach(-1),
    gridBelow: gridReach(1),
    sameCutBelow: down?.texts.length === texts.length && texts.length > 1,
    fullerBelow: share(Math.max(...below.map((other) => other?.filled ?? 0)) - filled, used),
    sameTagAbove: hasLabel && up?.texts[first] === texts[first],
    rowAbove: isRow(up),
    rowBelow: isRow(down),
    rowsBelow: shareOf(below, (other) => (other ? isRow(other) : !isLast)),
    pairAbove: up !== undefined && !isRow(up) && (ofText(up).keyAndValue || ofText(up).wordThenValue),
    wordsAbove: isWords(up) && !line.afterBlank,
    wordsBelow: isWords(down),
    gapsAbove: up?.values === 0 && up.filled > 1 && new Set(filledTexts(up)).size < used,
    shorterThanAbove:
      values + (up?.values ?? 1) === 0 && shareOf(texts, (cell, at) => cell.length < (up?.texts[at] ?? "").length),
    namesAbove: !line.afterBlank && isNamesLike(index - 1),
    namesBelow: !lines[index + 1]?.afterBlank && isNamesLike(index + 1),
    series: Math.max(0, series),
    ...(maySumUp ? summing(window, index, shape) : { sums: 0, extremes: 0 }),
    unitWordsBelow: textBelow.unitWords ?? 0,
    nameWordsBelow: textBelow.nameWords ?? 0,
  };
  return [inTable, text];
}
