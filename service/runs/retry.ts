import type { Routine } from "../../config/config.ts";
import { suggest } from "../../config/suggest.ts";
import { contributionsOf } from "../../storage/catalog/contributions.ts";
import type { Owner } from "../../storage/catalog/queue.ts";
import {
  findRun,
  latestRunOf,
  type Run,
  type RunRow,
  runOf,
  settleFailures,
  standingFailures,
} from "../../storage/catalog/runs.ts";
import { getSource, rerunSource, type Source } from "../../storage/catalog/sources.ts";
import { folded } from "../../storage/query/sql/names.ts";
import type { Store } from "../../storage/store.ts";
import { counted, quote, UserError } from "../../table/errors.ts";
import { reread } from "../../worker/commit/reread.ts";
import { restoreCopy } from "../../worker/intake/originals.ts";
import { damagedSharedSegments, dropDamaged, sourcesOfDamagedBundles } from "../../worker/runs/mending.ts";
import type { Service } from "../service.ts";
import { servingOf } from "../serving/state.ts";
import { type Foreground, inForeground, type WorkOptions } from "./foreground.ts";
import { retryUnlessHopeless } from "./hopeless.ts";

export interface RetryOptions extends WorkOptions {
  /** Leaves the rest of the files that had failed alike, once many of them have failed again. */
  stopsEarly?: boolean;
}

function sourcesOf({ catalog }: Store, ids: readonly number[]): Source[] {
  return [...new Set(ids)].flatMap((id) => getSource(catalog, id) ?? []);
}

function bytesOf(sources: readonly Source[]): number {
  return sources.reduce((sum, { size }) => sum + size, 0);
}

/** Queues the sources, and then those that share a damaged segment or bundle with one. Gives their ids. */
async function queueAgain(store: Store, asked: readonly number[], owner: Owner): Promise<number[]> {
  const damaged = await damagedSharedSegments(store, asked);
  const bundled = await sourcesOfDamagedBundles(store, asked);
  return store.catalog.write(() => {
    const sources = sourcesOf(store, [...asked, ...bundled, ...dropDamaged(store, damaged)]);
    for (const source of sources) rerunSource(store.catalog, source, owner);
    return sources.map(({ id }) => id);
  });
}

function retryEach(store: Store, { finish }: Foreground, sourceIds: number[], options: RetryOptions): Promise<Run[]> {
  const retryAll = async (ids: number[]): Promise<Run[]> => finish(await queueAgain(store, ids, store.presence.id));
  return options.stopsEarly
    ? retryUnlessHopeless(store.catalog, sourceIds, retryAll, options.report)
    : retryAll(sourceIds);
}

async function retry(service: Service, sourceIds: number[], options: RetryOptions): Promise<Run[]> {
  if (sourceIds.length === 0) return [];
  const { store } = service;
  options.onFound?.(sourceIds.length);
  return inForeground(service, bytesOf(sourcesOf(store, sourceIds)), options, (foreground) =>
    retryEach(store, foreground, sourceIds, options),
  );
}

async function retriableSource(service: Service, id: string): Promise<number> {
  const { store, config } = service;
  const run = findRun(store.catalog, id);
  if (!config.routines.some(({ name }) => name === run.routine)) {
    throw new UserError({
      problem: `Run ${id} belongs to the routine ${quote(run.routine)}, which this config does not have`,
      fix: "Give the config that has it with --config, or ingest the file anew.",
    });
  }
  if (await restoreCopy(store, config.routines, getSource(store.catalog, run.source_id) as Source))
    return run.source_id;
  throw new UserError({
    kind: "conflict",
    problem: `The stored copy of ${quote(run.file)} is gone, and so is the original: the copy was deleted, or was older than keepFilesDays`,
    fix: "Put the original back where it was, and retry again.",
  });
}

function failedSources({ catalog }: Store, part = ""): number[] {
  // As in the list of runs, whose search is SQLite's, only the case of ASCII letters is ignored.
  const isListed = ({ file }: RunRow): boolean => folded(file).includes(folded(part));
  return standingFailures(catalog)
    .filter(isListed)
    .map(({ source_id }) => source_id);
}

/** Reads a run's file again, in its latest version and with this config. Its rows are replaced. */
export async function retryRun(service: Service, id: string, options: WorkOptions = {}): Promise<Run[]> {
  return retry(service, [await retriableSource(service, id)], options);
}

/** Leaves the retries to whichever process serves the store. Gives the new runs. */
async function queueRetries(service: Service, asked: number[]): Promise<Run[]> {
  const { store } = service;
  const queued = (await queueAgain(store, asked, null)).map((each) =>
    runOf(latestRunOf(store.catalog, each) as RunRow),
  );
  servingOf(service)?.scheduler.dispatch();
  return queued;
}

export async function queueRetry(service: Service, id: string): Promise<Run> {
  return (await queueRetries(service, [await retriableSource(service, id)]))[0];
}

/** Queues the failures that a search for this part of a file's name lists, or else all. */
export function queueFailed(service: Service, file?: string): Promise<Run[]> {
  return queueRetries(service, failedSources(service.store, file));
}

