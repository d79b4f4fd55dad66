import type { Command } from "commander";
import { followRenames } from "../service/routines/renaming.ts";
import type { WorkOptions } from "../service/runs/foreground.ts";
import type { Run } from "../service/runs/list.ts";
import { openService, type Service } from "../service/service.ts";
import type { Report } from "../service/serving/serve.ts";
import { tableWithId } from "../service/tables/find.ts";
import type { CommonOptions } from "./options.ts";
import { print, printJson, printNote } from "./output.ts";
import { ProgressBar } from "./progress.ts";
import { abortOnInterrupt } from "./signals.ts";
import { describeTally, Failures } from "./summary.ts";
import { describeEvent, describeRun } from "./work-text.ts";

/** Past this many, files that were taken before are only counted. */
const MOST_SHOWN_EARLIER = 20;

export interface Working extends WorkOptions {
  json?: boolean;
  /** Prints the runs that have not been printed as they ended, and a summary, or all as JSON. It sets the exit code. */
  conclude(runs: readonly Run[], unreadableCount?: number): void;
}

function describeEarlier(run: Run, service: Service): string {
  const tableIds = run.undoneAt ? [] : run.tableIds.filter((id) => tableWithId(service, id));
  if (tableIds.length > 0) return `${run.file} is stored already (run ${run.id}, table ${tableIds.join(", ")}).`;
  return `${run.file} has no rows in the store. \`tabledrop retry ${run.id}\` reads it again.`;
}

/** Prints runs that had succeeded before this command began. */
function printEarlier(runs: readonly Run[], service: Service): void {
  if (runs.length <= MOST_SHOWN_EARLIER) for (const run of runs) print(describeEarlier(run, service));
  const [stored] = runs;
  if (stored && service.config.file) {
    printNote(`After a change to the config, \`tabledrop retry --routine ${stored.routine}\` reads its files again.`);
  }
}

/** Runs a command that waits for runs, and prints each as it ends. Ctrl+C leaves the others queued. */
export async function working(
  command: Command,
  { create }: { create: boolean },
  work: (service: Service, working: Working) => Promise<void>,
): Promise<void> {
  const { config, data, json } = command.optsWithGlobals<CommonOptions>();
  await using service = await openService({ config, data }, { create });
  const stopping = abortOnInterrupt();
  const bar = new ProgressBar();
  const started = performance.now();
  const printed = new Map<string, Run>();
  const failures = new Failures();
  let total = 1;
  const report: Report = (event) => {
    if (event.kind === "progress") return bar.update((printed.size + event.fraction) / total, event.file);
    bar.clear();
    if (event.kind !== "finished") return printNote(describeEvent(event));
    const { run, landings } = event;
    printed.set(run.id, run);
    if (json) return;
    if (run.status !== "failed") print(describeRun(run, landings));
    else if (failures.add(run)) printNote(describeRun(run, landings));
  };
  const summarize = (ended: readonly Run[], unchangedCount = 0, unreadableCount = 0): void => {
    for (const paragraph of failures.describe()) printNote(paragraph);
    const seconds = (performance.now() - started) / 1000;
    if (ended.length + unchangedCount + unreadableCount > 1)
      print(describeTally({ ended, unchangedCount, unreadableCount, seconds }));
  };
  const conclude = (runs: readonly Run[], unreadableCount = 0): void => {
    bar.clear();
    if (runs.some(({ status }) => status === "failed")) process.exitCode = 1;
    if (json) printJson(runs);
    else printRest(runs, unreadableCount);
  };
  const printRest = (runs: readonly Run[], unreadableCount: number): void => {
    for (const run of runs)
      if (run.status === "failed" && !printed.has(run.id)) report({ kind: "finished", run, landings: [] });
    const earlier = runs.filter(({ id }) => !printed.has(id));
    printEarlier(earlier, service);
    summarize(
      runs.filter(({ id }) => printed.has(id)),
      earlier.length,
      unreadableCount,
    );
  };
  const onFound = (count: number): void => {
    total = count;
  };
  try {
    followRenames(service, report);
    await work(service, { json, report, signal: stopping.signal, conclude, onFound });
  } catch (error) {
    if (!stopping.signal.aborted) throw error;
    bar.clear();
    if (!json) summarize([...printed.values()]);
    printNote("Stopped. Nothing is half stored. Run the command again, or start `tabledrop serve`, to finish.");
  }
}
