import type { Command } from "commander";
import { ConfigFiles } from "../../config/follow.ts";
import { collectSooner, optimiseSooner } from "../../runtime/engine.ts";
import { openLog } from "../log.ts";
import { type CommonOptions, wholeBetween } from "../options.ts";
import { keepServing } from "../serving.ts";
import { stopRequested } from "../signals.ts";

export function define(command: Command): void {
  command
    .description("Watch folders, and turn each file that arrives into tables. With no config: ./inbox into ./data.")
    .option("--watch <dir>", "the folder to watch")
    .option("--port <n>", "the HTTP port", wholeBetween(0, 65_535))
    .action(async () => {
      const options = command.optsWithGlobals<CommonOptions & { watch?: string; port?: number }>();
      const stopping = stopRequested();
      optimiseSooner();
      collectSooner();
      await keepServing(new ConfigFiles(options), await openLog(options.json), stopping);
    });
}
