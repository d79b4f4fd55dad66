import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Routine } from "../../config/config.ts";
import { resolveStoredSchemas } from "../../config/stored-schemas.ts";
import type { Bookmark, JobFile, JobOutput, JobResult, Target } from "../../jobs/job.ts";
import type { ReadOptions } from "../../jobs/options.ts";
import type { Inflow } from "../../runtime/inflow.ts";
import type { Contribution } from "../../storage/catalog/contributions.ts";
import { type Lesson, lessonsOf } from "../../storage/catalog/lessons.ts";
import type { Staging } from "../../storage/processes/presence.ts";
import type { Store } from "../../storage/store.ts";
import type { Report } from "../events.ts";
import { pathFieldsOf } from "../match.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { TargetGuesser } from "./targets.ts";
import { readAsTaught, type TaughtResult, withTaught } from "./teaching.ts";

/** One run of a job, under file names of its own. */
export interface Attempt {
  staging: Staging;
  result: Promise<TaughtResult>;
}

export interface AttemptOptions {
  signal: AbortSignal;
  /** Given while the file is still being uploaded. */
  inflow?: Inflow;
  /** The rows that the file's will replace. */
  own?: readonly Contribution[];
  /** Names of appending tables that an earlier attempt turned out to need. */
  known?: readonly string[];
  /** Given in place of those that `own` and `known` lead to. */
  targets?: Target[];
  bookmark?: Bookmark;
  /** Bad rows are set aside, whatever the routine says. */
  setsAside?: boolean;
  /** Given in place of the routine's stored ones. */
  lessons?: Lesson[];
  /** The file is read as for a preview of no rows. */
  storesNothing?: boolean;
}

/** Gives up an attempt's files, once its job has ended. */
export async function discard({ staging, result }: Attempt): Promise<void> {
  await result.catch(() => {});
  staging.abandon();
  staging.release();
}

/** Makes up jobs from what the catalog knows, and sends them off. */
export class Attempts {
  readonly dispatcher: Dispatcher;
  readonly #store: Store;
  readonly #report: Report;
  readonly #targets: TargetGuesser;

  constructor(store: Store, dispatcher: Dispatcher, report: Report) {
    this.dispatcher = dispatcher;
    this.#store = store;
    this.#report = report;
    this.#targets = new TargetGuesser(store.catalog);
  }

  start(routine: Routine, file: JobFile, options: AttemptOptions): Attempt {
    const staging = this.#store.staging();
    return { staging, result: this.#run(routine, file, staging, options) };
  }

  /** Changes whenever the routine would read a file in another way. */
  settingOf({ name, revision }: Routine): string {
    return [revision, ...lessonsOf(this.#store.catalog, name).map(({ id }) => id)].join();
  }

  async #run(routine: Routine, file: JobFile, staging: Staging, options: AttemptOptions): Promise<TaughtResult> {
    const store = this.#store;
    const { signal, inflow, own = [], known = [], bookmark, setsAside } = options;
    const pathFields = pathFieldsOf(routine, file.name);
    let recipe = resolveStoredSchemas(routine.recipe, (table) => store.findTable(table).columns);
    const appends = recipe.table?.append;
    if (appends) recipe = { ...recipe, table: { ...recipe.table, name: recipe.table?.name ?? routine.name } };
    if (setsAside) recipe = { ...recipe, read: { ...recipe.read, onBadRow: "reject" } };
    const targets = appends
      ? (options.targets ?? this.#targets.guess(routine, { file, pathFields }, own, known))
      : undefined;
    const { prefix, scratchDirectory } = staging;
    const directory = store.segmentsDirectory;
    const onProgress = (fraction: number): void => this.#report({ kind: "progress", file: file.name, fraction });
    let tries = 0;
    const read = (taught: ReadOptions): Promise<JobResult> => {
      const output: JobOutput = options.storesNothing
        ? { kind: "preview", rows: 0 }
        : { kind: "segments", directory, prefix: tries++ === 0 ? prefix : `${prefix}-try${tries}` };
      const request = {
        file,
        recipe: withTaught(recipe, taught),
        pathFields,
        targets,
        bookmark,
        output,
        scratchDirectory,
      };
      return this.dispatcher.run(routine, request, { signal, inflow, onProgress });
    };
    const discard = async ({ tables }: JobResult): Promise<void> => {
      for (const { name } of tables.flatMap(({ segments }) => segments))
        await rm(join(directory, name), { force: true });
    };
    const reader = { routine: routine.name, file, appends: appends === true, read, discard };
    const result = await readAsTaught(store.catalog, reader, options.lessons ?? lessonsOf(store.catalog, routine.name));
    if (appends) for (const { name } of result.tables) this.#targets.remember(routine, name);
    return result;
  }
}
