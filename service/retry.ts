import { getFile } from "../storage/catalog/files.ts";
import type { Owner } from "../storage/catalog/queue.ts";
import { findRun, latestRunOf, type Run, type RunRow, runOf, standingFailures } from "../storage/catalog/runs.ts";
import { getSource, rerunSource, type Source } from "../storage/catalog/sources.ts";
import type { Store } from "../storage/store.ts";
import { quote, UserError } from "../table/errors.ts";
import { damagedSharedSegments, dropDamaged } from "../worker/runs/mending.ts";
import { inForeground, type WorkOptions } from "./foreground.ts";
import type { Service } from "./service.ts";
import { servingOf } from "./serving.ts";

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
  const bytes = runs.reduce((sum, run) => sum + (getSource(store.catalog, run.source_id)?.size ?? 0), 0);
  return inForeground(service, bytes, options, async ({ finish }) =>
    finish(await queueAgain(store, runs, store.presence.id)),
  );
}

function retriableRun({ store: { catalog }, config }: Service, id: string): RunRow {
  const run = findRun(catalog, id);
  if (!config.routines.some(({ name }) => name === run.routine)) {
    throw new UserError({
      problem: `Run ${id} belongs to the routine ${quote(run.routine)}, which this config does not have`,
      fix: "Give the config that has it with --config, or ingest the file anew.",
    });
  }
  if (getFile(catalog, getSource(catalog, run.source_id)?.file_id ?? "")) return run;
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
