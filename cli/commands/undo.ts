import type { Command } from "commander";
import { undoRun } from "../../service/runs/undo.ts";
import { counted } from "../../table/errors.ts";
import { print, printable, printJson } from "../output.ts";
import { working } from "../working.ts";

export function define(command: Command): void {
  command
    .description("Take a file's rows back. They stay out until the run is retried or the file is overwritten.")
    .argument("<run>", "a run's id, from `tabledrop runs`")
    .option("--force", "go on although the file is gone, so that no retry could bring its rows back")
    .action((id: string, { force }: { force?: true }) =>
      working(command, { create: false }, async (service, options) => {
        const undone = await undoRun(service, id, { ...options, force });
        if (undone.reruns.some(({ status }) => status === "failed")) process.exitCode = 1;
        if (options.json) return printJson(undone);
        const what = `${counted(undone.rowCount, "row")} of ${printable(undone.run.file)}`;
        print(`Took back ${what}.${force ? "" : ` \`tabledrop retry ${id}\` stores the file again.`}`);
      }),
    );
}
