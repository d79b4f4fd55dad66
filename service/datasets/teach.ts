// Teaching: a user corrects how one file is read, and its whole dataset is read again that way.

import { z } from "zod";
import type { Routine } from "../../config/config.ts";
import { suggest } from "../../config/suggest.ts";
import type { JobFile } from "../../jobs/job.ts";
import { type ReadOptions, readOptions } from "../../jobs/options.ts";
import { datasetGroups } from "../../storage/catalog/datasets.ts";
import { kindIdsOfSource, sourcesOfKinds } from "../../storage/catalog/kinds.ts";
import { kindsInUse } from "../../storage/catalog/kinds-in-use.ts";
import { addLesson, type Lesson, lessonsOf, removeLesson } from "../../storage/catalog/lessons.ts";
import { findRun, type Run, runOf, standingFailures } from "../../storage/catalog/runs.ts";
import { getSource, type Source } from "../../storage/catalog/sources.ts";
import { copyOf } from "../../storage/stored-files.ts";
import { counted, quote, UserError } from "../../table/errors.ts";
import { familyOf, type Kind } from "../../table/union/kind.ts";
import { reread } from "../../worker/commit/reread.ts";
import { restoreCopy } from "../../worker/intake/originals.ts";
import { discard } from "../../worker/runs/attempts.ts";
import { kindOfTable } from "../../worker/runs/remembering.ts";
import {
  firstLines,
  optionsOf,
  overlap,
  type TaughtResult,
  withCompanions,
  withTaught,
} from "../../worker/runs/teaching.ts";
import { inForeground, threadsFor, type WorkOptions } from "../runs/foreground.ts";
import { type Preview, type PreviewOptions, previewWith } from "../runs/preview.ts";
import { throwNothingChanged } from "../runs/retry.ts";
import type { Service } from "../service.ts";

export type LessonSummary = Pick<Lesson, "id" | "routine" | "file" | "only" | "options">;

export interface Teaching {
  /** The run whose file shows the mistake. */
  run: string;
  /** As in a routine's `read`. */
  options: Record<string, unknown>;
  /** For the files of that name alone. */
  only?: boolean;
}

export function summaryOf({ id, routine, file, only, options }: Lesson): LessonSummary {
  return { id, routine, file, only, options };
}

export function listLessons({ store }: Service): LessonSummary[] {
  return lessonsOf(store.catalog).map(summaryOf);
}

function routineNamed({ config }: Service, name: string): Routine {
  const routine = config.routines.find((each) => each.name === name && !each.run);
  if (routine) return routine;
  throw new UserError({
    problem: `This config has no routine ${quote(name)} that reads files itself`,
    fix: "Give the config that has it with --config.",
  });
}

function checkOptions(options: Teaching["options"], routine: Routine): void {
  const known = Object.keys(readOptions.shape);
  for (const key of Object.keys(options)) {
    if (!known.includes(key))
      throw new UserError({ problem: `There is no option ${quote(key)}`, fix: suggest(key, known) });
    if (routine.recipe.read?.[key as keyof ReadOptions] === undefined) continue;
    throw new UserError({
      kind: "conflict",
      problem: `The routine ${quote(routine.name)} sets read.${key}, which wins over teaching`,
      fix: "Change it in the config.",
    });
  }
  const { error } = readOptions.safeParse(options);
  if (error) throw new UserError({ problem: z.prettifyError(error).replace(/✖ /g, "").replace(/\n +→/g, ",") });
  if (typeof options.columns === "string") throw new UserError({ problem: "columns must list the columns' types" });
}

/** The stored copy of a source's file, which is restored from the original if need be. Undefined if both are gone. */
async function storedFileOf({ store, config }: Service, source: Source): Promise<JobFile | undefined> {
  await restoreCopy(store, config.routines, source);
  const path = copyOf(store, (getSource(store.catalog, source.id) ?? source).file_id)?.path;
  return path === undefined ? undefined : { path, name: source.name, growing: source.growing === 1 };
}

/** For `catch`, where a file that fails is an outcome like any other. */
export function keepUserError(error: unknown): UserError {
  if (error instanceof UserError) return error;
  throw error;
}

/** A lesson that is not saved yet, and all that it takes to read its file with it. */
export interface Draft {
  lesson: Lesson;
  /** With the options of the lesson and of the earlier ones. */
  routine: Routine;
  file: JobFile;
  threads: number | undefined;
  earlier: Lesson[];
  taughtEarlier: ReadOptions;
  fixed: string[];
  datasets: string[];
}

