import type { ReadOptions } from "../options.ts";
import { needsQualifying, type Role } from "./below-names.ts";
import { coverage } from "./blocks.ts";
import { givesLabelledUnits, givesTypes, isTitleRow, unitShare } from "./row-kinds.ts";
import { commentMarkOf, filledCells, hasLetter, isValue, Look, type SampleRow, withoutCommentMark } from "./sample.ts";
import { isColumnSettingLabel, isHeaderWord, looksLikeUnit } from "./vocabulary.ts";

const MOST_GROUP_ROWS = 4;
const MOST_ROWS = 16;

/** Whether a row above the names groups them, as merged cells do, and is no title or setting. */
function isGroupRow(row: SampleRow, names: SampleRow, looks: readonly number[]): boolean {
  const labels = new Set(filledCells(row));
  const isTitle = (labels.size === 1 && row.first <= names.first) || isTitleRow(row, looks);
  const isSetting = row.cells.some((cell) => /[:=]$|: /.test(cell)) || commentMarkOf(row.cells[0]) !== undefined;
  if (isTitle || isSetting || givesTypes(row) || row.extent > Math.max(names.extent, looks.length)) return false;
  const words = row.cells.filter((_, at) => row.looks[at] === Look.WORD);
  if (words.filter(hasLetter).length * 2 < words.length) return false;
  const sharesCorner = row.first === names.first && looks.slice(0, row.first).some(isValue);
  const spans =
    row.first > names.first || sharesCorner || row.filled < row.extent - row.first || labels.size < row.filled;
  const namesGap = row.cells.some(
    (cell, at) => !names.cells[at] && (isHeaderWord(cell) || (cell !== "" && row.filled > 2)),
  );
  if (namesGap && !row.looks.some(isValue)) return true;
  if (needsQualifying(names, looks) && (spans || row.hasMergedCells)) return true;
  // Titles and notes are merged too. They start at the left, and have cells that group nothing.
  const standsOverOne = (cell: string, at: number): boolean =>
    cell !== "" && cell !== names.cells[at] && (at + 1 === names.extent || Boolean(row.cells[at + 1]));
  if (row.hasMergedCells) return row.first > names.first || !row.cells.some(standsOverOne);
  return spans && !row.looks.some(isValue) && (row.first > names.first ? row.filled > 1 : labels.size < row.filled);
}

/** Some files give the units first, and the names right below them. */
function isUnitsRow(row: SampleRow, names: SampleRow, looks: readonly number[]): boolean {
  if (row.filled < 2 || row.extent > names.extent || row.looks.some(isValue)) return false;
  // `Range,V,V` is a setting, and so is `Unit:,Pump 3`.
  const corner = withoutCommentMark(row.cells[0]);
  const isLabelled = givesLabelledUnits(row) && row.extent === names.extent && row.cells.some(looksLikeUnit);
  if (hasLetter(corner) && !looksLikeUnit(corner) && !isLabelled) return false;
  // `A,,B,` groups the names, though its letters are units too.
  const isLettered = row.cells.every((cell) => cell.length < 2) && coverage(row, looks) < 1;
  return !isLettered && unitShare(row, looks) > 0.6 && coverage(row, looks) >= 0.5;
}

/** Whether the row has a label and then cells only where the names leave off, as `Upper limit,,9,9` over `No,Time,,`. */
function specifiesUnnamed(row: SampleRow, names: SampleRow, looks: readonly number[]): boolean {
  if (row.filled < 2 || row.looks[row.first] !== Look.WORD || row.first >= names.extent) return false;
  const isBeside = row.cells.every((cell, at) => cell === "" || at === row.first || (at >= names.extent && looks[at]));
  return isBeside && (row.looks.some(isValue) || givesLabelledUnits(row) || isColumnSettingLabel(row.cells[row.first]));
}

/** The rows of the header from its top down to the names, each with what it is. `unitsLine` is what the options say. */
export function rowsDownToNames(
  rows: readonly SampleRow[],
  names: SampleRow,
  looks: readonly number[],
  wantsUnits: boolean,
  unitsLine: ReadOptions["unitsRow"],
): [SampleRow, Role][] {
  const at = rows.indexOf(names);
  const roles: [SampleRow, Role][] = [[names, "names"]];
  let groups = 0;
  for (let index = at - 1; index >= Math.max(0, at - MOST_ROWS) && !rows[index + 1].afterBlank; index--) {
    const row = rows[index];
    if (row.line === unitsLine) roles.unshift([row, "units"]);
    else if (specifiesUnnamed(row, names, looks))
      roles.unshift([row, wantsUnits && givesLabelledUnits(row) ? "units" : "setting"]);
    else if (wantsUnits && index === at - 1 && isUnitsRow(row, names, looks)) roles.unshift([row, "units"]);
    else if (groups++ < MOST_GROUP_ROWS && isGroupRow(row, names, looks)) roles.unshift([row, "names"]);
    else break;
  }
  return roles;
}
