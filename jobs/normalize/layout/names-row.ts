import { type Block, columnLooks, fitOf, hasDistinctCells } from "./blocks.ts";
import { commentMarkOf, isValue, Look, patternOf, type SampleRow } from "./sample.ts";
import { isHeaderWord, isUnitsLabel, looksLikeUnit } from "./vocabulary.ts";

const FARTHEST_HEADER = 12;
const DEEPEST_HEADER_IN_TEXT = 200;

function shareOf(row: SampleRow, test: (cell: string, position: number) => boolean): number {
  return row.cells.filter((cell, position) => cell !== "" && test(cell, position)).length / row.filled;
}

/** The share of the data's columns that the row gives a name to. */
export function coverage(row: SampleRow, looks: readonly number[]): number {
  const used = [...looks.keys()].filter((position) => looks[position] !== Look.EMPTY);
  return used.length === 0 ? 1 : used.filter((position) => row.cells[position]).length / used.length;
}

/** How much of a row reads as units, from 0 to 1. Cells past the data, and marks for "no unit", do not count. */
export function unitShare(row: SampleRow, looks: readonly number[]): number {
  if (isUnitsLabel(row.cells[row.first])) return 1;
  const judged = row.cells.filter((cell, position) => {
    const isPastData = looks.length > 0 && (looks[position] ?? Look.EMPTY) === Look.EMPTY;
    return cell !== "" && cell !== "#" && row.looks[position] !== Look.NULL_WORD && !isPastData;
  });
  return judged.length === 0 ? 0 : judged.filter(looksLikeUnit).length / judged.length;
}

function numbersOf(row: SampleRow): number[] {
  return row.cells
    .filter((_, position) => row.looks[position] === Look.NUMBER)
    .map((cell) => Number(cell.replace(",", ".")));
}

function isSeries(numbers: readonly number[]): boolean {
  const step = numbers[1] - numbers[0];
  const even = (number: number, at: number): boolean =>
    at === 0 || Math.abs(number - numbers[at - 1] - step) <= Math.abs(step) / 20;
  return numbers.length > 1 && step !== 0 && numbers.every(even);
}

/** Whether a block's first row is a header of numbers: channels, years, wavelengths. */
function hasNumericHeader({ rows }: Block, above: SampleRow | undefined): boolean {
  if (rows.length < 2) return false;
  const [top, ...rest] = rows;
  const looks = columnLooks(rest);
  if (coverage(top, looks) < 0.5) return false;
  const alwaysValues = (position: number): boolean => rest.every((row) => row.looks[position] !== Look.WORD);
  const hasNames = top.looks.some((look, at) => look === Look.WORD && isValue(looks[at]) && alwaysValues(at));
  const numbers = numbersOf(top);
  // Any two numbers are a series, so two must be neighbours to stand out.
  const isLike = (row: SampleRow): boolean => {
    const own = numbersOf(row).slice(-numbers.length);
    return isSeries(own) && (own.length > 2 || Math.abs(own[1] - own[0]) === 1);
  };
  const standsOut = isLike(top) && !rest.slice(0, 5).every(isLike);
  const isUnderNames = above !== undefined && coverage(above, looks) > 0.7 && !above.looks.some(isValue);
  if (isUnderNames) return false;
  if (hasNames) return true;
  if (!standsOut) return false;
  const areYears = numbers.every((number) => Number.isInteger(number) && number >= 1900 && number <= 2100);
  const corner =
    top.first > rest[0].first || (top.looks[top.first] === Look.WORD && isHeaderWord(top.cells[top.first]));
  const overFractions = !/[.,]/.test(top.cells.join("")) && rest.every((row) => /[.,]/.test(row.cells[row.extent - 1]));
  return areYears || corner || (numbers.length > 2 && overFractions);
}

