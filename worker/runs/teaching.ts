// Reads a file with what users have taught for its kind. The kind shows only once it is read, so it may take two tries.
import { open } from "node:fs/promises";
import type { JobResult, Recipe } from "../../jobs/job.ts";
import type { ReadOptions } from "../../jobs/options.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import type { Lesson } from "../../storage/catalog/lessons.ts";
import { UserError } from "../../table/errors.ts";
import { rangesOf, rangeText } from "../../table/line-ranges.ts";
import { areAlike, familyOf, type Kind, kindOf } from "../../table/union/kind.ts";
import { type FileReader, kindOfTable, tryRead, withRemembered } from "./remembering.ts";

const HEAD_BYTES = 256 << 10;

export interface TaughtResult extends JobResult {
  /** The lessons that it was read with. */
  lessonIds?: number[];
}

/** The routine's own options win. */
export function withTaught(recipe: Recipe, taught: ReadOptions): Recipe {
  if (Object.keys(taught).length === 0) return recipe;
  const own = Object.entries(recipe.read ?? {}).filter(([, value]) => value !== undefined);
  return { ...recipe, read: { ...taught, ...Object.fromEntries(own) } };
}

/** A file's first lines, with a character for each byte. */
export async function firstLines(path: string): Promise<string[]> {
  await using file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0);
  return buffer.toString("latin1", 0, bytesRead).split(/\r\n|\n|\r/);
}

export function overlap(ours: readonly Kind[], theirs: readonly Kind[]): boolean {
  return ours.some((a) => theirs.some((b) => areAlike(a, b, familyOf(a) === familyOf(b))));
}

/** The lesson, after the others that were taught for its dataset. One for a single file comes last, and so wins. */
export function withCompanions(lesson: Lesson, lessons: readonly Lesson[]): Lesson[] {
  const isCompanion = (other: Lesson): boolean =>
    other.only
      ? lesson.only && other.file === lesson.file
      : overlap(other.after, [...lesson.before, ...lesson.after]) || overlap(other.before, lesson.after);
  return lessons
    .filter((other) => other === lesson || isCompanion(other))
    .sort((a, b) => Number(a.only) - Number(b.only));
}

/** The options for a file whose preamble is longer by `shift` lines. What begins at its first line still does. */
function movedBy(options: ReadOptions, shift: number): ReadOptions {
  const { unitsRow, lines, roles } = options;
  const moved = (line: number): number => Math.max(1, line + shift);
  const movedRanges = (text: string): string =>
    rangesOf(text)
      .map(([from, to]) => rangeText([from === 1 && options.headerRow !== 1 ? 1 : moved(from), moved(to)]))
      .join();
  return {
    ...options,
    ...(typeof unitsRow === "number" && { unitsRow: moved(unitsRow) }),
    ...(lines && { lines: movedRanges(lines) }),
    ...(roles && { roles: Object.fromEntries(Object.entries(roles).map(([text, role]) => [movedRanges(text), role])) }),
  };
}

/** The lessons' options, with the rows that they name moved to where this file has the same column names. */
export async function optionsOf(lessons: readonly Lesson[], path: string): Promise<ReadOptions> {
  let all: ReadOptions = {};
  for (const lesson of lessons) {
    let options: ReadOptions = lesson.options;
    const { headerRow } = options;
    if (typeof headerRow === "number" && lesson.namesLine !== undefined) {
      const lines = await firstLines(path);
      const line = lines[headerRow - 1] === lesson.namesLine ? headerRow : lines.indexOf(lesson.namesLine) + 1;
      if (line > 0) options = { ...movedBy(options, line - headerRow), headerRow: line };
    }
    // These say something of each column or sheet, so a later lesson keeps what an earlier one said of the others.
    const merged = (["columns", "columnEdits", "byPart"] as const).flatMap((key) =>
      all[key] ? [[key, { ...all[key], ...options[key] }]] : [],
    );
    all = { ...all, ...options, ...Object.fromEntries(merged) };
  }
  return all;
}

/** Reads a file with the lessons for its kind, if there are any, and with what its dataset remembers. */
export async function readAsTaught(
  catalog: Catalog,
  reader: FileReader,
  all: readonly Lesson[],
): Promise<TaughtResult> {
  const { name, path } = reader.file;
  const kindsOf = (result: JobResult | UserError): Kind[] =>
    result instanceof UserError ? [] : result.tables.map((table) => kindOfTable(table, name));
  const faults = new Map<Lesson, UserError | undefined>();
  /** Undefined unless the file turns out to be of the lesson's kind. */
  const readWith = async (lesson: Lesson): Promise<TaughtResult | undefined> => {
    if (faults.has(lesson)) return undefined;
    const lessons = withCompanions(lesson, all);
    const options = await optionsOf(lessons, path);
    const result = await tryRead(reader, options);
    faults.set(lesson, result instanceof UserError ? result : undefined);
    if (lesson.only || overlap(kindsOf(result), lesson.after))
      return { ...(await withRemembered(catalog, reader, options, result)), lessonIds: lessons.map(({ id }) => id) };
    if (!(result instanceof UserError)) await reader.discard(result);
    return undefined;
  };
  const shared = all.filter(({ only }) => !only).reverse();
  const family = shared.length > 0 ? familyOf(kindOf([], {}, name)) : "";
  // Any file can be read as one without a header, so that shows nothing of its kind.
  const isLikely = ({ after, options }: Lesson): boolean =>
    options.headerRow !== "none" && after.some((kind) => familyOf(kind) === family);
  for (const lesson of [
    ...all.filter(({ only, file }) => only && file === name).reverse(),
    ...shared.filter(isLikely),
  ]) {
    const taught = await readWith(lesson);
    if (taught) return taught;
  }
  const untaught = await tryRead(reader, {});
  const kinds = shared.length > 0 ? kindsOf(untaught) : [];
  for (const lesson of shared) {
    const known = withCompanions(lesson, all).flatMap(({ before, after }) => [...before, ...after]);
    const mayApply =
      lesson.options.headerRow === "none"
        ? overlap(kinds, known) || lesson.after.some((kind) => familyOf(kind) === family && hasValuesForNames(kinds))
        : untaught instanceof UserError || overlap(kinds, known);
    const taught = mayApply || lesson.file === name ? await readWith(lesson) : undefined;
    const fault = overlap(kinds, lesson.after) ? faults.get(lesson) : undefined;
    if (!taught && !fault) continue;
    if (!(untaught instanceof UserError)) await reader.discard(untaught);
    if (taught) return taught;
    throw fault;
  }
  return withRemembered(catalog, reader, {}, untaught);
}

/** Whether a first row of values may have been taken for the header. */
function hasValuesForNames(kinds: readonly Kind[]): boolean {
  return kinds.some(({ names }) => names.some((name) => /^[+-]?\.?\d/.test(name)));
}
