import type { Command } from "commander";
import { ingest } from "../../service/runs/ingest.ts";
import { describeFault } from "../../table/errors.ts";
import { printNote } from "../output.ts";
import { working } from "../working.ts";

export function define(command: Command): void {
  command
    .description(
      "Turn files, and the files in folders, into tables now, with or without a running serve. " +
        "A file that is stored already is not stored twice. Exits with 1 if any file failed.",
    )
    .argument("<path...>", "files or folders")
    .option("--routine <name>", "the routine to use (default: the one that watches or matches the file)")
    .action((paths: string[], { routine }: { routine?: string }) =>
      working(command, { create: true }, async (service, options) => {
        const { runs, faults } = await ingest(service, paths, { ...options, routine });
        for (const fault of faults) printNote(describeFault(fault));
        options.conclude(runs, faults.length);
        if (faults.length > 0) process.exitCode = 1;
        else if (runs.length === 0) printNote("There is no file here that a routine takes.");
      }),
    );
}
