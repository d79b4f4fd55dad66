import { freeName, type Properties } from "../../table/schema.ts";
import type { Dialect } from "../formats/delimited/tokenizer.ts";
import type { Pair } from "./layout.ts";
import { type Cells, filledTexts, isValue, type Line, Look, withoutCommentMark } from "./line.ts";

// A colon between digits is a clock's, and one before a slash is a path's or an address's.
const KEY_AND_VALUE = /^([^:=：\t]{1,100}?)\s*(?:=|：|:(?![/\\])(?<!\d:(?=\d))|\t|;| {2,}(?![ :=]))\s*(.*)$/s;

function splitPair(text: string): Pair | undefined {
  const match = KEY_AND_VALUE.exec(text);
  return match && /\p{L}/u.test(match[1]) ? [match[1].trim(), match[2].replace(/^[:=]\s+/, "").trim()] : undefined;
}

function keyOf(cell: string): string {
  return cell.replace(/\s*[:=：]$/, "");
}

/** `Operator:`, `Ann`, `Lot:`, `7`, or the same without colons where the values are numbers. */
function alternatingPairs(row: Cells, cells: readonly string[]): Pair[] | undefined {
  const looks = row.looks.filter((look) => look !== Look.EMPTY);
  if (cells.length < 4 || cells.length % 2 === 1 || looks.length !== cells.length) return undefined;
  const keys = cells.filter((_, at) => at % 2 === 0);
  const alternates = looks.every((look, at) => at % 2 === 1 || look === Look.WORD) && isValue(looks[looks.length - 1]);
  if (!alternates && !keys.every((key) => key.endsWith(":"))) return undefined;
  return keys.map((key, at) => [keyOf(key), cells[at * 2 + 1]]);
}

/** Whether the line is of several values and nothing else. */
export function isValuesOnly({ values, filled }: Cells): boolean {
  return values > 1 && values === filled;
}

/** The keys and values of a line beside a table. `isTagged` says that a neighbour begins with the same cell. */
export function pairsOf(line: Line, dialect: Dialect | undefined, isTagged: boolean): Pair[] {
  const row = line.cells(dialect);
  const spaced = dialect?.delimiter.startsWith(" ");
  const cells = filledTexts(row)
    .map((cell, at) => (at === 0 ? withoutCommentMark(cell) : cell))
    .filter((cell) => cell !== "");
  if (cells.length === 0 || cells.every((cell) => /^[-=_*+]+$/.test(cell))) return [];
  const text = cells.length === 1 && !spaced ? cells[0] : withoutCommentMark(line.text.trim());
  const whole = text.replace(/(?<![,;\t|])[,;\t|]+$/, "");
  if (isValuesOnly(row)) return [[`line ${line.start.line}`, whole]];
  const own = cells.map(splitPair);
  if (cells.length > 1 && own.every((pair) => pair?.[1])) return own as Pair[];
  // A separator inside a line of free text does not make cells of it.
  if (cells.length === 1 || spaced || own[0]?.[1]) return [splitPair(whole) ?? ["", whole]];
  if (row.looks[row.first] !== Look.WORD && cells.length === row.filled) return [["", whole]];
  const keyCells = isTagged && cells.length > 2 ? 2 : 1;
  const pair: Pair = [keyOf(cells.slice(0, keyCells).join(" ")), cells.slice(keyCells).join(", ")];
  return alternatingPairs(row, cells) ?? [pair];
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
