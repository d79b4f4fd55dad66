import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Routine } from "../../config/config.ts";
import { getFile } from "../../storage/catalog/files.ts";
import { queueLoad } from "../../storage/catalog/queue.ts";
import { lastSuccesses } from "../../storage/catalog/runs.ts";
import { countWaiting } from "../../storage/catalog/waiting.ts";
import { freeBytes } from "../../storage/disk/reserve.ts";
import type { Age, WorkEvent } from "../../worker/events.ts";
import { perService } from "../per-service.ts";
import type { Service } from "../service.ts";
import { healthOf } from "./health.ts";
import { listArrivals } from "./silence.ts";
import { servingOf } from "./state.ts";

const SECONDS = [0.005, 0.02, 0.1, 0.5, 2, 10, 60, 300, 1800];
const OUTCOMES = ["succeeded", "failed"];

type Sample = [labels: Record<string, string>, value: number];

export interface Metrics {
  contentType: string;
  addRoutines(routines: readonly Routine[]): void;
  observe(event: WorkEvent): void;
  /** In Prometheus's text format. */
  text(): Promise<string>;
}

/** Gauges are read from the catalog at each scrape, so they hold for the whole store, and after a restart. */
function addGauges(registry: Registry, service: Service): void {
  const { catalog } = service.store;
  const gauge = (name: string, help: string, labelNames: string[], read: () => Sample[]): void => {
    new Gauge({
      name: `tabledrop_${name}`,
      help,
      labelNames,
      registers: [registry],
      collect() {
        this.reset();
        for (const [labels, value] of read()) this.set(labels, value);
      },
    });
  };
  const single = (name: string, help: string, read: () => number): void => gauge(name, help, [], () => [[{}, read()]]);
  gauge("queue_depth", "Runs that have not ended.", ["status"], () =>
    (["queued", "running"] as const).map((status) => [{ status }, queueLoad(catalog, status).count]),
  );
  single("queue_oldest_wait_seconds", "How long the oldest queued run has waited.", () => {
    const { since } = queueLoad(catalog, "queued");
    return since === null ? 0 : Math.max(0, Date.now() - since) / 1000;
  });
  single("waiting_files", "Files that are held back, as unfinished or unreadable.", () => countWaiting(catalog));
  const successes = lastSuccesses(catalog);
  gauge("last_success_timestamp_seconds", "When a run of the routine last succeeded, or 0.", ["routine"], () => {
    const times = successes();
    return service.config.routines.map(({ name }) => [{ routine: name }, (times.get(name) ?? 0) / 1000]);
  });
  const ofArrivals = (name: string, help: string, read: (age: Age) => number): void =>
    gauge(name, help, ["routine", "kind", "name"], () =>
      listArrivals(service).map((age) => [{ routine: age.routine, kind: age.kind, name: age.name }, read(age)]),
    );
  ofArrivals(
    "arrival_age_seconds",
    "The time since a regular file or a dataset had an arrival.",
    (age) => age.ageSeconds,
  );
  ofArrivals("arrival_overdue", "Whether that is overdue, as 1 or 0.", (age) => Number(age.isOverdue));
  gauge("check_ok", "The checks of /healthz, as 1 or 0.", ["check"], () =>
    Object.entries(healthOf(service).checks).map(([check, isOk]) => [{ check }, Number(isOk)]),
  );
  single("disk_free_bytes", "Free space on the store's disk.", () => freeBytes(service.store.directory));
  single("resident_memory_bytes", "The memory of serve.", () => process.memoryUsage.rss());
  if (service.config.redisUrl)
    single("workers", "Workers on Redis.", () => servingOf(service)?.queue?.workerCount ?? 0);
}

function makeMetrics(service: Service): Metrics {
  const registry = new Registry();
  const named = (name: string, help: string, ...labels: string[]) => ({
    name: `tabledrop_${name}`,
    help,
    labelNames: ["routine", ...labels],
    registers: [registry],
  });
  const runs = new Counter(named("runs_total", "Runs that have ended.", "outcome"));
  const rows = new Counter(named("rows_total", "Rows of the runs that succeeded."));
  const bytes = new Counter(named("bytes_total", "Bytes of the files whose runs succeeded."));
  const durations = new Histogram({
    ...named("run_duration_seconds", "From a run's start to its end."),
    buckets: SECONDS,
  });
  const waits = new Histogram({ ...named("run_wait_seconds", "From queueing a run to its start."), buckets: SECONDS });
  // An alert on a counter's increase misses the first event unless the counter was there before it.
  const addRoutines = (routines: readonly Routine[]): void => {
    for (const { name: routine } of routines) {
      for (const outcome of OUTCOMES) runs.inc({ routine, outcome }, 0);
      for (const counter of [rows, bytes]) counter.inc({ routine }, 0);
    }
  };
  addRoutines(service.config.routines);
  addGauges(registry, service);
  return {
    addRoutines,
    contentType: registry.contentType,
    text: () => registry.metrics(),
    observe(event) {
      if (event.kind !== "finished") return;
      const { routine, status, rowCount = 0, fileId } = event.run;
      const { queuedAt, startedAt = queuedAt, finishedAt = startedAt } = event.run;
      const seconds = (from: string, to: string): number => Math.max(0, Date.parse(to) - Date.parse(from)) / 1000;
      runs.inc({ routine, outcome: status });
      durations.observe({ routine }, seconds(startedAt, finishedAt));
      waits.observe({ routine }, seconds(queuedAt, startedAt));
      if (status !== "succeeded") return;
      rows.inc({ routine }, rowCount);
      bytes.inc({ routine }, getFile(service.store.catalog, fileId)?.size ?? 0);
    },
  };
}

export const metricsOf: (service: Service) => Metrics = perService(makeMetrics);
