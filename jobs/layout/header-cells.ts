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
  for (const mark of [/\t+/, / {2,}|\t+/, ";", ",", "|"])
    yield [
      "marks",
      text
        .split(mark)
        .map((cell) => cell.trim().replace(/^"(.*)"$/, "$1"))
        .filter((cell) => cell !== ""),
    ];
  yield ["words", namesIn(text)];
  yield ["words", text.split(/\s+/)];
}

/** Programs often write a header otherwise than its rows: behind a comment mark or a label, or with other separators. */
export function headerCellsOf(line: Line, shape: Shape): HeaderCells {
  const own = line.cells(shape.dialect);
  const { dialect, looks, stretches } = shape;
  const isSpaced = dialect?.delimiter.startsWith(" ");
  const isMarked = COMMENT_MARK.test(own.texts[0]);
  const hasOwnCells = own.extent === looks.length || (!isSpaced && own.texts.length === shape.count);
  const isRowLike = own.values * 2 >= own.filled && !isMarked;
  if (!dialect || looks.length < 2 || shape.valueColumns === 0) return { cells: own };
  const found = (way: HeaderCells["way"], texts: string[]): HeaderCells => ({
    way,
    cells: cellsOfText(texts.join(RECUT.delimiter), RECUT, line.reader),
  });
  // Spaces cannot show the empty corner of a plate, above its rows' labels.
  const lacksCorner = isSpaced && looks[0] === Look.WORD && own.extent === looks.length - 1 && /^\s+\d/.test(line.text);
  if (isRowLike) return lacksCorner ? found(undefined, ["", ...own.texts]) : { cells: own };
  if (hasOwnCells && !(isSpaced && (isMarked || dialect.hasPhrases || /[([]/.test(line.text)))) return { cells: own };

  const whole = own.filled === 1 ? own.texts[own.first] : line.text.trim();
  const text = withoutCommentMark(withoutCommentMark(whole)).replace(/^\((".*")\)$/, "$1");
  if (!isSpaced && own.filled > 1) {
    // Tabs are often doubled, to line the names up.
    const isPadded = own.filled === looks.length && dialect.delimiter === "\t";
    return isPadded ? found(undefined, filledTexts(own)) : { cells: own };
  }
  for (const rest of new Set([text.replace(isMarked ? TAG_OR_KEY : KEY, ""), text])) {
    for (const [way, texts] of cutsOf(rest))
      if (texts.length === looks.length)
        return found(rest !== text ? "label" : isSpaced && way === "words" ? undefined : way, texts);
  }
  const names = namesIn(text);
  // Spaces part a date from its time of day, which have one name.
  const clock = looks.findIndex((look, at) => isValue(look) && look !== Look.NUMBER && looks[at - 1] === Look.TIME);
  if (isSpaced && clock > 0 && names.length === looks.length - 1)
    return found(undefined, names.toSpliced(clock, 0, ""));
  if (text === "") return { cells: own };
  if (!stretches) return isSpaced ? found(undefined, names) : { cells: own };
  const unmarked = line.text.replace(COMMENT_MARK, (mark) => " ".repeat(mark.length));
  return found("places", wordsByColumn(unmarked, stretches));
}
