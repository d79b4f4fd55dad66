// Reads a routine's files again, as after a change to its config, and swaps all their rows in one commit.
import { setMaxListeners } from "node:events";
import type { Routine } from "../../config/config.ts";
import type { JobResult, Target } from "../../jobs/job.ts";
import { type Contribution, contributionsOf } from "../../storage/catalog/contributions.ts";
import type { Lesson } from "../../storage/catalog/lessons.ts";
import { claimRunOf } from "../../storage/catalog/queue.ts";
import { latestRunOf, type RunRow } from "../../storage/catalog/runs.ts";
import { addVersion, latestVersion, type Source } from "../../storage/catalog/sources.ts";
import { deleteTable, openTargets, type TableRow } from "../../storage/catalog/tables.ts";
import { commitPlanned, type PlannedWrite } from "../../storage/commit.ts";
import type { Staging } from "../../storage/processes/presence.ts";
import type { Store } from "../../storage/store.ts";
import { copyOf } from "../../storage/stored-files.ts";
import { type Fault, UserError } from "../../table/errors.ts";
import { emptyColumnsOf } from "../../table/stored.ts";
import { nothingKnown } from "../reconcile/reconcile.ts";
import type { Attempts } from "../runs/attempts.ts";
import { readWithin, toleranceFor } from "../runs/bad-lines.ts";
import { refuseDamagedCopy } from "../runs/mending.ts";
import { type History, typesWanted, withTypes } from "../runs/retyping.ts";
import { holdsOnly, targetOf } from "../runs/targets.ts";
import type { Published } from "./close-run.ts";
import { type PlannedTable, WrongTargets } from "./destination.ts";
import { Publication, type Version } from "./publication.ts";

const MOST_JOBS_AT_ONCE = 32;
/** Each pass reads only the files that have changed during the one before. */
const MOST_PASSES = 20;
/** A mistake in the config fails every file alike. */
const MOST_FAULTS = 5;

export interface Rereading {
  store: Store;
  attempts: Attempts;
  routine: Routine;
  /** The sources to read, as they are now. */
  sources(): Source[];
  signal: AbortSignal;
  /** Called for each file that has been read. */
  onRead(source: Source): void;
  /** Given in place of the routine's stored ones. */
  lessons?: Lesson[];
  /** Appending tables that are to have these columns, and not those of their first file. */
  recast?: Target[];
  /** Runs inside the commit. */
  onCommit?(): void;
}

class Outdated extends Error {}

function overtaken(problem: string): UserError {
  return new UserError({ kind: "conflict", problem, fix: "Stop `serve`, and try again." });
}

/** The appending tables that the files are read for, before any of them exists. */
class TargetPlan {
  readonly planned = new Map<string, PlannedTable>();
  /** The tables that hold only rows which are read again, and so may get other columns. The oldest first. */
  vacant: TableRow[];
  /** By id, the oldest first. */
  readonly #targets = new Map<string, Target>();
  readonly #histories = new Map<string, History>();

  constructor(store: Store, own: readonly Contribution[], recast: readonly Target[] = []) {
    const ownIds = new Set(own.map(({ tableId }) => tableId));
    const tables = openTargets(store.catalog);
    this.vacant = tables.filter((table) => ownIds.has(table.id) && holdsOnly(table, own));
    for (const table of tables.filter((each) => each.row_count > 0 && !this.vacant.includes(each))) {
      this.#targets.set(table.id, targetOf(store.catalog, table));
    }
    for (const target of recast) {
      const table = this.vacant.find(({ id }) => id === target.tableId);
      if (!table) throw new UserError({ kind: "conflict", problem: "The table has rows that no file brought" });
      const tableId = this.#planTable(table);
      this.#targets.set(tableId, { ...target, tableId });
    }
  }

