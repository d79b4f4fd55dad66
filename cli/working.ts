import type { Command } from "commander";
import type { WorkOptions } from "../service/runs/foreground.ts";
import type { Run } from "../service/runs/list.ts";
import { openService, type Service } from "../service/service.ts";
import type { Report } from "../service/serving/serve.ts";
import { tableWithId } from "../service/tables/find.ts";
import type { CommonOptions } from "./options.ts";
import { print, printJson, printNote } from "./output.ts";
import { ProgressBar } from "./progress.ts";
import { abortOnInterrupt } from "./signals.ts";
import { describeEvent, describeRun } from "./work-text.ts";

export interface Working extends WorkOptions {
  json?: boolean;
  /** Prints the runs that have not been printed as they ended, or all as JSON, and sets the exit code. */
  conclude(runs: readonly Run[]): void;
}

function describeEarlier(run: Run, service: Service): string {
  if (run.status === "failed") return describeRun(run, []);
  const tableIds = run.undoneAt ? [] : run.tableIds.filter((id) => tableWithId(service, id));
  if (tableIds.length > 0) return `${run.file} is stored already (run ${run.id}, table ${tableIds.join(", ")}).`;
  return `${run.file} has no rows in the store. \`tabledrop retry ${run.id}\` reads it again.`;
}

/** Prints runs that had ended before this command began. */
function printEarlier(runs: readonly Run[], service: Service): void {
  for (const run of runs) print(describeEarlier(run, service));
  const stored = runs.find(({ status }) => status === "succeeded");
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
  const printed = new Set<string>();
  let total = 1;
  const report: Report = (event) => {
    if (event.kind === "progress") return bar.update((printed.size + event.fraction) / total, event.file);
    bar.clear();
    if (event.kind !== "finished") return printNote(describeEvent(event));
    printed.add(event.run.id);
    if (!json) (event.run.status === "failed" ? printNote : print)(describeEvent(event));
  };
  const conclude = (runs: readonly Run[]): void => {
    bar.clear();
    if (runs.some(({ status }) => status === "failed")) process.exitCode = 1;
    const earlier = runs.filter(({ id }) => !printed.has(id));
    if (json) printJson(runs);
    else printEarlier(earlier, service);
  };
  const onFound = (count: number): void => {
    total = count;
  };
  try {
    await work(service, { json, report, signal: stopping.signal, conclude, onFound });
  } catch (error) {
    if (!stopping.signal.aborted) throw error;
    bar.clear();
    printNote("Stopped. Nothing is half stored. Run the command again, or start `tabledrop serve`, to finish.");
  }
}
