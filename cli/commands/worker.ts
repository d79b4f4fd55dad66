import type { Command } from "commander";
import { openService } from "../../service/service.ts";
import { DEFAULT_STALL_MS, type WorkerOptions, work } from "../../service/serving/work.ts";
import { openLog, reportTo } from "../log.ts";
import { type CommonOptions, wholeBetween } from "../options.ts";
import { stopRequested } from "../signals.ts";

export function define(command: Command): void {
  command
    .description("Do the jobs that `serve` sends through Redis. Give it the same config, and the same data folder.")
    .option("--threads <n>", "threads for jobs (default: one for each core)", wholeBetween(1, 1024))
    .option(
      "--stall-ms <n>",
      "how long this worker may be silent before its jobs go to another",
      wholeBetween(500, 3_600_000),
      DEFAULT_STALL_MS,
    )
    .action(async () => {
      const options = command.optsWithGlobals<CommonOptions & WorkerOptions>();
      const stopping = stopRequested();
      await using service = await openService(options);
      const log = await openLog(options.json);
      work(service, { ...options, report: reportTo(log) });
      await stopping;
      log("info", "Stopping.", { event: "stopping" });
    });
}