  /** Plans a table, which takes over a vacant one if that is given. Gives the id that jobs know it by. */
  #planTable(table: TableRow | undefined): string {
    const tableId = `planned-${this.planned.size}`;
    this.planned.set(tableId, { takesOver: table?.id });
    this.vacant = this.vacant.filter((each) => each !== table);
    return tableId;
  }

  get targets(): Target[] {
    return [...this.#targets.values()];
  }

  /** Gives the result's tables their targets. Says whether that has changed what later files are read for. */
  add({ tables }: JobResult): boolean {
    const started = new Map<string, string>();
    let hasChanged = false;
    for (const table of tables) {
      const { name, columns } = table;
      if (table.targetId === undefined && !started.has(name)) {
        started.set(name, this.#planTable(this.vacant.find(({ target_name }) => target_name === name)));
      }
      table.targetId ??= started.get(name) as string;
      const known = this.#targets.get(table.targetId);
      const wasEmpty = (empty: string): boolean =>
        !known?.columns.some((column) => column.name === empty) || known.emptyColumns?.includes(empty) === true;
      const emptyColumns = emptyColumnsOf(columns, table.segments).filter(wasEmpty);
      const target = { tableId: table.targetId, name, columns, emptyColumns };
      hasChanged ||= JSON.stringify(target) !== JSON.stringify(known);
      this.#targets.set(table.targetId, target);
    }
    return hasChanged;
  }

  /** Gives a type to the text columns that an added result outgrows. Says whether the files must then be read again. */
  retype({ tables }: JobResult): boolean {
    for (const table of tables) {
      const tableId = table.targetId as string;
      if (!this.planned.has(tableId)) continue;
      const history = this.#histories.get(tableId) ?? { count: 0, doubted: table.spelling?.doubted };
      this.#histories.set(tableId, { ...history, count: history.count + Number(table.rowCount > 0) });
      const target = withTypes(this.#targets.get(tableId) as Target, typesWanted(table, history));
      if (!target) continue;
      this.#targets.set(tableId, target);
      this.#histories.clear();
      return true;
    }
    return false;
  }
}

class Reread implements Disposable {
  readonly #context: Rereading;
  readonly #read = new Map<number, { source: Source; result: JobResult }>();
  readonly #stagings: Staging[] = [];
  readonly #plan: TargetPlan;

  constructor(context: Rereading) {
    const { store, sources } = context;
    this.#context = context;
    this.#plan = new TargetPlan(
      store,
      sources().flatMap(({ id }) => contributionsOf(store.catalog, id)),
      context.recast,
    );
  }

  #isRead({ id, file_id, name, growing }: Source): boolean {
    const { source } = this.#read.get(id) ?? {};
    return source?.file_id === file_id && source.name === name && source.growing === growing;
  }

  /** What its run will be, but for the id that it gets in the commit. */
  #runOf({ id, file_id, name, version, growing }: Source): RunRow {
    const last = latestRunOf(this.#context.store.catalog, id) as RunRow;
    return { ...last, id: Number.MAX_SAFE_INTEGER, file: name, file_id, version: version + 1, growing };
  }

  async #readOne(source: Source, targets: Target[]): Promise<JobResult | UserError> {
    const { store, attempts, routine, signal, lessons } = this.#context;
    const run = this.#runOf(source);
    try {
      await refuseDamagedCopy(store, run, signal);
      const copy = copyOf(store, source.file_id);
      if (!copy) throw new UserError({ problem: "The stored copy of the file is gone" });
      const file = { path: copy.path, name: source.name, growing: source.growing === 1 };
      const { staging, result } = await readWithin(toleranceFor(store.catalog, routine, run, source.id), (setsAside) =>
        attempts.start(routine, file, { signal, targets, setsAside, lessons }),
      );
      this.#stagings.push(staging);
      return result;
    } catch (error) {
      if (error instanceof UserError) return new UserError({ file: source.name, ...error.fault });
      throw error;
    }
  }

  /** A file that starts a table decides how those after it are read, so after one the jobs go singly for a while. */
  async readAll(): Promise<void> {
    const { routine, sources, onRead } = this.#context;
    const unread = sources().filter((source) => !this.#isRead(source));
    const faults: Fault[] = [];
    for (let at = 0, width = 1; at < unread.length && faults.length < MOST_FAULTS; ) {
      const { targets } = this.#plan;
      const reading = unread.slice(at, at + width).map((source) => this.#readOne(source, targets));
      await Promise.allSettled(reading);
      width = Math.min(MOST_JOBS_AT_ONCE, width * 2);
      for (const result of await Promise.all(reading)) {
        const source = unread[at++];
        onRead(source);
        if (result instanceof UserError) faults.push(result.fault);
        else this.#read.set(source.id, { source, result });
        if (result instanceof UserError || !routine.recipe.table?.append) continue;
        const hasChanged = this.#plan.add(result);
        if (this.#plan.retype(result)) {
          this.#read.clear();
          return this.readAll();
        }
        if (!hasChanged) continue;
        width = 1;
        break;
      }
    }
    if (faults.length > 0) throw new UserError({ ...faults[0], others: faults.slice(1, MOST_FAULTS) });
  }

  #currentSources(): Source[] {
    const sources = this.#context.sources();
    if (!sources.every((source) => this.#isRead(source))) throw new Outdated();
    return sources;
  }

  #prepare(): PlannedWrite<Published[]> {
    const { store, routine } = this.#context;
    const { catalog, presence } = store;
    const versions = this.#currentSources().map((source): Version => {
      const { result } = this.#read.get(source.id) as { result: JobResult };
      return { run: this.#runOf(source), result, reconciled: { ...nothingKnown(), staysLinked: true } };
    });
    const publication = new Publication({ store, routine, owner: presence.id, planned: this.#plan.planned }, versions);
    const apply = (): Published[] => {
      const sources = this.#currentSources();
      if (sources.length !== versions.length) throw new Outdated();
      for (const [at, source] of sources.entries()) {
        catalog.run("UPDATE sources SET withdrawn = 0 WHERE id = ?", source.id);
        addVersion(catalog, source, latestVersion(source), presence.id);
        Object.assign(versions[at].run, claimRunOf(catalog, source.id));
      }
      this.#context.onCommit?.();
      const published = publication.apply();
      for (const { id } of this.#plan.vacant) if (store.getTable(id)?.rowCount === 0) deleteTable(catalog, id);
      return published;
    };
    return { plan: (staging, signal) => publication.plan(staging, signal), apply };
  }

  /** Undefined if a file has changed since it was read. */
  async commit(): Promise<Published[] | undefined> {
    const { store, signal } = this.#context;
    const staging = store.staging();
    this.#stagings.push(staging);
    signal.throwIfAborted();
    return commitPlanned(store, () => this.#prepare(), { staging, signal }).catch((error) => {
      if (error instanceof Outdated) return undefined;
      if (!(error instanceof WrongTargets)) throw error;
      throw overtaken("Other rows were added to the table meanwhile");
    });
  }

  /** The segments that no commit has named go at the next sweep. */
  [Symbol.dispose](): void {
    this.#stagings[0]?.abandon();
    for (const staging of this.#stagings) staging.release();
  }
}

/** If any file cannot be read, it throws a `UserError` and has changed nothing. */
export async function reread(context: Rereading): Promise<Published[]> {
  // Each of the jobs that run at once listens, which Node would report as a leak.
  setMaxListeners(0, context.signal);
  using _lease = context.store.lease();
  using work = new Reread(context);
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    await work.readAll();
    const published = await work.commit();
    if (published) return published;
  }
  throw overtaken("The files change faster than they can be read");
}
