// Where in a user's SQL a mistake is. DuckDB quotes the line with a caret below it, and syntax errors are given the same.
import type { Fault } from "../../../table/errors.ts";

const CONTEXT = 40;
const EXCERPT = /^(LINE (\d+): (?:\.\.\.)?)(.*?)(?:\.\.\.)?\n( *)\^/m;
const MISSING_NAME = /^There is no (?:table|view|routine|dataset) ("(?:[^"\\]|\\.)*")/;

/** A terminal gives two columns to Chinese, Japanese and Korean letters and to emoji, and none to an accent. */
function widthOf(letter: string): number {
  if (/\p{M}/u.test(letter)) return 0;
  return /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\p{Emoji_Presentation}]/u.test(letter)
    ? 2
    : 1;
}

/** `position` counts code points from 0, as DuckDB's parser does. */
export function excerptAt(sql: string, position: number): string {
  const letters = [...sql.trimEnd()];
  const before = letters.slice(0, position).join("").split("\n");
  const left = [...(before.at(-1) as string)];
  const [right] = letters
    .slice(position, position + CONTEXT)
    .join("")
    .split(/[\r\n]/);
  const start = `LINE ${before.length}: ${left.length > CONTEXT ? "..." : ""}${left.slice(-CONTEXT).join("")}`;
  const width = [...start].reduce((sum, letter) => sum + widthOf(letter), 0);
  return `${(start + right).replaceAll("\t", " ")}\n${" ".repeat(width)}^`;
}

function offsetOfExcerpt(fix: string, sql: string): number | undefined {
  const [, label, line, text, indent] = EXCERPT.exec(fix) ?? [];
  if (label === undefined) return undefined;
  const lines = sql.split("\n");
  // The excerpt may be of other SQL than the user's: a saved view's, or a PIVOT with its list written in.
  let offset = lines[Number(line) - 1]?.replaceAll("\t", " ").indexOf(text.replaceAll("\t", " ").trimEnd()) ?? -1;
  if (offset < 0) return undefined;
  let width = label.length;
  for (const letter of text) {
    if (width >= indent.length) break;
    width += widthOf(letter);
    offset += letter.length;
  }
  return lines.slice(0, Number(line) - 1).reduce((sum, { length }) => sum + length + 1, offset);
}

function offsetOfName(problem: string, sql: string): number | undefined {
  const quoted = MISSING_NAME.exec(problem)?.[1];
  if (quoted === undefined) return undefined;
  const name: string = JSON.parse(quoted);
  const sources = sql.matchAll(
    /(?<=(?:\bfrom|\bjoin|pivot|\.)\s{0,40})(?:"(?:[^"]|"")*"|(?<![\p{L}\p{N}_])[\p{L}\p{N}_]+)/giu,
  );
  return [...sources].find(([text]) => text === name || text === `"${name.replaceAll('"', '""')}"`)?.index;
}

/** The fault with its line and character in the user's own SQL, if it has a place there. */
export function placedIn(sql: string, fault: Fault): Fault {
  const offset = offsetOfExcerpt(fault.fix ?? "", sql) ?? offsetOfName(fault.problem, sql);
  if (offset === undefined) return fault;
  const lines = sql.slice(0, offset).split("\n");
  return { ...fault, line: lines.length, character: [...(lines.at(-1) as string)].length + 1 };
}
