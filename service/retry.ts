import { findRun, latestRunOf, type Run, type RunRow, runOf, standingFailures } from "../storage/catalog/runs.ts";
import { getSource, rerunSource } from "../storage/catalog/sources.ts";
import { quote, UserError } from "../table/errors.ts";
import { inForeground, type WorkOptions } from "./foreground.ts";
import type { Service } from "./service.ts";
import { servingOf } from "./serving.ts";

async function retry(service: Service, runs: RunRow[], options: WorkOptions): Promise<Run[]> {
  if (runs.length === 0) return [];
  const { catalog, presence } = service.store;
  const bytes = runs.reduce((sum, run) => sum + (getSource(catalog, run.source_id)?.size ?? 0), 0);
  return inForeground(service, bytes, options, ({ finish }) => {
    const sourceIds = catalog.write(() =>
      runs.flatMap(({ source_id }) => {
        const source = getSource(catalog, source_id);
        if (source) rerunSource(catalog, source, presence.id);
        return source ? [source.id] : [];
      }),
    );
    return finish(sourceIds);
  });
}

function retriableRun({ store, config }: Service, id: string): RunRow {
  const run = findRun(store.catalog, id);
  if (config.routines.some(({ name }) => name === run.routine)) return run;
  throw new UserError({
    problem: `Run ${id} belongs to the routine ${quote(run.routine)}, which this config does not have`,
    fix: "Give the config that has it with --config, or ingest the file anew.",
  });
}

/** Reads the stored copy of a run's file again, in its latest version and with this config. Its rows are replaced. */
export async function retryRun(service: Service, id: string, options: WorkOptions = {}): Promise<Run[]> {
  return retry(service, [retriableRun(service, id)], options);
}

/** Leaves the retry of a run, or else of every failure, to whichever process serves the store. Gives the new runs. */
export function queueRetries(service: Service, id?: string): Run[] {
  const { catalog } = service.store;
  const queued = catalog.write(() =>
    (id === undefined ? standingFailures(catalog) : [retriableRun(service, id)]).flatMap(({ source_id }) => {
      const source = getSource(catalog, source_id);
      if (source) rerunSource(catalog, source, null);
      return source ? runOf(latestRunOf(catalog, source_id) as RunRow) : [];
    }),
  );
  servingOf(service)?.scheduler.dispatch();
  return queued;
}

/** Retries every file whose latest run failed. */
export function retryFailed(service: Service, options: WorkOptions = {}): Promise<Run[]> {
  return retry(service, standingFailures(service.store.catalog), options);
}