export async function draft(service: Service, { run, options, only = false }: Teaching): Promise<Draft> {
  const { store } = service;
  const { source_id, routine: name } = findRun(store.catalog, run);
  const routine = routineNamed(service, name);
  checkOptions(options, routine);
  const source = getSource(store.catalog, source_id) as Source;
  const file = await storedFileOf(service, source);
  if (!file) throw new UserError({ file: source.name, problem: "The stored copy of the file is gone" });
  const { path } = file;
  const own = kindIdsOfSource(store.catalog, source.id);
  const datasets = datasetGroups(store.catalog).filter(({ kinds }) => kinds.some(({ id }) => own.includes(id)));
  const namesLine = typeof options.headerRow === "number" ? (await firstLines(path))[options.headerRow - 1] : undefined;
  const lesson: Lesson = {
    id: 0,
    routine: name,
    file: source.name,
    only,
    options,
    before: distinct(datasets.flatMap(({ kinds }) => kinds)),
    after: [],
  };
  if (namesLine?.trim()) lesson.namesLine = namesLine;
  const lessons = withCompanions(lesson, [...lessonsOf(store.catalog, name), lesson]);
  const earlier = lessons.filter((each) => each !== lesson);
  const taught = await optionsOf(lessons, path);
  // The file's own columns are wanted, and not those of a table that it is appended to.
  const recipe = { ...withTaught(routine.recipe, taught), table: { ...routine.recipe.table, append: false } };
  return {
    lesson,
    routine: { ...routine, recipe },
    file,
    threads: threadsFor(source.size, [routine]),
    earlier,
    taughtEarlier: await optionsOf(earlier, path),
    fixed: Object.entries(routine.recipe.read ?? {}).flatMap(([key, value]) => (value === undefined ? [] : [key])),
    datasets: datasets.map((each) => each.name),
  };
}

export function previewDraft(
  service: Service,
  { routine, file, threads }: Draft,
  options: PreviewOptions,
): Promise<Preview> {
  return previewWith(service, routine, file, threads, { ...options, lessons: [] });
}

/** The lesson, with the kinds that its file has once it is read so. */
async function lessonOf(service: Service, teaching: Teaching, signal?: AbortSignal): Promise<Lesson> {
  const drafted = await draft(service, teaching);
  const { lesson } = drafted;
  const { tables } = await previewDraft(service, drafted, { rows: 0, signal });
  const after = tables.map((each) => kindOfTable(each, lesson.file));
  // A lesson that leaves the columns as they are holds for the whole dataset, also for its other firmware.
  return { ...lesson, after: distinct(overlap(after, lesson.before) ? [...after, ...lesson.before] : after) };
}

function distinct(kinds: readonly Kind[]): Kind[] {
  const entries = kinds.map(({ names, keys, stem, folders, format }): [string, Kind] => [
    JSON.stringify([names, keys, format, familyOf({ stem, folders })]),
    { names, keys, stem, folders, format },
  ]);
  return [...new Map(entries).values()];
}

/** The files that a lesson may be for: those of its kinds, those that are named like its own, and those that failed. */
function candidatesFor({ store: { catalog } }: Service, lesson: Lesson): Source[] {
  const families = new Set(lesson.after.map(familyOf));
  const kinds = kindsInUse(catalog).kinds.filter(
    (kind) => families.has(familyOf(kind)) || overlap([kind], [...lesson.before, ...lesson.after]),
  );
  const failed = standingFailures(catalog).flatMap(({ source_id }) => getSource(catalog, source_id) ?? []);
  const sources = new Map([...sourcesOfKinds(catalog, kinds), ...failed].map((source) => [source.id, source]));
  return [...sources.values()]
    .filter(({ routine, name }) => routine === lesson.routine && (!lesson.only || name === lesson.file))
    .sort((a, b) => a.id - b.id);
}

interface Change {
  lesson: Lesson;
  /** The routine's lessons with that one among them, and as they will be. */
  withLesson: Lesson[];
  wanted: Lesson[];
  /** Runs inside the commit. */
  save(): void;
}

