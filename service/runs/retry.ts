import { suggest } from "../../config/suggest.ts";
import { getFile } from "../../storage/catalog/files.ts";
import type { Owner } from "../../storage/catalog/queue.ts";
import { findRun, latestRunOf, type Run, type RunRow, runOf, standingFailures } from "../../storage/catalog/runs.ts";
import { getSource, rerunSource, type Source } from "../../storage/catalog/sources.ts";
import type { Store } from "../../storage/store.ts";
import { counted, quote, UserError } from "../../table/errors.ts";
import { damagedSharedSegments, dropDamaged } from "../../worker/runs/mending.ts";
import type { Service } from "../service.ts";
import { servingOf } from "../serving/state.ts";
import { inForeground, type WorkOptions } from "./foreground.ts";

function sourcesOf({ catalog }: Store, ids: readonly number[]): Source[] {
  return [...new Set(ids)].flatMap((id) => getSource(catalog, id) ?? []);
}

/** Queues the runs' sources, and then those that share a damaged segment with one. Gives their ids. */
async function queueAgain(store: Store, runs: readonly RunRow[], owner: Owner): Promise<number[]> {
  const asked = runs.map(({ source_id }) => source_id);
  const damaged = await damagedSharedSegments(store, asked);
  return store.catalog.write(() => {
    const sources = sourcesOf(store, [...asked, ...dropDamaged(store, damaged)]);
    for (const source of sources) rerunSource(store.catalog, source, owner);
    return sources.map(({ id }) => id);
  });
}

async function retry(service: Service, runs: RunRow[], options: WorkOptions): Promise<Run[]> {
  if (runs.length === 0) return [];
  const { store } = service;
  options.onFound?.(runs.length);
  const bytes = runs.reduce((sum, run) => sum + (getSource(store.catalog, run.source_id)?.size ?? 0), 0);
  return inForeground(service, bytes, options, async ({ finish }) =>
    finish(await queueAgain(store, runs, store.presence.id)),
  );
}

function hasCopy({ catalog }: Store, run: RunRow): boolean {
  return getFile(catalog, getSource(catalog, run.source_id)?.file_id ?? "") !== undefined;
}

function retriableRun({ store, config }: Service, id: string): RunRow {
  const run = findRun(store.catalog, id);
  if (!config.routines.some(({ name }) => name === run.routine)) {
    throw new UserError({
      problem: `Run ${id} belongs to the routine ${quote(run.routine)}, which this config does not have`,
      fix: "Give the config that has it with --config, or ingest the file anew.",
    });
  }
  if (hasCopy(store, run)) return run;
  throw new UserError({
    kind: "conflict",
    problem: `The stored copy of ${quote(run.file)} is gone: it was deleted, or was older than keepFilesDays`,
    fix: "Undo the run if it has rows, and bring the file in again under another name.",
  });
}

/** Reads the stored copy of a run's file again, in its latest version and with this config. Its rows are replaced. */
export async function retryRun(service: Service, id: string, options: WorkOptions = {}): Promise<Run[]> {
  return retry(service, [retriableRun(service, id)], options);
}

/** Leaves the retry of a run, or else of every failure, to whichever process serves the store. Gives the new runs. */
export async function queueRetries(service: Service, id?: string): Promise<Run[]> {
  const { store } = service;
  const runs = id === undefined ? standingFailures(store.catalog) : [retriableRun(service, id)];
  const queued = (await queueAgain(store, runs, null)).map((each) => runOf(latestRunOf(store.catalog, each) as RunRow));
  servingOf(service)?.scheduler.dispatch();
  return queued;
}

/** Retries every file whose latest run failed. */
export function retryFailed(service: Service, options: WorkOptions = {}): Promise<Run[]> {
  return retry(service, standingFailures(service.store.catalog), options);
}

/**
 * Retries a routine's files, as after a change to its config. Those that were undone stay out, and so do those whose
 * own table was deleted. An appending table is deleted to give it other columns, so its files come back.
 */
export function retryRoutine(service: Service, name: string, options: WorkOptions = {}): Promise<Run[]> {
  const { store, config } = service;
  const routine = config.routines.find((each) => each.name === name);
  if (!routine) {
    const fix = suggest(
      name,
      config.routines.map((each) => each.name),
    );
    throw new UserError({ kind: "not-found", problem: `There is no routine ${quote(name)}`, fix });
  }
  const runs = store.catalog.all<RunRow>(
    `SELECT runs.* FROM sources JOIN runs ON runs.id = (SELECT max(id) FROM runs WHERE source_id = sources.id)
     WHERE sources.routine = ? AND undone_at IS NULL AND (NOT withdrawn OR ?) ORDER BY sources.id`,
    name,
    Number(routine.recipe.table?.append === true),
  );
  const kept = runs.filter((run) => hasCopy(store, run));
  if (kept.length < runs.length) {
    const message = `Leaving out ${counted(runs.length - kept.length, "file")} whose stored copy is gone.`;
    options.report?.({ kind: "trouble", message });
  }
  return retry(service, kept, options);
}
