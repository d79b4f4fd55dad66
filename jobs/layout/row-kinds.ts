// What a row above the data may be, judged by its own cells.

import { hasDistinctCells } from "./blocks.ts";
import { filledCells, isValue, Look, type SampleRow } from "./sample.ts";
import {
  isHeaderWord,
  isNamesLabel,
  isQuantityName,
  isTitleLabel,
  isTypeName,
  isUnitsLabel,
  looksLikeUnit,
  unitInName,
} from "./vocabulary.ts";

/** `Units,V,mA`. With no unit after it, a bare `Unit` names the first column. */
export function givesLabelledUnits(row: SampleRow): boolean {
  const label = row.cells[row.first];
  if (!isUnitsLabel(label)) return false;
  return /\W/.test(label) || row.filled === 1 || filledCells(row).filter(looksLikeUnit).length * 3 >= row.filled - 1;
}

/** `datetime,float,int`. By themselves, `Date` and `Text` are names. */
export function givesTypes(row: SampleRow): boolean {
  const cells = filledCells(row);
  return (
    cells.length > 1 &&
    cells.filter(isTypeName).length * 3 >= cells.length * 2 &&
    cells.some((cell) => isTypeName(cell) && /int|float|double|real|num|\[/i.test(cell) && !/^number$/i.test(cell))
  );
}

/** Whether most of a row says again what stands above it, as `Start Date` does below `START_DATE`. */
export function restates(lower: SampleRow, upper: SampleRow): boolean {
  const letters = (cell = ""): string => cell.toLowerCase().replace(/[ _]/g, "");
  const same = lower.cells.filter((cell, at) => cell !== "" && letters(cell) === letters(upper.cells[at]));
  return upper.filled === lower.filled && hasDistinctCells(upper) && same.length > 1 && same.length * 3 > lower.filled;
}

/** How much of a row reads as units, from 0 to 1. Cells past the data, and marks for "no unit", do not count. */
export function unitShare(row: SampleRow, looks: readonly number[]): number {
  if (givesLabelledUnits(row)) return 1;
  // `Year,Month,Day,Hour` names the parts of a date.
  if (row.cells.some((cell, at) => /^year$/i.test(cell) && /^(?:month|day|doy)$/i.test(row.cells[at + 1] ?? "")))
    return 0;
  const shareOver = (isCounted: (look: number) => boolean): number => {
    const judged = row.cells.filter(
      (cell, at) => cell !== "" && cell !== "#" && row.looks[at] !== Look.NULL_WORD && isCounted(looks[at]),
    );
    return judged.length === 0 ? 0 : judged.filter(looksLikeUnit).length / judged.length;
  };
  const overAll = shareOver((look = Look.EMPTY) => looks.length === 0 || look !== Look.EMPTY);
  // Only numbers have units, so the cells over other columns may say anything.
  return overAll > 0 && row.filled > 3
    ? Math.max(
        overAll,
        shareOver((look) => look === Look.NUMBER),
      )
    : overAll;
}

export function isTelling(cell: string): boolean {
  return isHeaderWord(cell) || unitInName(cell) !== undefined;
}

/** How many cells are names on their face, like `Time` and `Load (kN)`. */
export function tellingNames(row: SampleRow): number {
  return filledCells(row).filter(isTelling).length;
}

/** The same where the columns are known. `Voltage` is a name over numbers, but among words it may be a test step. */
export function tellingNamesOver(row: SampleRow, looks: readonly number[]): number {
  return row.cells.filter((cell, at) => isTelling(cell) || (looks[at] === Look.NUMBER && isQuantityName(cell))).length;
}

/** Whether the row is about the whole file: it begins with `Operator` or the like, over a column that cannot hold that. */
export function isTitleRow(row: SampleRow, looks: readonly number[]): boolean {
  const isAtLeft = isValue(looks[row.first]) && looks.findIndex((look) => look !== Look.EMPTY) === row.first;
  return isAtLeft && isTitleLabel(row.cells[row.first]) && tellingNamesOver(row, looks) * 2 < row.filled;
}

export function keyIn(cell: string): string | undefined {
  return /^([^(]*?)(?:=|\D:)\s*\S/.exec(cell)?.[1];
}

/** `Operator:,Ann`, `Gain = 2`, `User: Ann,Run: 4` or `Started,2026-01-13`. */
export function isSetting(row: SampleRow): boolean {
  const cells = filledCells(row);
  if (cells.length > 2 && isNamesLabel(cells[0])) return false;
  if (/[:=]$/.test(cells[0]) && !/[:=]$/.test(cells[cells.length - 1])) return true;
  // In `T=20,T=30` the keys are alike, and the cells are names.
  if (cells.every((cell) => keyIn(cell) !== undefined)) {
    if (new Set(cells.map(keyIn)).size === cells.length || new Set(cells).size === 1) return true;
  }
  if (cells.some((cell) => cell.endsWith("="))) return true;
  return cells.length === 2 && row.looks[row.first] === Look.WORD && row.looks[row.extent - 1] === Look.TIME;
}
