import type { Command, Routine } from "../../config/config.ts";
import type { Bookmark, Outgrown } from "../../jobs/job.ts";
import { Gate } from "../../runtime/gate.ts";
import { messageOf } from "../../runtime/system-error.ts";
import { getBookmark } from "../../storage/catalog/bookmarks.ts";
import { contributionsOf } from "../../storage/catalog/contributions.ts";
import type { Owner } from "../../storage/catalog/queue.ts";
import type { RunRow } from "../../storage/catalog/runs.ts";
import { commitPlanned } from "../../storage/commit.ts";
import type { Staging } from "../../storage/processes/presence.ts";
import type { Store } from "../../storage/store.ts";
import { copyOf } from "../../storage/stored-files.ts";
import { describeProblem, type Finding, quote, UserError } from "../../table/errors.ts";
import type { Published } from "../commit/close-run.ts";
import { WrongTargets } from "../commit/destination.ts";
import { publicationOfRun, type Version } from "../commit/publication.ts";
import { describeResults } from "../commit/test-result.ts";
import { fitsPathFields } from "../match.ts";
import type { Copy } from "../reconcile/examiner.ts";
import { type Reconciled, reconcile } from "../reconcile/reconcile.ts";
import { AppendOrder, type Place } from "./append-order.ts";
import type { Attempt, Attempts } from "./attempts.ts";
import { type Read, readWithin, toleranceFor } from "./bad-lines.ts";
import type { HeadStart } from "./head-start.ts";
import { refuseDamagedCopy } from "./mending.ts";
import { recast, recastsFor } from "./recast.ts";

/** Each redo means that another write got through, so this is reached only under a fault. */
const MOST_REDOS = 50;

const GROWING = "The file is still being written, and was read up to its last complete record.";
const NOT_YET_RUN = "The file is still being written. The routine's program will run when it is complete.";
const SET_ASIDE = "The log goes on, and this line and any further bad ones are set aside.";

export interface Execution {
  run: RunRow;
  routine: Routine;
  signal: AbortSignal;
  /** A job that was begun before its run was recorded. */
  headStart?: HeadStart;
  /** Called when the dispatcher is done with the run's first job. */
  onJobDone(): void;
}

/** Takes a run from its stored file to its commit. */
export class Executor {
  readonly #store: Store;
  readonly #attempts: Attempts;
  readonly #owner: Owner;
  readonly #apiKey: string | undefined;
  readonly #order = new AppendOrder();
  /** Writes that must read a table first would only make each other stale, so a routine's go one by one. */
  readonly #planning = new Map<string, Gate>();

  constructor(store: Store, attempts: Attempts, owner: Owner, apiKey?: string) {
    this.#store = store;
    this.#attempts = attempts;
    this.#owner = owner;
    this.#apiKey = apiKey;
  }

  /** Gives undefined if the run was ended elsewhere. A `UserError` is the file's fault; any other error may pass. */
  async execute(given: Execution): Promise<Published | undefined> {
    const { routine, signal, headStart } = given;
    const place = routine.recipe.table?.append ? this.#order.join(`${given.run.large}${routine.name}`) : undefined;
    try {
      const file = this.#fileOf(given.run);
      if (given.run.version > 1) await refuseDamagedCopy(this.#store, given.run, signal);
      const { dispatcher } = this.#attempts;
      const context = { store: this.#store, dispatcher, routine, signal, owner: this.#owner };
      const reconciled = await reconcile({ run: given.run, file, ...context });
      const execution = { ...given, run: this.#asReconciled(given, reconciled) };
      if (reconciled.isCovered) return await this.#publishNothing(execution, reconciled);
      if (routine.run) return await this.#launch(routine.run, execution, reconciled);
      return await this.#readAndPublish(execution, reconciled, place);
    } finally {
      place?.leave();
      await headStart?.discardIfUnused();
    }
  }

  #fileOf({ file_id, file: name, growing }: RunRow): Copy {
    const copy = copyOf(this.#store, file_id);
    if (copy) return { name, growing: growing === 1, ...copy };
    throw new UserError({
      problem: "The stored copy of the file is gone",
      fix: "Restore it from a backup, or ingest a copy of the file.",
    });
  }

  /** The run may have got a joined copy. A rotated log is read under its old name if only that has the path fields. */
  #asReconciled({ run, routine }: Execution, { continues, replaces, joinedFileId }: Reconciled): RunRow {
    const file = continues && !fitsPathFields(routine, run.file) ? replaces[0].name : run.file;
    return { ...run, file_id: joinedFileId ?? run.file_id, file };
  }

  async #readAndPublish(execution: Execution, reconciled: Reconciled, place?: Place): Promise<Published | undefined> {
    const known: string[] = [];
    for (let redos = 0; ; redos++) {
      const read = await this.#read(execution, reconciled, redos === 0 ? undefined : known).catch(async (error) => {
        // The files before it may yet give the table the columns that this one missed: see `failRun`.
        await place?.wait();
        throw error;
      });
      const { result, firstBadLine } = read;
      using staging = read.staging;
      try {
        if (execution.run.growing) result.findings.push({ message: GROWING });
        if (firstBadLine) result.findings.push({ message: `${describeProblem(firstBadLine)} ${SET_ASIDE}` });
        await place?.wait();
        const recasts = recastsFor(this.#store.catalog, result);
        const publishing = this.#publish(execution, { run: execution.run, result, reconciled }, staging);
        // A file that may start or recast a table keeps its place, so that the files after it find that table.
        if (recasts.size === 0 && result.tables.every(({ targetId }) => targetId !== undefined)) place?.leave();
        const published = await publishing;
        if (published) for (const [tableId, types] of recasts) await this.#recast(execution, published, tableId, types);
        return published && { alarm: firstBadLine, ...published };
      } catch (error) {
        staging.abandon();
        if (!(error instanceof WrongTargets) || redos >= MOST_REDOS) throw error;
        known.push(...error.names);
      }
    }
  }