/** The row that names the columns of a block of values, if there is one. */
export function namesAbove(rows: readonly SampleRow[], block: Block): SampleRow | undefined {
  const { looks } = block;
  let top = rows.indexOf(block.rows[0]);
  if (hasNumericHeader(block, rows[top - 1])) return block.rows[0];
  // Rows with an odd cell may stand between the header and the block.
  for (; top > 1; top--) {
    const row = rows[top - 1];
    const { fits, misfits } = fitOf(row, looks);
    const isKeyAndValue = row.filled === 2 && row.looks[row.first] === Look.WORD && isValue(looks[row.first]);
    if (fits === 0 || misfits > fits || isKeyAndValue || rows[top].afterBlank || coverage(row, looks) < 0.5) break;
    if (hasNumericHeader({ rows: [row, ...block.rows], looks }, rows[top - 2])) return row;
  }

  let best: SampleRow | undefined;
  let bestScore = 0.45;
  let distance = 0;
  for (let index = top - 1; index >= Math.max(0, top - FARTHEST_HEADER); index--) {
    const row = rows[index];
    const above: SampleRow | undefined = rows[index - 1];
    const { fits, misfits } = fitOf(row, looks);
    const covered = coverage(row, looks);
    const hasNamesAbove =
      above !== undefined &&
      !row.afterBlank &&
      above.extent >= Math.min(row.extent, looks.length) &&
      coverage(above, looks) >= 0.5;
    const isUnits =
      hasNamesAbove && unitShare(row, looks) >= 0.5 && (fitOf(above, looks).misfits > 0 || above.filled > 2);
    const isAboveUnits = index + 1 < top && unitShare(rows[index + 1], looks) >= 0.5;
    const score =
      covered +
      0.3 * (new Set(row.cells.filter((cell) => cell !== "")).size / row.filled) +
      0.3 * shareOf(row, isHeaderWord) -
      (isUnits ? 0.8 : 0) -
      (isAboveUnits ? 0 : 1.2 * (fits / Math.max(1, fits + misfits))) -
      1.8 * shareOf(row, (cell, position) => position < row.extent - 1 && /[:=]$/.test(cell)) -
      (row.extent > looks.length * 2 + 2 ? 0.3 : 0) -
      0.12 * distance;
    const isSetting = row.filled === 1 && /[:=]\s*\S/.test(row.cells[row.first]);
    const isTitle = row.filled === 1 && looks.length > 1 && row.first === 0;
    const hasNames = misfits > 0 && (fits === 0 || row.looks.includes(Look.WORD));
    if (covered >= 0.45 && hasNames && !isSetting && !isTitle && score > bestScore) {
      best = row;
      bestScore = score;
    }
    if (!isUnits) distance++;
  }
  return best && endsSettings(rows, best, top, looks) ? undefined : best;
}

/** Whether the row is one of several keys and values above two columns of data that have no header. */
function endsSettings(rows: readonly SampleRow[], row: SampleRow, top: number, looks: readonly number[]): boolean {
  const between = rows.slice(rows.indexOf(row), top);
  const settings = between.filter(
    (line) => line.filled === 2 && fitOf(line, looks).fits === 1 && line.looks[0] === Look.WORD,
  );
  if (row.filled !== 2 || settings.length === 0) return false;
  const earlier = rows[rows.indexOf(row) - 1]?.filled === 2 && !row.afterBlank;
  return settings.length > 1 || (earlier && unitShare(between[between.length - 1], looks) < 0.5);
}

/** The row that names the columns of a block of mostly words. It is the first, unless a later one is clearly better. */
export function namesWithin({ rows }: Block): SampleRow | undefined {
  const body = rows.slice(Math.ceil(rows.length / 2));
  const looks = columnLooks(body);
  const patterns = looks.map(
    (_, position) => new Set(body.slice(-50).map((row) => patternOf(row.cells[position] ?? ""))),
  );
  let best: SampleRow | undefined;
  let bestScore = 0;
  let dataAbove = false;
  for (const [index, row] of rows.slice(0, Math.min(DEEPEST_HEADER_IN_TEXT, Math.max(1, rows.length - 1))).entries()) {
    const { fits, misfits } = fitOf(row, looks);
    if (row.afterBlank) dataAbove = false;
    const isUnfamiliar = (cell: string, position: number): boolean => !patterns[position]?.has(patternOf(cell));
    const recurs = shareOf(row, (cell, position) =>
      body.slice(-50).some((other) => other !== row && other.cells[position] === cell),
    );
    const score =
      coverage(row, looks) +
      0.5 * shareOf(row, isUnfamiliar) +
      0.6 * shareOf(row, isHeaderWord) +
      (index === 0 ? 0.25 : row.afterBlank && misfits > 0 ? 0.4 : 0) +
      (hasDistinctCells(row) ? 0 : -0.3) -
      (index > 0 ? recurs : 0) -
      (dataAbove ? 0.2 : 0) -
      (commentMarkOf(row.cells[0]) && row.filled === 1 && rows.length > 1 ? 0.6 : 0) -
      shareOf(row, (cell, position) => /[:=]$/.test(cell) || (index > 0 && isValue(row.looks[position])));
    const isData = fits > misfits || !row.looks.includes(Look.WORD) || (rows.length === 1 && row.looks.some(isValue));
    // A row of words in the midst of a table is an odd row, not a header, unless something speaks for it.
    const mayLead =
      index === 0 || ((misfits > 0 || row.afterBlank) && (row.afterBlank || shareOf(row, isHeaderWord) > 0));
    if (!isData && mayLead && score > bestScore) {
      best = row;
      bestScore = score;
    }
    dataAbove ||= fits > 0;
  }
  if (best || rows.length < 2) return best;
  return hasNumericHeader({ rows, looks }, undefined) ? rows[0] : undefined;
}
