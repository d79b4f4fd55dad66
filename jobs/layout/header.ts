import type { Properties } from "../../table/schema.ts";
import type { ReadOptions } from "../options.ts";
import { rowsDownToNames } from "./above-names.ts";
import { rowsBelowNames } from "./below-names.ts";
import { hasDistinctCells } from "./blocks.ts";
import type { Candidate } from "./find-table.ts";
import { commentMarkOf, filledCells, Look, type SampleRow, withoutCommentMark } from "./sample.ts";
import { bareUnit, isHeaderWord, isNamesLabel, isUnitsLabel, looksLikeUnit } from "./vocabulary.ts";

/** What the rows between the preamble and the data say. */
export interface Header {
  /** As given: they may be empty or repeated. */
  names: string[];
  columnProperties: Properties[];
  /** All the rows that were used, from the top. */
  rows: SampleRow[];
  unitsRow?: SampleRow;
  /** Lines among them that belong with the preamble. */
  notes: SampleRow[];
  /** Settings that stand in the header's rows, past the data. */
  settings: [string, string][];
}

/** Each label also stands over the empty cells to its right. */
function spread(cells: readonly string[], width: number, covers: (position: number) => boolean): string[] {
  const labels: string[] = [];
  for (let at = 0; at < width; at++) labels.push(cells[at] || (at > 0 && covers(at) ? labels[at - 1] : ""));
  return labels;
}

function joinLevels(levels: readonly (readonly string[])[]): string[] {
  const width = Math.max(0, ...levels.map((cells) => cells.length));
  const filled = levels.map((cells, level) =>
    spread(cells, width, (position) => levels.slice(level + 1).some((lower) => lower[position])),
  );
  const joined = (position: number): string =>
    [...new Set(filled.map((cells) => cells[position]).filter((part) => part !== ""))].join(" ");
  const names = filled.length === 1 ? filled[0] : Array.from({ length: width }, (_, position) => joined(position));
  return names.map((name) => name.replace(/\s*[\r\n]\s*/g, " "));
}

/** Takes the comment mark off a header that looks like a comment. `#` by itself, and `% done`, are names. */
function uncommented(row: SampleRow, rows: readonly SampleRow[]): string[] {
  const [first, ...rest] = row.cells;
  const mark = commentMarkOf(first)?.trim();
  if (mark === undefined || mark === first) return row.cells;
  const marksOtherLines = rows.some(
    (other) => other !== row && other.line < row.line + 3 && other.cells[0].startsWith(mark),
  );
  const isComment = marksOtherLines || mark === "//" || (mark.startsWith("#") && !/^# ?of\b/i.test(first));
  if (!isComment) return row.cells;
  const marksEach = filledCells(row).every((cell) => cell.startsWith(mark));
  return marksEach ? row.cells.map(withoutCommentMark) : [withoutCommentMark(first), ...rest];
}

/** Names are lined up over wide numbers by doubling the tab, which leaves more cells than any row has. */
function withoutAligningTabs(cells: string[], { text, filled, extent }: SampleRow, { rows }: Candidate): string[] {
  const isAligned = extent > filled && text?.includes("\t\t") && rows.every((row) => row.cells.length === filled);
  return isAligned && rows.length > 0 ? cells.filter((cell) => cell !== "") : cells;
}

/** Whether the row tells repeated names apart. */
function qualifies(row: SampleRow, names: SampleRow): boolean {
  return !hasDistinctCells(names) && row.filled * 2 >= names.filled;
}

function addProperty({ columnProperties }: Header, key: string, cells: readonly string[]): void {
  for (const [at, cell] of cells.entries())
    if (cell !== "") columnProperties[at] = { ...columnProperties[at], [key]: cell };
}

/** Besides units, their row may hold a setting past the data, or the name of a column: `Timestamp,degC,bar`. */
function addUnits(header: Header, row: SampleRow, cells: readonly string[], { names, looks }: Candidate): void {
  const units = cells.map(() => "");
  for (const [at, cell] of cells.entries()) {
    const name = header.names[at];
    if (isUnitsLabel(cell) || /^[-*]*$/.test(bareUnit(cell))) continue;
    if (row.looks[at] === Look.NUMBER && !looks[at] && name) header.settings.push([name, cell]);
    else if (names && !name && (isHeaderWord(cell) || !looksLikeUnit(cell))) header.names[at] = cell;
    else units[at] = bareUnit(cell);
  }
  addProperty(header, "unit", units);
}

/** Reads the names row of a table, with the rows above and below it that belong to the header. */
export function readHeader(rows: readonly SampleRow[], table: Candidate, { unitsRow: unitsLine }: ReadOptions): Header {
  const { names, looks } = table;
  const below = names ? [...rowsBelowNames(rows, names, table, unitsLine)] : [];
  const wantsUnits = !unitsLine && !below.some(([, role]) => role === "units");
  const upper = names ? rowsDownToNames(rows, names, looks, wantsUnits, unitsLine) : [];
  const header: Header = { names: [], columnProperties: [], rows: [], notes: [], settings: [] };
  const levels: string[][] = [];
  for (const [row, role] of [...upper, ...below]) {
    const cells = uncommented(row, rows);
    // What follows the units is no part of names that are whole without it.
    const isExtra = names && (header.unitsRow?.line ?? 0) > names.line && !qualifies(row, names);
    header.rows.push(row);
    if (role === "units") header.unitsRow = row;
    else if (role === "note") header.notes.push(row);
    else if (role === "setting")
      addProperty(header, row.cells[row.first].replace(/ ?(?:[:=]|-+>)$/, ""), cells.with(row.first, ""));
    else if (role === "format" || isExtra) addProperty(header, `line ${row.line}`, cells);
    else levels.push(withoutAligningTabs(cells, row, table));
  }
  const givenUnits = rows.find(({ line }) => line === unitsLine);
  if (givenUnits && !header.unitsRow) {
    header.unitsRow = givenUnits;
    header.rows = [...header.rows, givenUnits].sort((a, b) => a.line - b.line);
  }
  header.names = joinLevels(levels);
  if (header.names.length > 2 && isNamesLabel(header.names[0])) header.names[0] = "";
  if (header.unitsRow) addUnits(header, header.unitsRow, uncommented(header.unitsRow, rows), table);
  return header;
}
