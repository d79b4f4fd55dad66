// Turns what the user says of some lines into `read` options.
import type { Trial } from "../../api/page/types.ts";
import { type LineRange, rangesOf, rangeText } from "../../table/line-ranges.ts";
import type { ReadOptions } from "../http/lessons.ts";

export type LineRun = NonNullable<Trial["lines"]>[number];
type Role = NonNullable<ReadOptions["roles"]>[string];

/** `otherNames` begin a further table, where `names` are the main table's. */
export type Mark = Role | "otherNames" | "start" | "end";

/** The options without anything that they said of these lines, and with this role for them. */
function withRole(options: ReadOptions, [first, last]: LineRange, role?: Role): ReadOptions {
  const kept = Object.entries(options.roles ?? {}).flatMap(([text, own]) =>
    rangesOf(text)
      .flatMap(([from, to]): LineRange[] => [
        [from, Math.min(to, first - 1)],
        [Math.max(from, last + 1), to],
      ])
      .filter(([from, to]) => from <= to && Number.isFinite(from))
      .map((range) => [rangeText(range), own]),
  );
  const roles = role && first <= last ? [...kept, [rangeText([first, last]), role]] : kept;
  const isWithin = (line: unknown): boolean => typeof line === "number" && line >= first && line <= last;
  return {
    ...((roles.length > 0 || options.roles) && { roles: Object.fromEntries(roles) }),
    ...(isWithin(options.headerRow) && { headerRow: role === "row" ? "none" : undefined }),
    ...(isWithin(options.unitsRow) && { unitsRow: "none" }),
  };
}

function isInTable({ role }: LineRun): boolean {
  return !["note", "property", "heading", "blank"].includes(role);
}

/** `read.lines` would leave only one table. Where there are several, the lines that are cut off become notes. */
function bounded(options: ReadOptions, mark: "start" | "end", line: number, runs: readonly LineRun[]): ReadOptions {
  const rows = runs.filter(({ role }) => role === "row");
  if (new Set(rows.map(({ table }) => table)).size <= 1) {
    const [from, to] = rangesOf(options.lines ?? `${runs.find(isInTable)?.from ?? 1}-`)[0];
    const range: LineRange = mark === "start" ? [line, to > line ? to : Infinity] : [from < line ? from : 1, line];
    const cutOff = withRole(options, mark === "start" ? [1, line - 1] : [line + 1, Infinity]);
    return { ...cutOff, lines: rangeText(range) };
  }
  const { table } =
    (mark === "start" ? rows.find(({ to }) => to >= line) : rows.findLast(({ from }) => from <= line)) ?? {};
  const own = runs.filter((run) => run.table === table && isInTable(run));
  const range: LineRange = mark === "start" ? [own[0]?.from ?? line, line - 1] : [line + 1, own.at(-1)?.to ?? line];
  return withRole(options, range, "note");
}

function withNames(options: ReadOptions, [from, to]: LineRange, runs: readonly LineRun[]): ReadOptions {
  // Names may stand on several lines, so the text above must be ruled out, or it could be joined to them.
  const text = runs.find((run) => run.from < from && from - 1 <= run.to && (run.role === "names" || !isInTable(run)));
  const ruledOut =
    text && text.role !== "blank"
      ? withRole(options, [text.role === "names" ? text.from : from - 1, from - 1], "note")
      : {};
  const above = options.lines === undefined ? ruledOut : bounded(options, "start", from, []);
  return {
    ...above,
    ...withRole({ ...options, ...above }, [from, to], from < to ? "names" : undefined),
    headerRow: from,
  };
}

/** The options to change. `runs` are the roles that the lines have now. */
export function marked(options: ReadOptions, mark: Mark, range: LineRange, runs: readonly LineRun[]): ReadOptions {
  const [from, to] = range;
  if (mark === "start" || mark === "end") return bounded(options, mark, mark === "start" ? from : to, runs);
  if (mark === "otherNames") return withRole(options, range, "names");
  if (mark === "names") return withNames(options, range, runs);
  if (mark === "units" && from === to) return { ...withRole(options, range), unitsRow: from };
  return withRole(options, range, mark);
}

/**
 * The delimiter that the lines' one table has now, to be saved with a mark. Left to itself, detection may fit an unusual
 * mark by splitting the lines another way, or not at all.
 */
export function keptDelimiter(tables: Trial["tables"], runs: readonly LineRun[]): ReadOptions {
  const names = new Set(runs.map(({ table }) => table));
  const [table, other] = tables.filter(({ name }) => names.has(name));
  const delimiter = other ? undefined : table?.detected?.delimiter;
  return delimiter ? { delimiter } : {};
}

/** A line below the first row that the options name by its number, and that in a longer file would be a row. */
export function lineAmongRows(options: ReadOptions, runs: readonly LineRun[]): number | undefined {
  const ofPart = (own: ReadOptions, part?: string): number[] => {
    const firstRow = runs.find((run) => run.role === "row" && (part ?? run.part) === run.part)?.from ?? 0;
    const notRows = Object.entries(own.roles ?? {}).filter(([, role]) => role !== "row");
    const starts = notRows.flatMap(([text]) => rangesOf(text).map(([from]) => from));
    const ends = rangesOf(own.lines ?? "1-").map(([, to]) => to);
    return [...starts, ...ends].filter((line) => line >= firstRow && Number.isFinite(line));
  };
  return [...ofPart(options), ...Object.entries(options.byPart ?? {}).flatMap(([part, own]) => ofPart(own, part))][0];
}
