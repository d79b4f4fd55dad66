import { wordsByColumn } from "./aligned.ts";
import {
  type Cells,
  COMMENT_MARK,
  cellsOfText,
  filledTexts,
  isValue,
  type Line,
  Look,
  withoutCommentMark,
} from "./line.ts";
import type { Shape } from "./shapes.ts";

const BRACKETED = /^(?:\((.*)\)|\[(.*)\]|<(.*)>|\{(.*)\})$/;
/** `Columns:`, `Definition=`, or a `VARS` that is set apart; behind a comment mark also the `L` of `#L`, or `columns`. */
const KEY = /^[\p{L}_ ]{1,24}[:=]+\s*(?=\S)|^[A-Z]{4,} {2,}/u;
const TAG_OR_KEY = new RegExp(`${KEY.source}|^(?:\\p{Lu}|[Cc]olumns|[Ff]ields)\\s+(?![[(])`, "u");
/** Joins cells that have been cut otherwise, by a mark that no text holds. */
const RECUT = { delimiter: "\x1f" };

/** A line as a header of some table would have it, and what it took to give it a cell for each column. */
export interface HeaderCells {
  cells: Cells;
  way?: "marks" | "words" | "label" | "places";
}

/** The text inside the brackets of `(V)` or `[V]`; any other text as it is. */
export function bareUnit(text: string): string {
  const match = BRACKETED.exec(text);
  return match ? (match[1] ?? match[2] ?? match[3] ?? match[4]).trim() : text;
}

/** Splits at spaces, but keeps a quoted name whole, and a unit with the name before it. */
function namesIn(text: string): string[] {
  const words = text.match(/"[^"]*"|(?:\([^()]*\)|\[[^[\]]*\]|\S)+/g) ?? [];
  const areUnits = words.every((word) => BRACKETED.test(word));
  const names: string[] = [];
  for (const word of words) {
    const isTail = !areUnits && names.length > 0 && BRACKETED.test(word);
    names.push(isTail ? `${names.pop()} ${word}` : word.replace(/^"(.*)"$/, "$1"));
  }
  return names;
}

/** The other ways to cut a line of words, the likelier first. */
function* cutsOf(text: string): Generator<[HeaderCells["way"], string[]]> {
  for (const mark of [/\t+/, /[,;]? {2,}|\t+/, ";", ",", "|"]) {
    const cells = text.split(mark).map((cell) => cell.trim().replace(/^"(.*)"$/, "$1"));
    yield ["marks", cells.filter((cell) => cell !== "")];
  }
  yield ["words", namesIn(text)];
  yield ["words", text.split(/\s+/)];
}

/** Programs often write a header otherwise than its rows: behind a comment mark or a label, or with other separators. */
function recut(line: Line, shape: Shape): [HeaderCells["way"], string[]] | undefined {
  const own = line.cells(shape.dialect);
  const { dialect, looks, stretches } = shape;
  if (!dialect || looks.length < 2 || shape.valueColumns === 0) return undefined;
  const isSpaced = dialect.delimiter.startsWith(" ");
  const isMarked = COMMENT_MARK.test(own.texts[0]);
  // Spaces cannot show an empty corner above the rows' labels, except by where the line begins.
  const lacksCorner = isSpaced && looks[0] === Look.WORD && line.text.search(/\S/) >= (stretches?.[0].end ?? 1);
  if (own.values * 2 >= own.filled && !isMarked)
    return lacksCorner && own.extent === looks.length - 1 ? [undefined, ["", ...own.texts]] : undefined;
  if (lacksCorner && stretches && !isMarked) return ["places", wordsByColumn(line.text, stretches)];
  const isListed = isSpaced && own.texts.slice(0, -1).every((cell) => /[,;]$/.test(cell));
  const hasOwnCells = own.extent === looks.length || (!isSpaced && own.texts.length === shape.count);
  if (hasOwnCells && !(isSpaced && (isListed || isMarked || dialect.hasPhrases || /[([]/.test(line.text))))
    return undefined;
  // Tabs are often doubled, to line the names up.
  if (!isSpaced && own.filled > 1)
    return own.filled === looks.length && dialect.delimiter === "\t" ? [undefined, filledTexts(own)] : undefined;

  const whole = own.filled === 1 ? own.texts[own.first] : line.text.trim();
  const text = withoutCommentMark(withoutCommentMark(whole)).replace(/^\((".*")\)$/, "$1");
  for (const rest of new Set([text.replace(isMarked ? TAG_OR_KEY : KEY, ""), text]))
    for (const [way, texts] of cutsOf(rest))
      if (texts.length === looks.length)
        return [rest !== text ? "label" : isSpaced && way === "words" ? undefined : way, texts];
  if (!isSpaced || text === "") return undefined;
  const names = namesIn(text);
  // Spaces part a date from its time of day, which have one name.
  const clock = looks.findIndex((look, at) => isValue(look) && look !== Look.NUMBER && looks[at - 1] === Look.TIME);
  if (clock > 0 && names.length === looks.length - 1) return [undefined, names.toSpliced(clock, 0, "")];
  const unmarked = line.text.replace(COMMENT_MARK, (mark) => " ".repeat(mark.length));
  return stretches ? ["places", wordsByColumn(unmarked, stretches)] : [undefined, names];
}

const recuts = new WeakMap<Cells, Map<Shape, HeaderCells>>();

/** The result is kept, since a line is asked for its neighbours' features too. */
export function headerCellsOf(line: Line, shape: Shape): HeaderCells {
  const own = line.cells(shape.dialect);
  const known = recuts.get(own) ?? new Map<Shape, HeaderCells>();
  if (!known.has(shape)) {
    const [way, texts] = recut(line, shape) ?? [];
    const cells = texts ? cellsOfText(texts.join(RECUT.delimiter), RECUT, line.reader) : own;
    recuts.set(own, known.set(shape, { way, cells }));
  }
  return known.get(shape) as HeaderCells;
}
