import type { Command } from "commander";
import { retryFailed, retryRoutine, retryRun } from "../../service/runs/retry.ts";
import { printNote } from "../output.ts";
import { working } from "../working.ts";

export function define(command: Command): void {
  command
    .description("Read the stored copy of a file again with the current config. The new rows replace that file's rows.")
    .argument("[run]", "a run's id, from `tabledrop runs`")
    .option("--failed", "retry every file whose latest run failed")
    .option("--routine <name>", "retry the routine's files, as after a change to its config")
    .action((id: string | undefined, { failed, routine }: { failed?: true; routine?: string }) => {
      if ([id, failed, routine].filter((given) => given !== undefined).length !== 1) {
        command.error("error: give one of a run's id, --failed and --routine");
      }
      return working(command, { create: false }, async (service, options) => {
        const runs = await (id !== undefined
          ? retryRun(service, id, options)
          : routine !== undefined
            ? retryRoutine(service, routine, options)
            : retryFailed(service, options));
        options.conclude(runs);
        if (runs.length === 0) printNote(failed ? "No file's latest run has failed." : "There is no file to retry.");
      });
    });
}