  /** The run has ended by now, so a failure is only a finding of it. */
  async #recast(
    { routine, signal }: Execution,
    published: Published,
    tableId: string,
    types: Outgrown[],
  ): Promise<void> {
    const store = this.#store;
    const { run, rereads = [] } = published;
    try {
      published.rereads = rereads.concat(
        await recast({ store, attempts: this.#attempts, routine, signal }, tableId, types),
      );
    } catch (error) {
      const reason = error instanceof UserError ? describeProblem(error.fault) : `${messageOf(error)}.`;
      const message = `${types.map(({ name }) => quote(name)).join(", ")} holds values here, but stays text, since the table's earlier files could not be read again: ${reason}`;
      run.findings = JSON.stringify([...JSON.parse(run.findings), { message }]);
      await store.commit(() => store.catalog.run("UPDATE runs SET findings = ? WHERE id = ?", run.findings, run.id));
    }
  }

  /** `known` is given when an earlier try has read the file for the wrong tables. */
  async #read(execution: Execution, { replaces, continues }: Reconciled, known?: string[]): Promise<Read> {
    const { catalog } = this.#store;
    const { run, routine, signal, headStart, onJobDone } = execution;
    const file = this.#fileOf(run);
    const ownIds = routine.recipe.table?.append ? [run.source_id, ...replaces.map(({ id }) => id)] : [];
    const own = ownIds.flatMap((id) => contributionsOf(catalog, id));
    const mayGoOn = !known && run.version > 1 && replaces.length === 0;
    const bookmark = mayGoOn ? getBookmark<Bookmark>(catalog, run.source_id, routine.revision) : undefined;
    const tolerance = toleranceFor(catalog, routine, run, continues ? replaces[0].id : run.source_id);
    const isAsBegun = replaces.length === 0 && !tolerance && headStart?.file.path === file.path;
    const begun: Attempt | undefined = isAsBegun ? await headStart.use(routine) : undefined;
    return readWithin(
      tolerance,
      (setsAside) => begun ?? this.#attempts.start(routine, file, { signal, own, known, bookmark, setsAside }),
    ).finally(onJobDone);
  }

  /** Runs a routine's own program in place of the job. It runs again if this process dies before the commit. */
  async #launch(command: Command, execution: Execution, reconciled: Reconciled): Promise<Published | undefined> {
    const { run, routine, signal } = execution;
    const store = this.#store;
    // A mistake in `result` shows before the program has loaded anything.
    describeResults(store.catalog, routine, run, { tables: [] });
    if (run.growing) return this.#publishNothing(execution, reconciled, { message: NOT_YET_RUN });
    const { runLoader } = await import("./program.ts");
    const isServing = this.#owner === null;
    await runLoader(command, { store, fileId: run.file_id, apiKey: this.#apiKey, isServing, signal });
    return this.#publishNothing(execution, reconciled);
  }

  /** Ends a run that stores no rows, with these findings. */
  async #publishNothing(
    execution: Execution,
    reconciled: Reconciled,
    ...findings: Finding[]
  ): Promise<Published | undefined> {
    using staging = this.#store.staging();
    const result = { tables: [], findings, rejects: [] };
    return await this.#publish(execution, { run: execution.run, result, reconciled }, staging);
  }

  async #publish({ routine, signal }: Execution, version: Version, staging: Staging): Promise<Published | undefined> {
    const store = this.#store;
    const gate = this.#planning.get(routine.name) ?? new Gate(1);
    this.#planning.set(routine.name, gate);
    const publishing = { store, routine, owner: this.#owner };
    const published = await commitPlanned(store, () => publicationOfRun(publishing, version), {
      staging,
      gate,
      signal,
    });
    if (!published) staging.abandon();
    return published;
  }
}
