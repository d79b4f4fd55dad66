import type { Command } from "commander";
import { retryFailed, retryRoutine, retryRun } from "../../service/runs/retry.ts";
import { printNote } from "../output.ts";
import { working } from "../working.ts";

interface Flags {
  failed?: true;
  routine?: string;
  force?: true;
  keepGoing?: true;
}

export function define(command: Command): void {
  command
    .description("Read the stored copy of a file again with the current config. The new rows replace that file's rows.")
    .argument("[run]", "a run's id, from `tabledrop runs`")
    .option("--failed", "retry every file whose latest run failed")
    .option(
      "--routine <name>",
      "read all the routine's files again, as after a change to its config, and swap their rows at once",
    )
    .option("--force", "with --routine, go on although some rows cannot come back")
    .option("--keep-going", "try every failed file, even when many in a row fail again alike")
    .action((id: string | undefined, { failed, routine, force, keepGoing }: Flags) => {
      if ([id, failed, routine].filter((given) => given !== undefined).length !== 1) {
        command.error("error: give one of a run's id, --failed and --routine");
      }
      return working(command, { create: false }, async (service, options) => {
        const runs = await (id !== undefined
          ? retryRun(service, id, options)
          : routine !== undefined
            ? retryRoutine(service, routine, { ...options, force, stopsEarly: !keepGoing })
            : retryFailed(service, { ...options, stopsEarly: !keepGoing }));
        options.conclude(runs);
        if (runs.length === 0) printNote(failed ? "No file's latest run has failed." : "There is no file to retry.");
      });
    });
}
