import { isUnit } from "../../table/units.ts";
import type { Block } from "./blocks.ts";
import { bareUnit, headerCellsOf } from "./header-cells.ts";
import type { Header } from "./layout.ts";
import { hasWord } from "./lexicon.ts";
import { type Cells, COMMENT_MARK, filledTexts, type Line, Look, withoutCommentMark } from "./line.ts";
import type { Step } from "./path.ts";
import { type Shape, shapeOf } from "./shapes.ts";

/** One line of names. */
type Level = Pick<Cells, "texts" | "merged">;

/** `# column 2: temperature`, `name 1 = depth`. The spaces that line the numbers up are no part of the prefix. */
const NUMBERED_NAME = /^\s*(\D{0,24}?)\s*(\d+)\s*(?:[:=)]|[.-]\s|\t|\s{2})\s*(\S.*)$/;
/** A dash, or a format such as `%8.1f`. */
const NO_UNIT = /^[-*]*$|%[+-]?\d[\d.]*[a-z]$/;

/**
 * Gives each column the label that heads it. Merged cells say which those are. Otherwise a label heads the names up to
 * the next label, and the last heads no more than the widest group before it. Nothing shows how far a lone label
 * reaches, so it goes on only over names that say too little by themselves: numbered ones, and those that repeat.
 */
function spreadLabels({ texts, merged }: Level, below: readonly string[]): string[] {
  const places = [...texts.keys()].filter((at) => texts[at] !== "");
  const widest = Math.max(1, ...places.slice(1).map((place, at) => place - places[at]));
  const end = widest > 1 ? places[places.length - 1] + widest : Infinity;
  const needsLabel = (name: string): boolean => /\d/.test(name) || below.indexOf(name) !== below.lastIndexOf(name);
  let label = "";
  return Array.from({ length: Math.max(texts.length, below.length) }, (_, at) => {
    const goesOn = below[at] && (merged ? merged.includes(at) : places.length > 1 ? at < end : needsLabel(below[at]));
    label = texts[at] || (goesOn ? label : "");
    return label;
  });
}

/** Joins the lines of names from the top down. With `spreads`, a label may stand over several columns. */
function joinLevels(levels: readonly Level[], spreads: boolean): string[] {
  const columns: string[][] = [];
  for (const level of levels.toReversed()) {
    const below = columns.map((parts) => parts.join(""));
    for (const [at, part] of (spreads ? spreadLabels(level, below) : level.texts).entries())
      columns[at] = [part, ...(columns[at] ?? [])];
  }
  const isSaid = (part: string): boolean => part !== "" && (levels.length === 1 || !/^-+$/.test(part));
  return columns.map((parts) =>
    [...new Set(parts)]
      .filter(isSaid)
      .join(" ")
      .replace(/\s*[\r\n]\s*/g, " "),
  );
}

