import type { Command } from "commander";
import { retryFailed, retryRun } from "../../service/retry.ts";
import { printNote } from "../output.ts";
import { working } from "../working.ts";

export function define(command: Command): void {
  command
    .description("Read the stored copy of a file again with the current config. The new rows replace that file's rows.")
    .argument("[run]", "a run's id, from `tabledrop runs`")
    .option("--failed", "retry every file whose latest run failed")
    .action((id: string | undefined, { failed = false }: { failed?: boolean }) => {
      if (failed === (id !== undefined)) command.error("error: give either a run's id or --failed");
      return working(command, { create: false }, async (service, options) => {
        const runs = await (id === undefined ? retryFailed(service, options) : retryRun(service, id, options));
        options.conclude(runs);
        if (runs.length === 0) printNote("No file's latest run has failed.");
      });
    });
}
