import { existsSync } from "node:fs";
import type { Command, Routine } from "../../config/config.ts";
import { resolveStoredSchemas } from "../../config/stored-schemas.ts";
import type { Bookmark, JobFile, JobResult } from "../../jobs/job.ts";
import { Gate } from "../../runtime/gate.ts";
import { getBookmark } from "../../storage/catalog/bookmarks.ts";
import { type Contribution, contributionsOf } from "../../storage/catalog/contributions.ts";
import { getFile } from "../../storage/catalog/files.ts";
import type { Owner } from "../../storage/catalog/queue.ts";
import type { RunRow } from "../../storage/catalog/runs.ts";
import { getSource, predecessorsOf } from "../../storage/catalog/sources.ts";
import { Stale } from "../../storage/commit.ts";
import type { Staging } from "../../storage/processes/presence.ts";
import type { Store } from "../../storage/store.ts";
import { storedPath } from "../../storage/stored-files.ts";
import { UserError } from "../../table/errors.ts";
import { WrongTargets } from "../commit/destination.ts";
import { Publication, type Published, type Publishing } from "../commit/publication.ts";
import { describeResult } from "../commit/test-result.ts";
import type { Report } from "../events.ts";
import { pathFieldsOf } from "../match.ts";
import { type Turn, Turns } from "./append-order.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { refuseDamagedCopy } from "./mending.ts";
import { hasGrown } from "./overwrite.ts";
import { TargetGuesser } from "./targets.ts";

/** Each redo means that another write got through, so this is reached only under a fault. */
const MOST_REDOS = 50;

const OVERWRITTEN =
  "An earlier file of this name had other rows, and they are kept. To have a new file replace them, set onChange to replace.";
const GROWING = "The file is still being written, and was read up to its last complete record.";
const NOT_YET_RUN = "The file is still being written. The routine's program will run when it is complete.";

/** A user's file that a job reads while it is being copied. What the job finds counts only if it stays unchanged. */
export interface Original {
  path: string;
  isUnchanged(): boolean;
}

/** One run of a job, under file names of its own. */
export interface Attempt {
  staging: Staging;
  result: Promise<JobResult>;
  original?: Original;
}

export interface Execution {
  run: RunRow;
  routine: Routine;
  signal: AbortSignal;
  /** A job that was begun before its run was recorded. */
  begun?: Attempt;
  /** Called when the dispatcher is done with the run's first job. */
  onJobDone(): void;
}

function discard({ staging }: Attempt): undefined {
  staging.abandon();
  staging.release();
}

/** Takes a run from its stored file to its commit. */
export class Executor {
  readonly #store: Store;
  readonly #dispatcher: Dispatcher;
  readonly #owner: Owner;
  readonly #report: Report;
  readonly #apiKey: string | undefined;
  readonly #targets: TargetGuesser;
  readonly #turns = new Turns();
  /** Writes that must read a table first would only make each other stale, so a routine's go one by one. */
  readonly #planning = new Map<Routine, Gate>();

  constructor(store: Store, dispatcher: Dispatcher, owner: Owner, report: Report, apiKey?: string) {
    this.#apiKey = apiKey;
    this.#store = store;
    this.#dispatcher = dispatcher;
    this.#owner = owner;
    this.#report = report;
    this.#targets = new TargetGuesser(store.catalog);
  }

  /** Whether its jobs run in this process. */
  get isLocal(): boolean {
    return this.#dispatcher.isLocal === true;
  }

  /** Resolves all that the job needs from the catalog, and sends it off. */
  attempt(
    routine: Routine,
    file: JobFile,
    signal: AbortSignal,
    own: Contribution[] = [],
    known: string[] = [],
    bookmark?: Bookmark,
  ): Attempt {
    const store = this.#store;
    const staging = store.staging();
    const send = async (): Promise<JobResult> => {
      const pathFields = pathFieldsOf(routine, file.name);
      let recipe = resolveStoredSchemas(routine.recipe, (table) => store.findTable(table).columns);
      const appends = recipe.table?.append;
      if (appends) recipe = { ...recipe, table: { ...recipe.table, name: recipe.table?.name ?? routine.name } };
      const targets = appends ? this.#targets.guess(routine, { file, pathFields }, own, known) : undefined;
      const output = { kind: "segments", directory: store.segmentsDirectory, prefix: staging.prefix } as const;
      const request = {
        file,
        recipe,
        pathFields,
        targets,
        bookmark,
        output,
        scratchDirectory: staging.scratchDirectory,
      };
      const onProgress = (share: number): void => this.#report({ kind: "progress", file: file.name, share });
      return this.#dispatcher.run(routine, request, { signal, onProgress });
    };
    return { staging, result: send() };
  }

