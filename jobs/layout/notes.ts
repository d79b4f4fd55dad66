import { freeName, type Properties } from "../../table/schema.ts";
import { filledCells, isValue, Look, type SampleRow, withoutCommentMark } from "./sample.ts";

export type Pair = [key: string, value: string];

// A colon between digits is a clock's, and one before a slash is a path's or an address's.
const KEY_AND_VALUE = /^([^:=：\t]{1,100}?)\s*(?:=|：|:(?![/\\])(?<!\d:(?=\d))|\t|;| {2,}(?![ :=]))\s*(.*)$/s;

function splitPair(text: string): Pair | undefined {
  const match = KEY_AND_VALUE.exec(text);
  return match && /\p{L}/u.test(match[1]) ? [match[1].trim(), match[2].replace(/^[:=]\s+/, "").trim()] : undefined;
}

function uncommentedCells(row: SampleRow): string[] {
  const cells = filledCells(row);
  return [withoutCommentMark(cells[0]), ...cells.slice(1)].filter((cell) => cell !== "");
}

function keyOf(cell: string): string {
  return cell.replace(/\s*[:=：]$/, "");
}

/** `Operator:`, `Ann`, `Lot:`, `7`, or the same without colons where the values are numbers. */
function alternatingPairs(row: SampleRow, cells: readonly string[]): Pair[] | undefined {
  const looks = row.looks.filter((look) => look !== Look.EMPTY);
  if (cells.length < 4 || cells.length % 2 === 1 || looks.length !== cells.length) return undefined;
  const keys = cells.filter((_, at) => at % 2 === 0);
  const alternates = looks.every((look, at) => at % 2 === 1 || look === Look.WORD) && isValue(looks[looks.length - 1]);
  if (!alternates && !keys.every((key) => key.endsWith(":"))) return undefined;
  return keys.map((key, at) => [keyOf(key), cells[at * 2 + 1]]);
}

function pairsOfRow(row: SampleRow, isTagged: boolean, spaced: boolean): Pair[] {
  const cells = uncommentedCells(row);
  if (cells.length === 0 || cells.every((cell) => /^[-=_*+]+$/.test(cell))) return [];
  const line = withoutCommentMark(row.text?.trim() ?? cells.join(" "));
  const whole = (cells.length === 1 && !spaced ? cells[0] : line).replace(/(?<![,;\t|])[,;\t|]+$/, "");
  const own = cells.map(splitPair);
  if (cells.length > 1 && own.every((pair) => pair?.[1])) return own as Pair[];
  // A separator inside a line of free text does not make cells of it.
  if (cells.length === 1 || spaced || own[0]?.[1]) return [splitPair(whole) ?? ["", whole]];
  if (row.looks[row.first] !== Look.WORD && cells.length === row.filled) return [["", whole]];
  const keyCells = isTagged && cells.length > 2 ? 2 : 1;
  const pair: Pair = [keyOf(cells.slice(0, keyCells).join(" ")), cells.slice(keyCells).join(", ")];
  return alternatingPairs(row, cells) ?? [pair];
}

/** Whether the row names the cells of the one below it, and of no more. */
function namesOneRow(rows: readonly SampleRow[], index: number): boolean {
  const [row, below, next]: (SampleRow | undefined)[] = rows.slice(index, index + 3);
  if (!row || !below || row.filled < 3 || below.afterBlank || below.extent > row.extent || below.filled < 3)
    return false;
  const isAlone = (other: SampleRow | undefined, gap: boolean): boolean => !other || gap || other.extent !== row.extent;
  const standsApart = isAlone(next, next?.afterBlank ?? true) && isAlone(rows[index - 1], row.afterBlank);
  return standsApart && !row.looks.some(isValue) && below.looks.some(isValue) && row.cells[0] !== below.cells[0];
}

/** The keys and values in the lines around a table. A line of free text has the key "". */
export function pairsOf(rows: readonly SampleRow[], spaced: boolean): Pair[] {
  const pairs: Pair[] = [];
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    if (!spaced && namesOneRow(rows, index)) {
      const below = rows[++index];
      pairs.push(
        ...row.cells.slice(0, row.extent).map((cell, at): Pair => [withoutCommentMark(cell), below.cells[at] ?? ""]),
      );
      continue;
    }
    const isTagged = [rows[index - 1], rows[index + 1]].some((other) => other?.cells[0] === row.cells[0]);
    pairs.push(...pairsOfRow(row, isTagged, spaced));
  }
  return pairs.filter(([key, value]) => key !== "" || value !== "");
}

/** Adds pairs to properties. No pair replaces another, and free text is filed under `freeTextKey`. */
export function withPairs(properties: Properties, pairs: readonly Pair[], freeTextKey: string): Properties {
  const entries = Object.entries(properties);
  const taken = new Set(Object.keys(properties));
  const copies = new Map<string, number>();
  for (const [given, value] of pairs) {
    const wanted = given || (freeTextKey === "title" && taken.has("title") ? "comment" : freeTextKey);
    const copy = (copies.get(wanted) ?? 0) + 1;
    copies.set(wanted, copy);
    const key = freeName(copy > 1 ? `${wanted}_${copy}` : wanted, taken);
    taken.add(key);
    entries.push([key, value]);
  }
  return Object.fromEntries(entries);
}
