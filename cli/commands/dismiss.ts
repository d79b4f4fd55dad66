import type { Command } from "commander";
import { dismissFailures } from "../../service/runs/retry.ts";
import { counted } from "../../table/errors.ts";
import { print, printJson } from "../output.ts";
import { working } from "../working.ts";

export function define(command: Command): void {
  command
    .description("Take a failed run off the list of failures. Its file stays in the store, and can still be retried.")
    .argument("[run]", "a run's id, from `tabledrop runs`")
    .option("--failed", "dismiss every failed run")
    .action((id: string | undefined, { failed }: { failed?: true }) => {
      if ((id === undefined) === (failed === undefined)) command.error("error: give either a run's id or --failed");
      return working(command, { create: false }, async (service, { json }) => {
        const runs = dismissFailures(service, id);
        if (json) printJson(runs);
        else print(`Dismissed ${counted(runs.length, "failure")}.`);
      });
    });
}