/** Reads the files of the lesson's kind again, and swaps their rows in the commit that saves the change. */
function relearn(service: Service, { lesson, withLesson, wanted, save }: Change, options: WorkOptions): Promise<Run[]> {
  const { store } = service;
  const routine = routineNamed(service, lesson.routine);
  const bytes = candidatesFor(service, lesson).reduce((sum, { size }) => sum + size, 0);
  const { signal = new AbortController().signal, report } = options;
  const isForgotten = wanted !== withLesson;
  const others = withLesson.filter((each) => each !== lesson);
  return inForeground(service, bytes, options, async ({ attempts, finish }) => {
    /** Reads a file, and keeps nothing. Undefined if its copy is gone. */
    const tryOut = async (source: Source, lessons: Lesson[]): Promise<TaughtResult | UserError | undefined> => {
      const file = await storedFileOf(service, source);
      if (!file) return undefined;
      const attempt = attempts.start(routine, file, { signal, lessons, targets: [], storesNothing: true });
      return attempt.result.catch(keepUserError).finally(() => discard(attempt));
    };
    const isChosen = new Map<number, boolean>();
    let leftCount = 0;
    const choose = async (source: Source): Promise<boolean> => {
      const taught = await tryOut(source, withLesson);
      if (taught instanceof UserError) {
        const hasRows = kindIdsOfSource(store.catalog, source.id).length > 0;
        // One that has rows, and fails only with the lesson, must stop it.
        return hasRows && !isForgotten && !((await tryOut(source, others)) instanceof UserError);
      }
      if (taught && !taught.lessonIds?.includes(lesson.id)) return false;
      const result = taught && isForgotten ? await tryOut(source, wanted) : taught;
      if (result && !(result instanceof UserError)) return true;
      leftCount++;
      return false;
    };
    // Files go on arriving meanwhile.
    const unseen = (): Source[] => candidatesFor(service, lesson).filter(({ id }) => !isChosen.has(id));
    const chooseNew = async (): Promise<void> => {
      for (const source of unseen()) isChosen.set(source.id, await choose(source));
    };
    await chooseNew();
    const sources = (): Source[] =>
      [...isChosen]
        .flatMap(([id, chosen]) => (chosen && getSource(store.catalog, id)) || [])
        .filter(({ withdrawn }) => !withdrawn);
    options.onFound?.(sources().length);
    const context = { store, attempts, routine, sources, signal, onRead: () => {}, lessons: wanted, onCommit: save };
    const published = await reread(context).catch(throwNothingChanged);
    // Those that were stored while the others were being read have not had the change.
    const done = new Set(isChosen.keys());
    await chooseNew();
    const late = (): Source[] => sources().filter(({ id }) => !done.has(id));
    if (late().length > 0) published.push(...(await reread({ ...context, sources: late, onCommit: undefined })));
    for (const { run, landings } of published) report?.({ kind: "finished", run: runOf(run), landings });
    if (leftCount > 0)
      report?.({
        kind: "trouble",
        message: `Left as they were, since they cannot be read again: ${counted(leftCount, "file")}.`,
      });
    await finish([]);
    return published.map(({ run }) => runOf(run));
  });
}

/** Saves a lesson, and reads the files of its kind again. If one of them cannot be read with it, nothing changes. */
export async function teach(
  service: Service,
  teaching: Teaching,
  options: WorkOptions = {},
): Promise<{ lesson: LessonSummary; runs: Run[] }> {
  if (Object.keys(teaching.options).length === 0) throw new UserError({ problem: "A lesson needs an option" });
  const { catalog } = service.store;
  const lesson = await lessonOf(service, teaching, options.signal);
  const lessons = [...lessonsOf(catalog, lesson.routine), lesson];
  let id = 0;
  const save = (): void => {
    id = addLesson(catalog, lesson);
  };
  const runs = await relearn(service, { lesson, withLesson: lessons, wanted: lessons, save }, options);
  return { lesson: summaryOf({ ...lesson, id }), runs };
}

/** Takes a lesson back, and reads its files again. One that cannot be read without it keeps its rows. */
export async function forgetLesson(service: Service, id: string, options: WorkOptions = {}): Promise<Run[]> {
  const { catalog } = service.store;
  const all = lessonsOf(catalog);
  const lesson = all.find((each) => String(each.id) === id);
  if (!lesson) {
    const fix = "`tabledrop teach --list` lists the lessons.";
    throw new UserError({ kind: "not-found", problem: `There is no lesson ${quote(id)}`, fix });
  }
  const withLesson = all.filter(({ routine }) => routine === lesson.routine);
  const wanted = withLesson.filter((each) => each !== lesson);
  return relearn(service, { lesson, withLesson, wanted, save: () => removeLesson(catalog, lesson.id) }, options);
}