/** Retries every file whose latest run failed. */
export function retryFailed(service: Service, options: RetryOptions = {}): Promise<Run[]> {
  return retry(service, failedSources(service.store), options);
}

/** Takes a failed run, or else all of them, off the list of failures. Its file stays, and can still be retried. */
export function dismissFailures({ store: { catalog } }: Service, id?: string): Run[] {
  return catalog.write(() => {
    const runs = id === undefined ? standingFailures(catalog) : [findRun(catalog, id)];
    const other = runs.find(({ status }) => status !== "failed");
    if (other)
      throw new UserError({
        kind: "conflict",
        problem: `Run ${id} is no failure to dismiss: its status is ${other.status}`,
      });
    for (const { source_id } of runs) settleFailures(catalog, source_id, "dismissed");
    return runs.map((run) => runOf({ ...run, status: "dismissed" }));
  });
}

function routineNamed({ config }: Service, name: string): Routine {
  const routine = config.routines.find((each) => each.name === name);
  if (routine) return routine;
  const names = config.routines.map((each) => each.name);
  throw new UserError({ kind: "not-found", problem: `There is no routine ${quote(name)}`, fix: suggest(name, names) });
}

/**
 * A routine's sources, without those that were undone or whose own table was deleted. An appending table may have been
 * deleted to give it other columns, so its files count.
 */
function sourcesToReread(
  { catalog }: Store,
  { name, recipe }: Routine,
): (Source & { hasRows: number; status: string })[] {
  return catalog.all(
    `SELECT sources.*, status, EXISTS (SELECT 1 FROM contributions WHERE source_id = sources.id) AS hasRows
     FROM sources JOIN runs ON runs.id = (SELECT max(id) FROM runs WHERE source_id = sources.id)
     WHERE sources.routine = ? AND undone_at IS NULL AND (NOT withdrawn OR ?) ORDER BY sources.id`,
    ...[name, Number(recipe.table?.append === true)],
  );
}

/** Says what is left out. Rows that are not in the store either would be missed without a sign, so that needs `force`. */
function reportLost(store: Store, lost: readonly Source[], { force, report }: WorkOptions & { force?: boolean }): void {
  if (lost.length === 0) return;
  const contributions = lost.flatMap(({ id }) => contributionsOf(store.catalog, id));
  const [kept, missing] = [true, false].map((isStored) =>
    contributions.reduce((sum, { tableId, rowCount }) => sum + ((tableId !== null) === isStored ? rowCount : 0), 0),
  );
  const files = `${counted(lost.length, "file")} cannot be read again, since neither a stored copy nor the original is left`;
  if (missing > 0 && !force) {
    throw new UserError({
      kind: "conflict",
      problem: `${files}, so ${counted(missing, "row")} would not come back. Nothing was changed`,
      fix: "Put the originals back where they were, or add --force to go on without them.",
    });
  }
  const outcome = kept > 0 ? `Left as they are: ${counted(kept, "row")}.` : "They are left out.";
  report?.({ kind: "trouble", message: `${files}. ${outcome}` });
}

/** For a failure to read many files again, whose rows are swapped all at once or not at all. */
export function throwNothingChanged(error: unknown): never {
  if (!(error instanceof UserError)) throw error;
  throw new UserError({ ...error.fault, fix: `${error.fault.fix ?? ""} Nothing was changed.`.trim() });
}

/**
 * Reads a routine's files again, as after a change to its config. Those that have rows get their new ones all at once,
 * or, if one of them cannot be read, none does. Then those that had failed are tried again one by one.
 */
export async function retryRoutine(
  service: Service,
  name: string,
  options: RetryOptions & { force?: boolean } = {},
): Promise<Run[]> {
  const { store } = service;
  const routine = routineNamed(service, name);
  const all = sourcesToReread(store, routine);
  const lost = new Map<number, Source>();
  for (const source of all)
    if (!(await restoreCopy(store, service.config.routines, source))) lost.set(source.id, source);
  reportLost(store, [...lost.values()], options);
  if (all.length === lost.size) return [];
  options.onFound?.(all.length - lost.size);
  const sources = (): Source[] =>
    sourcesToReread(store, routine).filter(({ id, hasRows }) => hasRows && !routine.run && !lost.has(id));
  const others = all.filter(
    ({ id, hasRows, status }) => (!hasRows || routine.run) && !lost.has(id) && ["succeeded", "failed"].includes(status),
  );
  return inForeground(service, bytesOf(all), options, async (foreground) => {
    const { attempts } = foreground;
    const signal = options.signal ?? new AbortController().signal;
    let count = 0;
    const onRead = ({ name: file }: Source): void => options.report?.({ kind: "progress", file, fraction: ++count });
    const published = await reread({ store, attempts, routine, sources, signal, onRead }).catch(throwNothingChanged);
    for (const { run, landings } of published) options.report?.({ kind: "finished", run: runOf(run), landings });
    const retried = await retryEach(
      store,
      foreground,
      others.map(({ id }) => id),
      options,
    );
    // The swap may have set off files that had skipped rows.
    await foreground.finish([]);
    return [...published.map(({ run }) => runOf(run)), ...retried];
  });
}