/** Takes a comment's mark, or a key, off the first name. `#` by itself, `# of runs` and `% done` are names. */
function withoutPrefix(cells: Cells, above: Line | undefined): string[] {
  const [first, ...rest] = cells.texts;
  const mark = COMMENT_MARK.exec(first)?.[0].trim() ?? first;
  const isComment =
    mark !== first && (above?.text.replace(/^"/, "").startsWith(mark) || /^(?:\/\/|;|#(?! ?of\b))/i.test(first));
  if (isComment && filledTexts(cells).every((text) => text.startsWith(mark)))
    return cells.texts.map(withoutCommentMark);
  const name = isComment ? withoutCommentMark(first) : first;
  if (rest.length === 0 || rest.some((text) => /[:=]/.test(text))) return [name, ...rest];
  return [name.replace(isComment ? /^[\p{L} ]+[:=]+\s*/u : /^[\p{L} ]+(?:=\s*|:$)/u, ""), ...rest];
}

function addProperty({ columnProperties }: Header, key: string, texts: readonly string[]): void {
  for (const [at, text] of texts.entries())
    if (text !== "") columnProperties[at] = { ...columnProperties[at], [key]: text };
}

/** Besides units, their line may hold its own label, a setting past the rows, or a name: `Timestamp,degC,bar`. */
function addUnits(header: Header, texts: readonly string[], cells: Cells, { looks }: Shape): void {
  const units = texts.map((text, at) => {
    const [name, unit] = [header.names[at], bareUnit(text)];
    const isKnown = unit !== text || isUnit(unit);
    if (NO_UNIT.test(unit) || (at === 0 && hasWord("unitsLabel", text))) return "";
    if (cells.looks[at] === Look.NUMBER && !looks[at] && name) header.pairs.push([name, text]);
    else if (!name && (!isKnown || hasWord("name", text)) && header.names.length > 0) header.names[at] = text;
    else return unit;
    return "";
  });
  addProperty(header, "unit", units);
}

/** Reads the steps of a header. `above` is the line before them. */
function readHeader(steps: readonly Step[], shape: Shape, above?: Line): Header {
  const header: Header = { names: [], columnProperties: [], pairs: [] };
  const levels: Level[] = [];
  let units: [string[], Cells] | undefined;
  for (const [index, { line, state, role }] of steps.entries()) {
    const { cells } = headerCellsOf(line, shape);
    const texts = withoutPrefix(cells, steps[index - 1]?.line ?? above ?? steps[1]?.line);
    if (state === "names") header.headerLine = line.start.line;
    if (role === "names") levels.push({ texts, merged: cells.merged });
    else if (role === "units" && !units) [units, header.unitsLine] = [[texts, cells], line.start.line];
    else if (role !== "note") {
      const label = cells.texts[cells.first];
      const hasLabel =
        cells.first <= shape.first &&
        cells.looks[cells.first] === Look.WORD &&
        (cells.values > 0 || /[:=>]$/.test(label) || hasWord("setting", label));
      if (hasLabel) addProperty(header, label.replace(/ ?(?:[:=]|-+>)$/, ""), texts.with(cells.first, ""));
      else addProperty(header, `line ${line.start.line}`, texts);
    }
  }
  header.names = joinLevels(levels, shape.stretches === undefined);
  if (units) addUnits(header, ...units, shape);
  return header;
}

/** R writes a label in quotes before each row, and no name for it, so its header is one short. */
function hasRowLabels(rows: readonly Line[], { dialect }: Shape, nameCount: number): boolean {
  const labelled = rows.filter(
    (row) => /^"[^"]*"(?![,;\t ]"[+-]?[\d.]+")/.test(row.text) && row.cells(dialect).extent === nameCount + 1,
  );
  const labels = labelled.map((row) => row.cells(dialect)).filter(({ looks }) => looks[0] !== Look.TIME);
  return rows.length > 1 && new Set(labels.map(({ texts }) => texts[0])).size === rows.length;
}

/** The names that a preamble gives on a numbered line for each column, if it does. */
function namesInPreamble(preamble: readonly Line[], width: number): string[] {
  const lists = new Map<string, { next: number; names: string[] }>();
  for (const { text } of preamble) {
    const [, prefix, digits, name] = NUMBERED_NAME.exec(text.slice(0, 200).replace(/[\s,]+$/, "")) ?? [];
    if (prefix === undefined || !/^\W*\p{L}|^\[.*\p{L}/u.test(name)) continue;
    const list = lists.get(prefix) ?? { next: Math.min(1, Number(digits)), names: [] };
    if (Number(digits) === list.next) lists.set(prefix, { next: list.next + 1, names: [...list.names, name] });
  }
  return [...lists.values()].find(({ names }) => width > 1 && names.length === width)?.names ?? [];
}

/** The names that stand before the values in each row, as in `T=20.5, H=40`. */
function namesInRow(line: Line, { dialect }: Shape): string[] {
  let from = 0;
  return line.cells(dialect).texts.map((value) => {
    const rest = line.text.slice(from);
    const [label = "", name = ""] = /^[\s,;|]*([^:=,;|\t]*\p{L}[^:=,;|\t]*?)\s*[:=]\s*/u.exec(rest) ?? [];
    const isLabelled = label !== "" && !name.includes(value) && rest.startsWith(value, label.length);
    from += (isLabelled ? label.length : rest.indexOf(value)) + value.length;
    return isLabelled ? name : "";
  });
}

/** With `mayFindNames`, a block that has no header may have its names in its rows or its preamble. */
export function headerOf({ header: steps, shape, preamble, firstRows }: Block, mayFindNames: boolean): Header {
  const header = readHeader(steps, shape, preamble.at(-1));
  if (steps.length === 0 && mayFindNames)
    header.names = shape.dialect?.isLabelled
      ? namesInRow(firstRows[0], shape)
      : namesInPreamble(preamble, shape.looks.length);
  else if (!header.unitsLine && hasRowLabels(firstRows, shape, header.names.length)) header.names.unshift("");
  return header;
}

/** The names of one kind of line are on a line of words that is as wide, and of the same kind. */
export function headerOfKind(block: Block, kind: string): Header {
  const shape = shapeOf(block.rows.get(kind) ?? [], block.shape.dialect);
  const line = [...block.preamble, ...[...block.header, ...block.others].map((step) => step.line)].findLast((other) => {
    const cells = other.cells(shape.dialect);
    return cells.values === 0 && cells.extent === shape.looks.length && block.kindOf(cells) === kind;
  });
  return readHeader(line ? [{ line, state: "names", role: "names", isStart: true }] : [], shape);
}
