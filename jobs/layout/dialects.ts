import type { Dialect } from "../formats/delimited/tokenizer.ts";
import type { TextLines } from "../formats/format.ts";
import { phraseDialects } from "./aligned.ts";
import type { Cells, Line } from "./line.ts";

const GUESSED_BYTES = 1 << 10;
const MARKS = [",", ";", "\t", "|", "~"];
const WRAPPED = /^"(?:[^"]|"")+"$/;
/** Two or more values, each behind its name: `T=20.5 H=40`. */
const LABELLED = /^[^:=]{1,60}[:=]\s*[+-]?[\d.][^:=]{0,40}\p{L}[^:=]{0,20}[:=]\s*[+-]?[\d.]/u;

/** A line keeps its cells for each dialect object, so a precedent's must be the very one that has cut the line. */
const PLAIN_DIALECTS = new Map(MARKS.map((delimiter) => [delimiter, { delimiter }]));

/** The dialect that a text is cut by at first: the given one, or that of the commonest mark at its top. */
export function firstDialect({ bytes, at, limit }: TextLines, given: string | undefined): Dialect {
  const unquoted = bytes.toString("latin1", at, Math.min(limit, at + GUESSED_BYTES)).replace(/"[^"]*("|$)/g, "");
  const counts = MARKS.map((mark) => (unquoted.split(mark).length - 1) * (mark === "," ? 1 : 3));
  const delimiter = given ?? MARKS[counts.indexOf(Math.max(...counts))];
  return PLAIN_DIALECTS.get(delimiter) ?? { delimiter };
}

/** Whether three lines in a row name their values alike. */
function hasLabelledRows(lines: readonly Line[]): boolean {
  const labels = lines.map(({ text }) => LABELLED.exec(text)?.[0].replace(/[\d\s.+-]+/g, ""));
  return labels.some((label, at) => label !== undefined && label === labels[at + 1] && label === labels[at + 2]);
}

/** Whether rows have a filled cell for each name above them, but stand under other names since their tabs are doubled. */
function hasDoubledTabs(lines: readonly Line[], dialect: Dialect): boolean {
  const all = dialect.delimiter === "\t" ? lines.map((line) => line.cells(dialect)) : [];
  return all.some(({ values, filled, texts }, at) => {
    const isSpread = (row?: Cells): boolean =>
      row?.values === filled && row.filled === filled && row.extent > texts.length;
    return values === 0 && filled > 1 && [1, 2, 3].every((step) => isSpread(all[at + step]));
  });
}

/** Whether the dialect cuts every line into the same cells, mostly values. No other is worth a trial then. */
function isPlain(lines: readonly Line[], dialect: Dialect): boolean {
  const count = lines[lines.length - 1].cells(dialect).texts.length;
  return (
    lines.length > 3 &&
    dialect.delimiter !== " " &&
    count > 1 &&
    lines.every((line, at) => {
      const { texts, values } = line.cells(dialect);
      return texts.length === count && (at === 0 ? values === 0 : values * 2 >= count);
    })
  );
}

/** The ways to cut these lines into cells that are worth a trial. They have been cut by `known` already. */
export function dialectsOf(lines: readonly Line[], known: Dialect, given: string | undefined): Dialect[] {
  if (isPlain(lines, known) && (given ?? known.delimiter) === known.delimiter) return [known];
  if (given === undefined && hasDoubledTabs(lines, known)) return [{ delimiter: "  " }];
  const isHeld = (delimiter: string): boolean => lines.some(({ text }) => text.trim().includes(delimiter));
  const counts = new Set(lines.map((line) => line.cells(known).texts.length));
  const whole = counts.size === 1 && !counts.has(1) ? [] : [""];
  const delimiters = given === undefined ? [...MARKS, " ", "  ", ...whole].filter(isHeld) : [given];
  const isWrapped = lines.filter(({ text }) => text.length < 1e4 && WRAPPED.test(text)).length * 3 > lines.length;
  const isLabelled = hasLabelledRows(lines);
  const dialects = delimiters.flatMap((delimiter): Dialect[] => [
    { delimiter },
    ...(isWrapped && delimiter !== "" ? [{ delimiter, isWrapped }] : []),
    ...(isLabelled && delimiter !== "" ? [{ delimiter, isLabelled }] : []),
    ...(delimiter === " " ? phraseDialects(lines) : []),
  ]);
  return dialects.map((dialect) => (JSON.stringify(dialect) === JSON.stringify(known) ? known : dialect));
}
