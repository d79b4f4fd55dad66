import type { ReadOptions } from "../options.ts";
import { coverage, fitOf, hasDistinctCells, hasStrangeLabel, isFailedReading } from "./blocks.ts";
import type { Candidate } from "./find-table.ts";
import { FARTHEST_HEADER } from "./names-row.ts";
import { holdsCounts, isNumbering } from "./numeric-header.ts";
import { givesTypes, restates, tellingNamesOver, unitShare } from "./row-kinds.ts";
import { commentMarkOf, filledCells, hasFraction, isRule, isValue, Look, type SampleRow } from "./sample.ts";
import { specificationRows } from "./specification.ts";
import {
  bareUnit,
  isColumnSettingLabel,
  isHeaderWord,
  isKnownUnit,
  isQuantityName,
  isUnitsLabel,
  looksLikeUnit,
} from "./vocabulary.ts";

/** A reading may have words for its values, but hardly this many different ones. */
const MOST_WORDS_FOR_VALUES = 5;

/** Whether names are repeated or missing, so that they need a second row. */
export function needsQualifying(row: SampleRow, looks: readonly number[]): boolean {
  return !hasDistinctCells(row) || coverage(row, looks) < 1;
}

/** What a row next to the names is. */
export type Role = "units" | "names" | "setting" | "format" | "note" | "data";

/** `isApart` says that a gap parts the row from the table's body. */
function roleBelow(row: SampleRow, table: Candidate, names: SampleRow, wantsUnits: boolean, isApart: boolean): Role {
  const { looks, measured } = table;
  const { fits, misfits } = fitOf(row, looks);
  const label = row.cells[row.first];
  const isLone = row.filled === 1 && names.filled > 1 && row.looks[row.first] === Look.WORD;
  if (isRule(row) || (isLone && commentMarkOf(label))) return "note";
  if (isFailedReading(row, looks)) return "data";
  if (fits === 0 && misfits > 0 && restates(row, names) && !isUnitsRow(row, table)) return "format";
  if (misfits > 0 && givesTypes(row)) return "format";
  const isLabelled = row.filled > 1 && hasStrangeLabel(row, looks);
  // `min` may be the unit of the first column.
  const isUnit = fits === 0 && (isUnitsLabel(label) || isKnownUnit(label));
  if (isLabelled && !isUnit && isColumnSettingLabel(label)) return "setting";
  if (fits > 0) return isLabelled && (isApart || (isHeaderWord(label) && holdsCounts(row))) ? "setting" : "data";
  if (isLone && row.first === names.first && misfits > 0 && !isKnownUnit(bareUnit(label))) return "note";
  if (wantsUnits && isUnitsRow(row, table)) return "units";
  if (!measured || misfits === 0 || (row.filled === 1 && row.first === names.first)) return "data";
  if (isLabelled && looks[row.first] === Look.EMPTY) return "setting";
  // Where rows begin with a word, one more row of words is a reading, unless the names above it need it.
  const mayBeReading =
    row.first === names.first &&
    looks[row.first] === Look.WORD &&
    row.looks[row.first] === Look.WORD &&
    tellingNamesOver(row, looks) === 0 &&
    (misfits <= MOST_WORDS_FOR_VALUES || !hasDistinctCells(row));
  const isOneWord = row.filled > 1 && new Set(row.cells.slice(0, row.extent)).size === 1;
  if (mayBeReading && !needsQualifying(names, looks)) return "data";
  if (describesColumns(row) && !needsQualifying(names, looks)) return "format";
  return row.looks.includes(Look.WORD) && !isOneWord ? "names" : "format";
}

/** Whether the row has a symbol for each column, or a phrase: too little or too much for the rest of a name. */
function describesColumns(row: SampleRow): boolean {
  const cells = filledCells(row);
  const words = cells.join(" ").split(" ").length;
  return cells.length > 2 && (cells.every((cell) => /^\p{L}$/u.test(cell)) || words >= cells.length * 3);
}

function isUnitsRow(row: SampleRow, { looks, measured, names, rows }: Candidate): boolean {
  if (!looks.some(isValue)) {
    // A test that stops before its first reading leaves only its header.
    const awaitsReadings = rows.length === 1 && row.filled > 1 && names?.cells.some(isQuantityName) === true;
    return filledCells(row).every((cell) => (awaitsReadings ? looksLikeUnit(cell) : bareUnit(cell) !== cell));
  }
  if (row.filled > 1 && row.cells.every((cell) => /^-?$/.test(cell))) return true;
  const { misfits } = fitOf(row, looks);
  // Gaps are where a column has no unit, so a row with gaps needs fewer that are known.
  const leastShare = measured && misfits > 1 && coverage(row, looks) < 1 ? 0.25 : 0.5;
  return misfits > 0 && unitShare(row, looks) >= leastShare;
}

/** Whether several labelled rows stand between the names at `at` and the body, and a blank line after them. */
function hasSettingsApart(rows: readonly SampleRow[], at: number, { rows: [body], looks }: Candidate): boolean {
  const between = body?.afterBlank ? rows.slice(at + 1, rows.indexOf(body)) : [];
  return between.filter((row) => fitOf(row, looks).fits > 0 && hasStrangeLabel(row, looks)).length > 1;
}

/**
 * Whether the row only numbers the columns, or counts their samples. Readings with fractions follow it, and a blank
 * line parts it from them or it lacks the time or position that they begin with.
 */
function numbersColumns(rows: readonly SampleRow[], row: SampleRow, looks: readonly number[]): boolean {
  const next: SampleRow | undefined = rows[rows.indexOf(row) + 1];
  if (!next || row.afterBlank) return false;
  const key = looks.findIndex(isValue);
  const isApart = next.afterBlank ? isNumbering(row) : !row.cells[key] && Boolean(next.cells[key]) && holdsCounts(row);
  return isApart && next.cells.some((cell, at) => row.looks[at] === Look.NUMBER && hasFraction(cell));
}

/** The rows between the names and the data, each with what it is. `unitsLine` is what the options say. */
export function rowsBelowNames(
  rows: readonly SampleRow[],
  names: SampleRow,
  table: Candidate,
  unitsLine: ReadOptions["unitsRow"],
): Map<SampleRow, Role> {
  const at = rows.indexOf(names);
  const givenUnits = rows.find(({ line }) => line === unitsLine);
  const isApart = hasSettingsApart(rows, at, table);
  const specification = specificationRows(rows.slice(at, at + FARTHEST_HEADER));
  const roles = new Map<SampleRow, Role>();
  let wantsUnits = !unitsLine;
  for (const row of rows.slice(at + 1, at + 1 + FARTHEST_HEADER)) {
    let role = roleBelow(row, table, names, wantsUnits, isApart);
    if (specification.has(row) && role !== "units")
      role = wantsUnits && isUnitsLabel(row.cells[row.first]) ? "units" : "setting";
    if (row === givenUnits) role = "units";
    if (role === "data" && givenUnits && row.line < givenUnits.line) role = "names";
    if (role === "data" && numbersColumns(rows, row, table.looks)) role = "format";
    if (role === "data") break;
    roles.set(row, role);
    wantsUnits &&= role !== "units";
  }
  return roles;
}