  /** Gives undefined if the run was ended elsewhere. A `UserError` is the file's fault; any other error may pass. */
  async execute({ run, routine, signal, begun, onJobDone }: Execution): Promise<Published | undefined> {
    const { catalog } = this.#store;
    const turn = routine.recipe.table?.append ? this.#turns.next(`${run.large}${routine.name}`) : undefined;
    let attempt = begun;
    try {
      const file = this.#fileOf(run.file_id, run.file, run.growing);
      if (!file)
        throw new UserError({
          problem: "The stored copy of the file is gone",
          fix: "Restore it from a backup, or ingest a copy of the file.",
        });
      if (run.version > 1) await refuseDamagedCopy(this.#store, run, signal);
      if (routine.run) return await this.#launch(routine.run, routine, run, signal);
      const source = getSource(catalog, run.source_id);
      const overwritten = source ? predecessorsOf(catalog, source) : [];
      let replaces = routine.onChange === "replace" ? overwritten : [];
      const own = (): Contribution[] => {
        const ids = turn ? [run.source_id, ...replaces.map(({ id }) => id)] : [];
        return ids.flatMap((id) => contributionsOf(catalog, id));
      };
      const earlier =
        routine.onChange === "replace" ? undefined : overwritten.find((each) => each.committed_version > 0);
      const compare = async (tables?: JobResult["tables"]): Promise<void> => {
        const earlierFile = earlier && this.#fileOf(earlier.file_id, earlier.name, earlier.growing);
        if (!earlier || !earlierFile) return;
        const files = { earlier: earlierFile, later: file };
        const overwrite = { store: this.#store, dispatcher: this.#dispatcher, routine, signal, tables, ...files };
        if (await hasGrown(overwrite)) replaces = [earlier];
      };
      // Which rows are the file's own decides which columns it is held to.
      if (turn && earlier) await compare();
      if (begun?.original) {
        await begun.result.catch(() => {});
        if (!begun.original.isUnchanged()) attempt = discard(begun);
      }
      const known: string[] = [];
      for (let redos = 0; ; redos++) {
        const mayGoOn = redos === 0 && run.version > 1 && overwritten.length === 0;
        const bookmark = mayGoOn ? getBookmark<Bookmark>(catalog, run.source_id, routine.revision) : undefined;
        attempt ??= this.attempt(routine, file, signal, own(), known, bookmark);
        const result = await attempt.result.finally(onJobDone);
        if (!turn) await compare(result.tables);
        if (earlier && !earlier.withdrawn && replaces.length === 0) result.findings.push({ message: OVERWRITTEN });
        if (run.growing) result.findings.push({ message: GROWING });
        if (turn) for (const { name } of result.tables) this.#targets.remember(routine, name);
        await turn?.wait();
        try {
          const publishing = { store: this.#store, routine, run, result, replaces, owner: this.#owner };
          return await this.#publish(publishing, attempt.staging, signal, turn);
        } catch (error) {
          if (!(error instanceof WrongTargets) || redos >= MOST_REDOS) throw error;
          known.push(...error.names);
          attempt = discard(attempt);
        }
      }
    } catch (error) {
      attempt?.staging.abandon();
      throw error;
    } finally {
      turn?.pass();
      attempt?.staging.release();
    }
  }

  /** Runs a routine's own program in place of the job. It runs again if this process dies before the commit. */
  async #launch(command: Command, routine: Routine, run: RunRow, signal: AbortSignal): Promise<Published | undefined> {
    const store = this.#store;
    const owner = this.#owner;
    // A mistake in `result` shows before the program has loaded anything.
    describeResult(store.catalog, routine, run, []);
    if (!run.growing) {
      const { runLoader } = await import("./program.ts");
      await runLoader(command, {
        store,
        fileId: run.file_id,
        apiKey: this.#apiKey,
        isServing: owner === null,
        signal,
      });
    }
    const result = { tables: [], findings: run.growing ? [{ message: NOT_YET_RUN }] : [], rejects: [] };
    const staging = store.staging();
    return this.#publish({ store, routine, run, result, replaces: [], owner }, staging, signal).finally(
      staging.release,
    );
  }

  #fileOf(fileId: string, name: string, growing: number): JobFile | undefined {
    const stored = getFile(this.#store.catalog, fileId);
    const path = stored && storedPath(this.#store, stored);
    return path !== undefined && existsSync(path) ? { path, name, growing: growing === 1 } : undefined;
  }

  async #publish(
    publishing: Publishing,
    staging: Staging,
    signal: AbortSignal,
    turn?: Turn,
  ): Promise<Published | undefined> {
    const { routine, result } = publishing;
    const commit = async (publication: Publication): Promise<Published | undefined> => {
      const published = await this.#store.commit(() => publication.apply());
      if (!published) staging.abandon();
      return published;
    };
    try {
      const committing = commit(new Publication(publishing));
      // A file that may start a table keeps its turn, so that the files after it find that table.
      if (result.tables.every(({ targetId }) => targetId !== undefined)) turn?.pass();
      return await committing;
    } catch (error) {
      if (!(error instanceof Stale)) throw error;
    }
    const gate = this.#planning.get(routine) ?? new Gate(1);
    this.#planning.set(routine, gate);
    return gate.pass(async () => {
      for (let redos = 0; ; redos++) {
        try {
          const publication = new Publication(publishing);
          await publication.plan(staging, signal);
          return await commit(publication);
        } catch (error) {
          if (!(error instanceof Stale) || redos >= MOST_REDOS) throw error;
          staging.abandon();
        }
      }
    }, signal);
  }
}
